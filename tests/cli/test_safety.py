"""No run loses a user's file, or hands back what no longer holds."""

import contextlib
import gzip
import os
import pathlib
import re
import shutil
import subprocess

import numpy as np
import pytest
from support import (
    CLIPS,
    SAMPLES,
    causes,
    decoded_pictures,
    extracted,
    faults,
    jsonl,
    load,
    records,
    refusal,
    run,
    snapshot,
    started,
    state_of,
    wait_for,
    with_rejects,
)

PRECIOUS = {
    "first.mp4": (SAMPLES / "count.mp4").read_bytes(),
    "no-extension": (SAMPLES / "portrait.mkv").read_bytes(),
    "shard.tar": (SAMPLES / "inputs/shard.tar").read_bytes(),
    "shard.tgz": gzip.compress(b"x"),
    "raw": b"YUV4MPEG2 W16 H16 F25:1 Cmono\nFRAME\n" + b"x" * 256,
    "unfinished.mp4": bytes(4096),
}


@pytest.mark.parametrize("name", PRECIOUS)
@pytest.mark.parametrize(
    "words",
    ["sample -o", "probe --rejects", "probe -o out --rejects", "probe --resume -o"],
)
def test_records_never_replace_a_video_or_an_archive(name, words):
    pathlib.Path(name).write_bytes(PRECIOUS[name])
    before = snapshot()
    assert f"{name} is a video, an archive" in refusal(*words.split(), name, "b.webm")
    assert snapshot() == before


def test_neither_does_merge_nor_a_link():
    run("probe", "b.webm", "--shard", "0/1", "-o", "part")
    os.symlink("a.mp4", "link.jsonl")
    before = snapshot()
    assert "is a video" in refusal("merge", "-o", "a.mp4", "part")
    assert "is a video" in refusal("probe", "b.webm", "-o", "link.jsonl")
    assert snapshot() == before


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.ts"])
def test_an_earlier_output_is_replaced(name):
    run("probe", "a.mp4", "-o", name)
    run("probe", "b.webm", "-o", name)
    assert b"b.webm" in pathlib.Path(name).read_bytes()


def test_a_shard_says_that_it_replaces_another():
    job = [
        "probe",
        "-q",
        "a.mp4",
        "b.webm",
        "gone.mp4",
        "gone.mkv",
        "-o",
        "out",
        "--rejects",
        "bad",
    ]
    assert "replaces" not in run(*job, "--shard", "0/2", status=1).err
    assert "replaces" not in run(*job, "--shard", "0/2", status=1).err
    said = run(*job, "--shard", "1/2", status=None).err
    assert "out holds the finished shard 0/2, and this run replaces it" in said
    assert "bad holds the rejects of another run" in said
    assert state_of("out")["shard"] == 1


@pytest.mark.parametrize("output", [["-o", "p-{shard}"], []])
def test_two_runs_cannot_share_their_rejects(output):
    job = ["probe", "a.mp4", "gone.mp4", "b.webm", *output, "--rejects", "bad", "--shard"]
    with started(*job, "0/1", env=faults(hang="b.webm"), stdout=subprocess.DEVNULL):
        written = pathlib.Path("bad.part" if output else "bad")
        before = wait_for(lambda: written.exists() and written.read_bytes())
        assert "another run is writing bad" in refusal(*job, "1/2")
        assert written.read_bytes() == before


LINES = 60000


@pytest.mark.parametrize(
    ("rewritten", "fails"),
    [("a.mp4\n" * 10, True), ("b.webm\n" * LINES, True), ("a.mp4\n" * LINES, False)],
    ids=["shorter", "longer", "the same"],
)
def test_a_list_that_changes_during_the_run_fails_it(rewritten, fails):
    whole = "a.mp4\n" * LINES
    pathlib.Path("list").write_text(whole)
    pathlib.Path("hung").touch()
    job = ["probe", "--from", "list", "--fields", "path", "-o", "out", "--resume"]
    env = faults(hang="a.mp4", **{"while": os.path.abspath("hung")})
    with started(*job, env=env) as process:
        wait_for(lambda: state_of("out").get("total", -1) >= 0)
        with open("list", "r+") as file:
            file.write(rewritten)
            file.truncate()
        os.remove("hung")
        assert process.wait() == (2 if fails else 0)
        assert (b"list: it was cut short or changed" in process.stderr.read()) == fails
    assert state_of("out")["state"] == ("failed" if fails else "done")
    if len(rewritten) < len(whole):
        pathlib.Path("list").write_text(whole)
        run(*job)
        assert len(load("out")) == LINES


