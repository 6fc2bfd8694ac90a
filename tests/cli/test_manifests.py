"""extract, verify, report and the sample loader."""

import os
import pathlib
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import (
    CHANGING,
    CLIPS,
    SAMPLES,
    causes,
    faults,
    jsonl,
    load,
    records,
    run,
    with_rejects,
)

sys.path.insert(0, str(SAMPLES))


def extract(rows, *flags, **options):
    return [
        r["files"]
        for r in records("extract", "-d", "out", *flags, "-", stdin=jsonl(rows), **options)
    ]


def written():
    return {path: path.stat().st_ino for path in pathlib.Path("out").rglob("*") if path.is_file()}


def test_every_kind_shows_the_same_pictures():
    rows = [{"path": "a.mp4", "indices": [99, 3, 3, 50]}]
    array = np.load(extract(rows, "--as", "npy")[0][0])
    assert (array.shape, array.dtype) == ((4, 108, 192, 3), np.uint8)
    assert np.array_equal([np.array(Image.open(name)) for name in extract(rows)[0]], array)
    jpegs = np.array([np.array(Image.open(name)) for name in extract(rows, "--as", "jpg")[0]])
    assert np.abs(jpegs.astype(int) - array).mean() < 2
    sheet = np.array(Image.open(extract(rows, "--as", "sheet", "--size", "192x108")[0][0]))
    assert np.array_equal(sheet[8:116, 8:200], array[0])
    marks = np.flatnonzero((sheet[-40] == (0xFF, 0xB0, 0x20)).all(axis=1))[::3]
    assert np.round((marks - 8) / (sheet.shape[1] - 19) * 99).tolist() == [3, 50, 99]


@pytest.mark.parametrize(
    ("name", "size", "shape"),
    [
        ("rotated-90.mp4", "32", (48, 32)),
        ("rotated-90.mp4", "20x10", (10, 20)),
        ("anamorphic.mp4", "54", (54, 96)),
    ],
)
def test_size_follows_rotation_and_pixel_aspect(name, size, shape):
    files = extract([{"path": str(CLIPS / name), "indices": [0]}], "--as", "npy", "--size", size)
    assert np.load(files[0][0]).shape[1:3] == shape


def test_names_never_collide_or_leave_the_folder():
    os.makedirs("in/deep")
    shutil.copy("b.webm", "a.webm")
    names = ["../../a.mp4", "../../a.webm", os.path.abspath("a.mp4"), "./../../a.mp4"]
    rows = [{"path": name, "indices": [1], "draw": draw} for name in names for draw in (0, 1)]
    files = sum(extract(rows, "--root", "in/deep"), [])
    assert {pathlib.Path(name) for name in files} == set(written())
    assert len(written()) == len(rows)

    os.symlink("../in", "out/in")
    shutil.copy("a.mp4", "in/a.mp4")
    _, rejects = with_rejects(
        "extract", "-d", "out", "-", stdin=jsonl([{"path": "in/a.mp4", "indices": [0]}])
    )
    assert (causes(rejects), sorted(os.listdir("in"))) == (["bad_name"], ["a.mp4", "deep"])


def test_a_second_run_does_only_what_is_missing():
    rows = [{"path": "a.mp4", "indices": [0, 9]}, {"path": "b.webm", "indices": [5]}]
    files = extract(rows)
    os.remove(files[0][1])
    before = written()
    assert extract(rows, env=faults(crash="b.webm")) == files
    assert len(written()) == 3
    assert before.items() < written().items()
    assert not set(extract(rows, "--size", "8")[0]) & set(files[0])


def test_extract_skips_what_it_does_not_need():
    """The file is read once for the scan. A decode from the start would read it all again."""
    video = pathlib.Path("long.mp4").resolve()
    loop = ["ffmpeg", "-v", "error", "-stream_loop", "19", "-i", CLIPS / "long.mp4", "-c", "copy"]
    subprocess.run([*loop, video], stdin=subprocess.DEVNULL, check=True)
    rows = [{"path": str(video), "indices": [5, 5012, 9999]}]
    files = extract(rows, "--as", "npy", env=faults(log=os.path.abspath("reads")))
    sizes = [int(line.split()[0]) for line in pathlib.Path("reads").read_text().splitlines()]
    assert sum(sizes) < 1.7 * video.stat().st_size
    same = extract([{"path": str(CLIPS / "long.mp4"), "indices": [5, 12, 499]}], "--as", "npy")
    assert np.array_equal(np.load(files[0][0]), np.load(same[0][0]))


@pytest.mark.parametrize("manifest", ["m.jsonl", "m.csv"])
def test_extract_prints_each_record_again(manifest):
    run("sample", "-n", "2", "--root", SAMPLES, "inputs/shard.tar", "-o", manifest)
    got = records("extract", "-d", "out", "--root", SAMPLES, manifest)
    assert [len(record.pop("files")) for record in got] == [2, 2]
    assert got == records("sample", "-n", "2", "--root", SAMPLES, "inputs/shard.tar")


