"""framepick.Dataset against `framepick sample` and `framepick extract`."""

import concurrent.futures
import multiprocessing
import os
import pathlib
import pickle
import shutil
import sys

import framepick
import numpy as np
import pytest
from support import CHANGING, CLIPS, SOURCE, decoded_pictures, extracted, jsonl, load, records, run

sys.path.insert(0, str(SOURCE / "tests/clips"))
import mp4

VIDEOS = ["count.mp4", "old.avi", "portrait.mkv", "inputs/shard.tar", "inputs/videos.zip"]
SIZE = (24, 16)


def check(dataset, expected, *flags):
    items = list(dataset)
    pictures = np.concatenate([item.pop("video") for item in items])
    assert items == expected
    assert np.array_equal(pictures, extracted(expected, "--size", "24x16", *flags, apart=False))


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "parquet"])
def test_a_manifest_gives_its_records_and_the_pictures_of_extract(extension):
    job = ["sample", "-s", "windows", "-n", "2", "--hop", "30", "--timestamps", *VIDEOS]
    run(*job, "-o", f"m.{extension}")
    check(framepick.Dataset(f"m.{extension}", size=SIZE), records(*job))


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet"])
def test_a_catalog_gives_the_commands_records_at_each_epoch(extension):
    run("probe", *VIDEOS, "-o", f"c.{extension}")
    sampler = framepick.Sampler("windows", num_frames=3, rate=4, clip="uniform", windows=2, seed=7)
    flags = "-s windows -n 3 --rate 4 --clip uniform --windows 2 --seed 7".split()
    dataset = framepick.Dataset(f"c.{extension}", sampler, size=SIZE)
    for epoch in (0, 3):
        dataset.set_epoch(epoch)
        check(dataset, records("sample", "--catalog", f"c.{extension}", *flags, "--epoch", epoch))


@pytest.mark.parametrize(
    ("source", "options", "flags"),
    [
        ("inputs/lance.parquet", {}, "--from"),
        ("inputs/shard.tar", {"sidecars": ["txt"]}, "--sidecars txt"),
        ("inputs/frames", {"frame_folders": 12}, "--frame-folders 12"),
        ("list.txt", {"shard": (1, 2)}, "--shard 1/2 --from"),
        ("c.jsonl", {"timestamps": True}, "--timestamps --from"),
        ("c.jsonl", {"where": ["fps=25", "frames>9"]}, "--where fps=25 --where frames>9 --catalog"),
    ],
)
def test_any_input_of_the_command_serves(source, options, flags):
    pathlib.Path("list.txt").write_text("count.mp4\r\nold.avi\r\nweb.webm\r\nntsc.mov\r\n")
    run("probe", *VIDEOS, "-o", "c.jsonl")
    dataset = framepick.Dataset(source, framepick.Sampler(num_frames=2), size=SIZE, **options)
    check(dataset, records("sample", "-n", "2", *flags.split(), source))


@pytest.mark.parametrize("clips", [[[0, 40], [40, 70], [70, 100]], [[0, 40], [40, 42], [42, 100]]])
@pytest.mark.parametrize("where", [[], ["draw!=1"]])
@pytest.mark.filterwarnings("ignore:rejected rows")
def test_each_record_drawn_alone_is_the_commands(clips, where):
    """Also where a short clip or a condition leaves gaps among a row's draws."""
    pathlib.Path("c.jsonl").write_text(jsonl([{"path": "a", "frames": 100, "clips": clips}]))
    sampler = framepick.Sampler("segments", num_frames=4, pick="random", draws=4)
    flags = "-s segments -n 4 --pick random --draws 4".split()
    expected = records("sample", "--catalog", "c.jsonl", *flags, *(f"--where={w}" for w in where))
    dataset = framepick.Dataset("c.jsonl", sampler, where=where)
    assert len(expected) >= 6
    assert len({tuple(record["indices"]) for record in expected}) > 3
    assert [dataset.record(i) for i in reversed(range(len(dataset)))] == expected[::-1]


def test_paths_start_from_the_root():
    run("sample", "--root", "inputs", "shard.tar", "-o", "m.jsonl")
    dataset = framepick.Dataset("m.jsonl", root=pathlib.Path("inputs"), size=SIZE)
    check(dataset, load("m.jsonl"), "--root", "inputs")


@pytest.mark.parametrize("count", ["auto", "decode"])
def test_damaged_clips_give_the_pictures_of_extract(count):
    clips = [path for path in CLIPS.iterdir() if path.name.startswith(("trunc", "damag", "corr"))]
    run("sample", "-n", "3", "--count", count, *clips, "-o", "m.jsonl", status=None)
    assert any(record["warnings"] for record in load("m.jsonl"))
    check(framepick.Dataset("m.jsonl", size=SIZE), load("m.jsonl"))


