"""What a Dataset's items share: open videos, and the decode of a batch."""

import glob
import os
import pathlib
import shutil

import framepick
import numpy as np
import pytest
from support import CLIPS, ffmpeg, jsonl, records, run


def manifest_of(rows):
    pathlib.Path("m.jsonl").write_text(jsonl(rows))
    return "m.jsonl"


def bytes_read(action):
    def so_far():
        return int(pathlib.Path("/proc/thread-self/io").read_text().split()[1])

    before = so_far()
    action()
    return so_far() - before


@pytest.mark.parametrize(("open_videos", "keeps_both"), [(4, True), (2, True), (1, False)])
def test_a_video_that_was_kept_is_not_counted_again(open_videos, keeps_both):
    for name in ("a.mp4", "b.mp4"):
        shutil.copyfile(CLIPS / "long.mp4", name)
    rows = [{"path": name, "indices": [0]} for name in ("a.mp4", "b.mp4")]
    dataset = framepick.Dataset(manifest_of(rows), open_videos=open_videos)
    dataset[0]
    dataset[1]
    is_cheap = bytes_read(lambda: dataset[0]) < (CLIPS / "long.mp4").stat().st_size / 12
    assert is_cheap == keeps_both
    assert os.path.abspath("b.mp4") not in map(os.path.realpath, glob.glob("/proc/self/fd/*"))


@pytest.mark.parametrize("open_videos", [0, 1, 4])
@pytest.mark.parametrize("in_place", [False, True])
def test_a_replaced_video_is_noticed(open_videos, in_place):
    shutil.copyfile("count.mp4", "a.mp4")
    rows = [{"path": "a.mp4", "indices": [3]}, {"path": "a.mp4", "frames": 100, "indices": [4]}]
    dataset = framepick.Dataset(manifest_of(rows), cover=16, open_videos=open_videos)
    assert np.array_equal(dataset[0]["video"], framepick.Video("count.mp4").read([3], cover=16))
    (shutil.copyfile if in_place else os.replace)("ntsc.mov", "a.mp4")
    assert np.array_equal(dataset[0]["video"], framepick.Video("a.mp4").read([3], cover=16))
    with pytest.raises(framepick.Error, match="mismatch"):
        dataset[1]


def test_a_batch_gives_the_items_that_come_one_by_one():
    run("probe", "count.mp4", "old.avi", "inputs/shard.tar", "-o", "c.jsonl")
    sampler = framepick.Sampler("windows", num_frames=6, hop=4)
    dataset = framepick.Dataset("c.jsonl", sampler, cover=(20, 12), layout="CTHW")
    numbers = [*np.random.default_rng(0).integers(len(dataset), size=30), 0, 0]
    batch = dataset.__getitems__(numbers)
    assert not np.shares_memory(batch[-1]["video"], batch[-2]["video"])
    for number, item in zip(numbers, batch, strict=True):
        alone = dataset[number]
        assert np.array_equal(item.pop("video"), alone.pop("video"))
        assert item == alone


def test_overlapping_items_of_a_batch_are_read_once():
    source = "testsrc2=size=128x96:duration=10,noise=alls=20:allf=t"
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, "-c:v", "mpeg4", "-q:v", "2", "a.mp4")
    rows = [{"path": "a.mp4", "indices": [*range(first, 250, 10)]} for first in range(8)]
    dataset = framepick.Dataset(manifest_of(rows), cover=8)
    dataset[0]
    apart = bytes_read(lambda: [dataset[item] for item in range(8)])
    assert bytes_read(lambda: dataset.__getitems__(range(8))) < apart / 4


def test_a_batch_raises_the_error_of_its_bad_item():
    (good,) = records("sample", "-n", "2", "count.mp4")
    dataset = framepick.Dataset(manifest_of([good, {**good, "frames": 99}, good]))
    with pytest.raises(framepick.Error, match=r"line 2: count\.mp4: mismatch"):
        dataset.__getitems__([0, 1, 2])
    assert len(dataset.__getitems__([0, 2])) == 2


def test_a_batch_comes_from_a_subclasss_own_getitem():
    class Pairs(framepick.Dataset):
        def __getitem__(self, item):
            return item, super().__getitem__(item)["path"]

    dataset = Pairs("count.mp4", framepick.Sampler("first"))
    assert dataset.__getitems__([0]) == [(0, "count.mp4")]


@pytest.mark.parametrize("is_catalog", [False, True])
def test_a_long_rows_kept_records_are_those_of_each_epoch(is_catalog):
    clips = [[start, start + 2 + start % 3] for start in range(90)]
    pathlib.Path("t.jsonl").write_text(jsonl([{"path": "count.mp4", "clips": clips}] * 2))
    if is_catalog:
        pathlib.Path("t.jsonl").write_text(jsonl(records("probe", "--from=t.jsonl")))
    dataset = framepick.Dataset(
        "t.jsonl", framepick.Sampler("segments", num_frames=1, pick="random")
    )
    job = ["sample", "--catalog" if is_catalog else "--from", "t.jsonl"]
    job += ["-ssegments", "-n1", "--pick=random"]
    for epoch in (0, 1, 0):
        dataset.set_epoch(epoch)
        wanted = records(*job, "--epoch", epoch)
        assert [dataset.record(i) for i in reversed(range(len(dataset)))] == wanted[::-1]


def test_a_long_rows_kept_records_go_with_their_video():
    dataset = framepick.Dataset("count.mp4", framepick.Sampler(num_frames=2, draws=40))
    assert dataset.record(7)["indices"] == [0, 99]
    os.replace("old.avi", "count.mp4")
    assert dataset[7]["indices"] == [0, 44]
