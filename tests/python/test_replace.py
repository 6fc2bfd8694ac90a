"""on_error="replace": a bad video costs a warning."""

import os
import pathlib
import shutil
import warnings

import framepick
import numpy as np
import pytest
from framepick import Batches, Dataset, Sampler, Video
from support import jsonl, records

BUCKETS = [(32, 18), (18, 32)]
quietly = pytest.mark.filterwarnings("ignore:.*are replaced")


def adaptive():
    return Sampler("adaptive", lengths=[3, 30], strides=[1, 4], draws=3)


@pytest.fixture
def catalog():
    """Of six wide and six tall videos. Two of each have gone bad since."""
    paths = []
    for number in range(6):
        paths += [shutil.copy("count.mp4", f"wide{number}.mp4")]
        paths += [shutil.copy("portrait.mkv", f"tall{number}.mkv")]
    rows = records("probe", *paths)
    os.remove("wide1.mp4")
    os.remove("tall1.mkv")
    pathlib.Path("wide2.mp4").write_text("not a video")
    shutil.copy("old.avi", "tall2.mkv")
    return rows


def test_the_default_raises(catalog):
    with pytest.raises(framepick.Error, match=r"wide1\.mp4: not_found"):
        list(Dataset(catalog, adaptive()))


def test_the_item_is_a_sound_one_of_the_same_shape_and_names_what_it_replaced(catalog):
    dataset = Dataset(catalog, adaptive(), buckets=BUCKETS, on_error="replace")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        items = list(dataset)
    causes = {}
    for number, item in enumerate(items):
        asked = dataset.record(number)
        size = BUCKETS[asked["path"].startswith("tall")]
        assert np.array_equal(item["video"], Video(item["path"]).read(item["indices"], cover=size))
        assert (len(item["indices"]), item["width"]) == (len(asked["indices"]), asked["width"])
        assert (item["replaced"] or item["path"]) == asked["path"]
        causes[item["replaced"]] = item["replaced_cause"]
    assert causes == {
        "": "",
        "wide1.mp4": "not_found",
        "tall1.mkv": "not_found",
        "wide2.mp4": "not_video",
        "tall2.mkv": "mismatch",
    }
    assert len(warned) == 3
    assert "wide1.mp4: not_found" in str(warned[0].message)
    assert len({item["path"] for item in items if item["replaced"]}) > 3


@quietly
def test_the_choice_follows_the_epoch_and_nothing_that_was_read_before(catalog):
    def choices(epoch, order):
        dataset = Dataset(catalog, adaptive(), buckets=BUCKETS, on_error="replace")
        batches = Batches(dataset, 3, drop_last=False)
        batches.set_epoch(epoch)
        items = [item for batch in order(list(batches)) for item in dataset.__getitems__(batch)]
        return sorted((i["replaced"], i["path"], i["indices"]) for i in items if i["replaced"])

    assert choices(1, list) == choices(1, reversed)
    assert [choice[:2] for choice in choices(1, list)] != [c[:2] for c in choices(2, list)]


@quietly
def test_the_only_video_of_its_bucket_is_replaced_at_its_size():
    rows = records("probe", "count.mp4", "portrait.mkv")
    os.remove("portrait.mkv")
    item = Dataset(rows, Sampler(), buckets=BUCKETS, on_error="replace")[1]
    assert (item["path"], item["video"].shape) == ("count.mp4", (16, 32, 18, 3))


@quietly
def test_a_manifests_bad_row_is_replaced():
    good = jsonl([{"path": "count.mp4", "indices": [0, 1]}])
    past_the_end = jsonl([{"path": "web.webm", "indices": [0, 999]}])
    pathlib.Path("m.jsonl").write_text(good + "{torn\n" + past_the_end)
    dataset = Dataset("m.jsonl", cover=8, on_error="replace")
    (batch,) = Batches(dataset, 3, shuffle=False)
    found = framepick.collate(dataset.__getitems__(batch))
    assert found["video"].shape == (3, 2, 8, 8, 3)
    assert found["replaced_cause"] == ["", "bad_row", "bad_index"]


@quietly
def test_a_video_that_is_too_small_for_the_box_is_replaced():
    dataset = Dataset(["old.avi", "count.mp4"], Sampler(), box=(0, 0, 180, 90), on_error="replace")
    assert (dataset[0]["path"], dataset[0]["replaced"]) == ("count.mp4", "old.avi")


@pytest.mark.parametrize("count", [1, 500])
def test_many_failures_in_a_row_raise(count):
    rows = [{"path": f"{i}.mp4", "frames": 9, "fps": 9} for i in range(count)]
    with pytest.raises(framepick.Error, match=r"0\.mp4: not_found.*failures in a row") as raised:
        Dataset(rows, Sampler(), cover=8, on_error="replace")[0]
    assert raised.value.cause == "not_found"


def test_a_dataset_whose_every_row_is_rejected_raises():
    paths = ["missing.mp4", "gone.mp4"]
    with pytest.raises(framepick.Error, match=r"every row is rejected.*missing\.mp4"):
        Dataset(paths, Sampler(), on_error="replace")
    with pytest.warns(UserWarning, match="rejected rows: 2"):
        dataset = Dataset(paths, Sampler())
    with pytest.raises(framepick.Error, match=r"every row is rejected.*missing\.mp4"):
        list(Batches(dataset, 1))


def test_the_callers_own_mistakes_are_not_hidden():
    def transform(_):
        return Video("missing.mp4")

    dataset = Dataset(["count.mp4", "old.avi"], Sampler(), on_error="replace", transform=transform)
    with pytest.raises(framepick.Error, match=r"missing\.mp4"):
        dataset[0]
    with pytest.raises(IndexError):
        dataset[2]
    with pytest.raises(ValueError, match="not one of raise, replace"):
        Dataset("count.mp4", Sampler(), on_error="skip")