def test_a_record_that_was_counted_by_a_scan_overrules_the_index():
    """A sample of filler in mid-file gives no frame, and nothing in the index marks it."""
    track = mp4.read(CHANGING / "sets-change-h264-unannounced.mp4")
    filler = mp4.Sample(mp4.with_lengths(b"\x0c" + b"\xff" * (65 << 20)), track.samples[0].shift)
    track.samples.insert(50, filler)
    mp4.write("large.mp4", track)
    run("sample", "-n", "7", "--count", "scan", "large.mp4", "-o", "m.jsonl")
    (record,) = load("m.jsonl")
    assert record["frames"] == len(framepick.Video("large.mp4")) - 1
    pictures = framepick.Dataset("m.jsonl")[0]["video"]
    assert np.array_equal(pictures, decoded_pictures("large.mp4", record))


def test_a_bad_record_costs_only_its_item():
    (good,) = records("sample", "-n", "2", "count.mp4")
    rows = [{**good, "path": "no.mp4"}, {**good, "frames": 99}, {**good, "indices": [100]}, good]
    pathlib.Path("m.jsonl").write_text("{broken\n" + jsonl(rows))
    dataset = framepick.Dataset("m.jsonl")
    causes = []
    for item in range(4):
        with pytest.raises(framepick.Error) as raised:
            dataset[item]
        causes.append(raised.value.cause)
        assert item == 3 or str(raised.value).startswith(f"m.jsonl: line {item + 1}: ")
    assert causes == ["bad_row", "not_found", "mismatch", "bad_index"]
    assert len(dataset[-1]["video"]) == 2
    with pytest.raises(IndexError):
        dataset[5]


def test_rows_that_the_sampler_rejects_are_left_out_with_a_warning():
    run("probe", "count.mp4", "web.webm", "-o", "c.jsonl")
    with pytest.warns(UserWarning, match="line 2: web.webm: too_short"):
        dataset = framepick.Dataset("c.jsonl", framepick.Sampler("adaptive", lengths=[95]))
    assert [item["path"] for item in dataset] == ["count.mp4"]
    assert [reject.cause for reject in dataset.rejects()] == ["too_short"]


def test_a_column_called_video_is_kept():
    pathlib.Path("m.jsonl").write_text(jsonl([{"path": "count.mp4", "video": 7, "indices": [0]}]))
    assert framepick.Dataset("m.jsonl")[0]["input_video"] == 7


def test_a_source_that_cannot_serve_is_named():
    os.mkfifo("pipe")
    pathlib.Path("empty.jsonl").touch()
    for source, cause in [("no.jsonl", "not_found"), ("pipe", None), ("empty.jsonl", None)]:
        with pytest.raises(framepick.Error, match=source) as raised:
            framepick.Dataset(source)
        assert raised.value.cause == (cause or "bad_argument")
    with pytest.raises(framepick.Error, match="lable"):
        framepick.Dataset("inputs/lance.parquet", framepick.Sampler(), where="lable=1")


def random_dataset():
    run("probe", "count.mp4", "web.webm", "-o", "c.jsonl")
    return framepick.Dataset("c.jsonl", framepick.Sampler("segments", pick="random"), size=SIZE)


def serve(dataset, connection):
    for item in iter(connection.recv, None):
        connection.send(dataset[item]["indices"])


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_running_process_follows_the_epoch(start):
    dataset = random_dataset()
    context = multiprocessing.get_context(start)
    ours, theirs = context.Pipe()
    worker = context.Process(target=serve, args=(dataset, theirs), daemon=True)
    worker.start()
    theirs.close()
    seen = []
    for epoch in (0, 5):
        dataset.set_epoch(epoch)
        ours.send(1)
        seen.append(ours.recv())
        assert seen[-1] == dataset.record(1)["indices"]
    ours.send(None)
    worker.join()
    assert seen[0] != seen[1]


def test_threads_share_a_dataset():
    dataset = random_dataset()
    expected = [dataset[item]["video"] for item in (0, 1)] * 8
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        got = [item["video"] for item in pool.map(dataset.__getitem__, [0, 1] * 8)]
    assert np.array_equal(got, expected)


def test_a_pickled_copy_has_its_own_epoch_and_notices_a_changed_table():
    dataset = random_dataset()
    dataset.set_epoch(2)
    pickled, expected = pickle.dumps(dataset), dataset.record(1)
    dataset.set_epoch(3)
    assert pickle.loads(pickled).record(1) == expected != dataset.record(1)
    shutil.copyfile("count.mp4", "other.mp4")
    pathlib.Path("c.jsonl").write_text(jsonl(records("probe", "other.mp4", "web.webm")))
    with pytest.raises(framepick.Error, match=r"c\.jsonl has changed"):
        pickle.loads(pickled)[1]


def test_rows_cost_no_python_object_each():
    pathlib.Path("c.csv").write_text("path,frames\n" + "count.mp4,100\n" * 100_000)
    before = sys.getallocatedblocks()
    dataset = framepick.Dataset("c.csv", framepick.Sampler())
    assert sys.getallocatedblocks() - before < 5000
    assert len(dataset) == 100_000
    assert dataset[99_999]["indices"][-1] == 99