@pytest.mark.parametrize("arguments", ["typo/", "typo.mp4 typo.tar", "empty typo", "empty"])
def test_a_run_that_finds_nothing_leaves_its_output_alone(arguments):
    os.mkdir("empty")
    flags = ["-o", "good.jsonl", "--shard", "0/1"]
    run("probe", "a.mp4", *flags)
    before = snapshot()
    assert "no inputs found" in refusal("probe", *arguments.split(), *flags)
    assert snapshot() == before


def test_one_missing_argument_among_others_is_a_reject():
    _, rejects = with_rejects("probe", "typo/", "a.mp4", "-o", "out")
    assert (causes(rejects), len(load("out"))) == (["not_found"], 1)


def block_the_state():
    """As on a full disk, the state can no longer be replaced."""
    with contextlib.suppress(FileExistsError):
        os.mkdir("out.state.tmp")
    return os.path.isdir("out.state.tmp")


def test_a_full_disk_claims_only_the_work_that_is_saved():
    pathlib.Path("list").write_text("a.mp4\nb.webm\n" * 4500)
    job = ["probe", "--from", "list", "-o", "out", "--resume", "-j", "1"]
    with started(*job, env=faults(delay_us=2000)) as process:
        wait_for(lambda: state_of("out").get("done"))
        wait_for(block_the_state)
        assert process.wait() == 2
        claimed = re.search(rb"the work on (\d+) inputs", process.stderr.read())
    assert int(claimed[1]) == state_of("out")["done"]


def other_pictures(path):
    """A video with a.mp4's count, size, rate and codec."""
    flip = ["-nostdin", "-v", "error", "-y", "-i", SAMPLES / "count.mp4", "-vf", "vflip", path]
    subprocess.run(["ffmpeg", *flip], check=True)


def test_extract_notices_another_video_behind_the_same_path():
    (record,) = records("sample", "-n", "2", "a.mp4")
    first = extracted([record])
    names = set(pathlib.Path("out").iterdir())
    os.mkdir("root")
    other_pictures("root/a.mp4")
    other = decoded_pictures("root/a.mp4", record)
    assert not np.array_equal(first, other)
    assert np.array_equal(extracted([record], "--root", "root"), other)
    assert np.array_equal(extracted([record]), first)

    before = os.stat("a.mp4")
    shutil.copyfile("root/a.mp4", "a.mp4")
    os.utime("a.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert np.array_equal(extracted([record]), other)
    assert set(pathlib.Path("out").iterdir()) == names

    os.remove("a.mp4")
    _, rejects = with_rejects("extract", "-d", "out", "--as", "npy", "-", stdin=jsonl([record]))
    assert causes(rejects) == ["not_found"]


def test_a_copy_that_keeps_only_the_times_is_still_current():
    rows = jsonl([{"path": "a.mp4", "indices": [3]}])
    (name,) = records("extract", "-d", "out", "-", stdin=rows)[0]["files"]
    shutil.copyfile(name, "copy")
    os.utime("copy", ns=(0, os.stat(name).st_mtime_ns))
    os.replace("copy", name)
    run("extract", "-d", "out", "-", stdin=rows, env=faults(crash="a.mp4"))


def test_verify_compares_size_rate_and_codec_in_our_own_rows():
    (good,) = records("sample", CLIPS / "rate-29.97.mp4")
    changes = [{"width": 97}, {"height": 63}, {"fps": 30.0}, {"codec": "hevc"}]
    failed = records("verify", "-", stdin=jsonl({**good, **c} for c in changes), status=1)
    assert causes(failed) == ["mismatch"] * 4
    assert all(name in row["message"] for (name,), row in zip(changes, failed, strict=True))
    users = {"path": good["path"], "indices": [0], "width": 224, "fps": 8}
    assert records("verify", "-", stdin=jsonl([{**good, "fps": 29.97}, users])) == []
