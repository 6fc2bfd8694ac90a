"""Neighbouring rows of one video share its count and its decoded GOPs, and nothing else changes."""

import os
import pathlib
import random
import shutil

import numpy as np
import pytest
from support import (
    CLIPS,
    bytes_read,
    causes,
    decoded_pictures,
    extracted,
    faults,
    jsonl,
    logged_reads,
    records,
    run,
    with_rejects,
)


def windows(path, starts, length=6):
    return [{"path": str(path), "indices": [*range(start, start + length)]} for start in starts]


def contents(folder):
    files = (path for path in pathlib.Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("command", ["sample", "probe", "verify"])
def test_rows_of_one_video_are_counted_once(command):
    rows = windows(CLIPS / "plain.ts", range(50))
    flags = [command, "-j", "4", *([] if command == "verify" else ["--from"]), "-"]
    one = bytes_read(*flags, stdin=jsonl(rows[:1]))
    assert bytes_read(*flags, stdin=jsonl(rows)) < 2 * one


@pytest.mark.parametrize("kind", ["png", "npy", "sheet"])
def test_overlapping_records_are_decoded_together_into_the_same_files(kind):
    rows = windows(CLIPS / "plain.ts", [*range(0, 40, 3), 9, 0])
    flags = ["extract", "--as", kind, "--size", "32", "-d"]
    together = bytes_read(*flags, "together", "-j", "3", "-", stdin=jsonl(rows))
    assert together < 2 * bytes_read(*flags, "one", "-", stdin=jsonl(rows[-3:-2]))
    apart = [each for row in rows for each in (row, {"path": "none", "indices": [0]})]
    run(*flags, "apart", "-", stdin=jsonl(apart), status=1)
    assert contents("together") == contents("apart") != {}


@pytest.mark.parametrize(
    "name", ["open-gop-hevc.mp4", "long.mkv", "mpeg4-packed-b-frames.avi", "editlist-cut.mp4"]
)
def test_shared_pictures_are_those_of_a_decode(name):
    (record,) = records("probe", CLIPS / name)
    draw = random.Random(name)
    picks = [draw.choices(range(record["frames"]), k=draw.randint(1, 5)) for _ in range(150)]
    got = extracted(({**record, "indices": indices} for indices in picks), apart=False)
    want = decoded_pictures(CLIPS / name, {**record, "indices": sum(picks, [])})
    assert np.array_equal(got, want)


def test_a_bad_neighbour_costs_only_itself():
    good = windows("a.mp4", [0, 2])
    bad = [{"indices": [3, 100]}, {"indices": [3, -1]}, {"indices": [3], "frames": 99}, {}]
    rows = [good[0], *({"path": "a.mp4", **row} for row in bad), good[1]]
    got, rejects = with_rejects("extract", "-d", "out", "--as", "npy", "-", stdin=jsonl(rows))
    assert causes(rejects) == ["bad_index", "bad_index", "mismatch", "bad_row"]
    assert sorted(f"out/{name}" for name in os.listdir("out")) == sorted(r["files"][0] for r in got)


@pytest.mark.parametrize("kind", ["png", "npy"])
def test_damage_under_one_record_changes_no_other(kind):
    """It lies inside a picture, where no scan sees it."""
    data = bytearray((CLIPS / "plain.avi").read_bytes())
    start = data.index(b"00dc", len(data) // 3) + 40
    data[start : start + 60] = bytes([0, 0, 2] * 20)
    pathlib.Path("bad.avi").write_bytes(data)
    rows = windows("bad.avi", range(0, records("probe", "bad.avi")[0]["frames"] - 8, 5))
    run("extract", "--as", kind, "-d", "together", "-", stdin=jsonl(rows))
    for row in rows:
        run("extract", "--as", kind, "-d", "apart", "-", stdin=jsonl([row]))
    assert contents("together") == contents("apart")


@pytest.mark.parametrize(("fault", "cause"), [("crash", "crashed"), ("hang", "timeout")])
def test_a_group_that_kills_its_worker_ends(fault, cause):
    rows = [*windows("a.mp4", [0, 1, 2]), *windows("b.webm", [0, 1])]
    flags = ["extract", "-d", "out", "--timeout", "0.5", "-"]
    got, rejects = with_rejects(*flags, stdin=jsonl(rows), env=faults(**{fault: "a.mp4"}))
    assert ([row["path"] for row in got], causes(rejects)) == (["b.webm"] * 2, [cause] * 3)


def test_extract_reads_the_headers_once_and_then_only_its_gops():
    shutil.copyfile(CLIPS / "long.mkv", "long.mkv")
    last = records("probe", "long.mkv")[0]["frames"] - 1
    rows = jsonl(windows("long.mkv", [last - 5, 0, last // 2]))
    reads = logged_reads("extract", "-d", "out", "--as", "npy", "-", stdin=rows)
    assert sum(size for size, _ in reads) < 1.5 * os.path.getsize("long.mkv")