def test_verify_lists_the_rows_that_fail():
    good = records("sample", "a.mp4")[0]
    rows = [
        good,
        {**good, "path": "b.webm"},
        {**good, "path": "gone.mp4"},
        {"path": "a.mp4", "indices": [100]},
        {"path": "a.mp4", "indices": [99]},
        {"path": "a.mp4"},
    ]
    failed = records("verify", "-", stdin=jsonl(rows) + "junk\n", status=1)
    expected = [(2, "mismatch"), (3, "not_found"), (4, "bad_index"), (6, "bad_row"), (7, "bad_row")]
    assert [(row["line"], row["cause"]) for row in failed] == expected
    assert records("verify", "--count", "decode", "-", stdin=jsonl([good])) == []
    assert causes(with_rejects("extract", "-d", "out", "-", stdin=jsonl(rows[1:4]))[1]) == [
        cause for _, cause in expected[:3]
    ]


def test_report_counts_what_the_manifest_holds():
    manifest = run("sample", "-n", "95", "--draws", "2", "a.mp4", "b.webm").stdout + b"junk\n"
    report = records("report", "--json", "-", stdin=manifest, status=1)[0]
    totals = {
        "records": 4,
        "videos": 2,
        "frames": 190,
        "seconds": 7.0,
        "indices": 380,
        "repeating_records": 2,
        "bad_rows": 1,
    }
    assert {key: report[key] for key in totals} == totals
    bins = {
        name: {b["value"]: b["count"] for b in found}
        for name, found in report["histograms"].items()
    }
    assert bins == {
        "duration": {"2-5": 4},
        "fps": {"25": 2, "30": 2},
        "resolution": {"192x108": 4},
        "codec": {"h264": 2, "vp9": 2},
        "warnings": {"none": 4},
        "length": {"95": 4},
        "stride": {"1": 4},
        "sampled_fps": {"20-24": 2, "30-60": 2},
    }
    assert [(b["length"], b["width"], b["count"]) for b in report["buckets"]] == [(95, 192, 4)]
    assert b"95 @ 192x108" in run("report", "-", stdin=manifest, status=1).stdout


def test_the_loader_gives_what_extract_gives():
    from loader import ManifestDataset

    names = """moov-at-end.mp4 rotated-90.mp4 editlist-cut.mp4 variable-rate.mkv mpeg4-b-frames.avi
        plain.ts open-gop-h264.mp4 two-video-streams.mp4 truncated-faststart.mp4 long.mkv
        vp8-invisible-altref.webm delayed-start.mp4""".split()
    flags = ["-s", "adaptive", "--lengths", "4", "--strides", "3", "--draws", "3", "--root", CLIPS]
    run("sample", *flags, *names, SAMPLES / "inputs/shard.tar", "-o", "m.jsonl")
    dataset = ManifestDataset("m.jsonl", root=str(CLIPS))
    files = extract(load("m.jsonl"), "--as", "npy", "--root", CLIPS)
    assert len(dataset) == len(files) == 42
    for item, (name,) in enumerate(files):
        assert np.array_equal(dataset[item]["video"], np.load(name)), name


def test_the_loader_mirrors_scales_and_keeps_new_parameter_sets():
    from loader import ManifestDataset

    names = """mirrored-0.mp4 mirrored-90.mp4 mirrored-180.mp4 mirrored-270.mp4 sets-change-h264.mp4
        sets-change-h264.mkv size-changes-h264.mkv size-changes-vp9.webm""".split()
    run("sample", "-n", "2", "--root", CHANGING, *names, "-o", "m.jsonl")
    dataset = ManifestDataset("m.jsonl", root=str(CHANGING))
    for item, (name,) in enumerate(extract(load("m.jsonl"), "--as", "npy", "--root", CHANGING)):
        # PyAV's libswscale may be another than framepick's.
        assert np.abs(dataset[item]["video"] - np.load(name).astype(int)).mean() < 1, name


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv", "long.ts"])
def test_the_loader_skips_what_lies_between_far_indices(name, monkeypatch):
    import loader

    decode, decoded = loader.decode, []
    monkeypatch.setattr(loader, "decode", lambda s: (decoded.append(f) or f for f in decode(s)))
    remux = ["ffmpeg", "-nostdin", "-v", "error", "-i", CLIPS / "long.mp4", "-c", "copy", name]
    subprocess.run(remux, check=True)
    run("sample", "-n", "3", name, "-o", "m.jsonl")
    video = loader.ManifestDataset("m.jsonl")[0]["video"]
    assert np.array_equal(video, np.load(extract(load("m.jsonl"), "--as", "npy")[0][0]))
    assert len(decoded) <= 4 * 25  # of 500, with a keyframe every 25
