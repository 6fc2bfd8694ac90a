"""Sources in memory, and what a dataset's items become on their way to a model."""

import datetime
import pathlib
import pickle

import framepick
import numpy as np
import pandas as pd
import pytest
from framepick import Dataset, Sampler, collate
from support import jsonl, records, run

VIDEOS = ["count.mp4", "old.avi", "portrait.mkv"]


def records_of(dataset):
    return list(map(dataset.record, range(len(dataset))))


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series])
def test_a_list_of_paths_is_the_commands(kind):
    odd = ['{"a".mp4', "two\nlines, é.mp4", "#.mp4", "a 1"]
    for name in odd:
        pathlib.Path(name).write_bytes(pathlib.Path("count.mp4").read_bytes())
    dataset = Dataset(kind(odd + VIDEOS), Sampler())
    assert records_of(dataset) == records("sample", *odd, *VIDEOS)
    assert records_of(pickle.loads(pickle.dumps(dataset))) == records_of(dataset)


@pytest.mark.parametrize("kind", [list, pd.DataFrame])
def test_dicts_and_a_data_frame_are_a_table_of_any_role(kind):
    rows = [{"video": path, "text": f"é\n{path}", "tags": [n, 2]} for n, path in enumerate(VIDEOS)]
    pathlib.Path("t.jsonl").write_text(jsonl(rows))
    manifest = records("sample", "--from=t.jsonl")
    assert records_of(Dataset(kind(rows), Sampler())) == manifest
    assert records_of(Dataset(kind(records("probe", "--from=t.jsonl")), Sampler())) == manifest
    assert records_of(Dataset(kind(manifest))) == manifest


def test_the_values_of_a_data_frame_become_plain():
    columns = {
        "path": [pathlib.Path("count.mp4"), "old.avi"],
        "id": pd.array([2**62 + 1, None], "Int64"),
        "score": np.array([0.5, np.nan], np.float32),
        "day": [datetime.date(2020, 1, 2), pd.NaT],
        "clips": [np.array([[0, 9]]), None],
    }
    first, second = records_of(Dataset(pd.DataFrame(columns), Sampler(num_frames=2)))
    wanted = {"id": 2**62 + 1, "score": 0.5, "day": "2020-01-02", "indices": [0, 8]}
    assert {name: first[name] for name in wanted} == wanted
    assert (second["id"], second["day"], second["indices"]) == (None, None, [0, 44])


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ([], "no inputs found in the list"),
        ({"path": "count.mp4"}, "a dict is not a path, a list or a DataFrame"),
        ([{"path": "count.mp4"}, ("old.avi", 3)], "the list: line 2: a tuple is not"),
        ([{"path": "count.mp4", "mask": b"\0"}], "line 1: bytes cannot be a field"),
    ],
)
def test_a_bad_source_is_named(source, text):
    with pytest.raises(ValueError, match=text):
        Dataset(source, Sampler())


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet"])
def test_where_filters_a_manifest(extension):
    job = ["sample", "-s", "windows", "-n", "2", "--hop", "20", *VIDEOS]
    run(*job, "-o", f"m.{extension}")
    for where in ("start_frame>=40", "fps=15", "path=old.avi"):
        wanted = records(*job, "--where", where)
        assert 0 < len(wanted) < len(records(*job))
        assert records_of(Dataset(f"m.{extension}", where=where)) == wanted
    with pytest.raises(ValueError, match="fsp"):
        Dataset(f"m.{extension}", where="fsp=15")


def test_fields_and_then_the_transform_shape_the_item():
    rows = [{"path": "count.mp4", "label": 3}, {"path": "old.avi"}]
    dataset = Dataset(rows, Sampler(), cover=8, fields=["label", "fps"])
    assert [list(item) for item in dataset] == [["label", "fps", "video"]] * 2
    assert [item["label"] for item in dataset] == [3, None]
    dataset = Dataset(rows, Sampler(), cover=8, fields="label", transform=sorted)
    assert dataset.__getitems__([0, 0]) == [dataset[0]] * 2 == [["label", "video"]] * 2
    with pytest.raises(ValueError, match="lable"):
        Dataset(rows, Sampler(), fields=["lable"])


def test_collate_stacks_pictures_and_numbers_and_lists_the_rest():
    rows = [
        {"path": "count.mp4", "label": 3, "score": 1, "id": 2**64, "tags": ["a"], "note": 1},
        {"path": "old.avi", "label": 5, "score": 0.5, "id": 1, "tags": []},
    ]
    items = list(Dataset(rows, Sampler(num_frames=2), cover=8))
    batch = collate(items)
    assert np.array_equal(batch["video"], [item["video"] for item in items])
    assert (batch["label"].tolist(), batch["score"].tolist()) == ([3, 5], [1, 0.5])
    assert batch["indices"] == [[0, 99], [0, 44]]
    assert (batch["id"], batch["tags"], batch["note"]) == ([2**64, 1], [["a"], []], [1, None])

    pictures, paths = collate([(item["video"], item["path"]) for item in items])
    assert (tuple(pictures.shape), paths) == ((2, 2, 8, 8, 3), ["count.mp4", "old.avi"])
    ragged = collate(list(Dataset(rows, Sampler(), size=12)))["video"]
    assert [pictures.shape[2] for pictures in ragged] == [21, 16]


def test_metadata_names_what_it_lacks():
    with pytest.raises(ValueError, match="lacks frames and fps"):
        framepick.metadata(Dataset("count.mp4", Sampler(), fields="indices")[0])
