"""--add version and --reuse. The truth is a fresh run, and the reads that a run makes."""

import json
import os
import pathlib
import re
import shutil
import signal

import pandas as pd
import pytest
from parquet_files import write_cells
from support import (
    CLIPS,
    SAMPLES,
    faults,
    jsonl,
    load,
    logged_reads,
    records,
    refusal,
    run,
    started,
    state_of,
    wait_for,
)

SCORED = ["--detect-scenes", "--scores"]


def reused(*args, old="old", stdin=b""):
    """How many inputs the old catalog served, in a run that must equal a fresh one."""
    common = {"status": None, "stdin": stdin}
    fresh = run(*args, "--add", "version", "--rejects", "fresh-rejects", **common)
    again = run(*args, "--reuse", old, "--rejects", "rejects", **common)
    assert fresh.returncode in (0, 1), fresh.err
    assert (again.returncode, again.stdout) == (fresh.returncode, fresh.stdout), again.err
    assert pathlib.Path("rejects").read_bytes() == pathlib.Path("fresh-rejects").read_bytes()
    return int(re.search(r"(\d+) reused", again.err)[1])


def catalog(*args, name="old", **options):
    run("probe", *args, "--add", "version", "-o", name, status=None, **options)


def write_old(rows):
    pathlib.Path("old").write_text(jsonl(rows))


def test_a_files_version_is_its_size_and_time():
    os.utime("a.mp4", ns=(0, 1_700_000_000_000_000_042))
    rows = "path,version,probed_with\na.mp4,mine,too\n"
    (plain,) = records("probe", "a.mp4")
    (record,) = records("probe", "--add", "version", stdin=rows)
    assert record == plain | {
        "input_version": "mine",
        "input_probed_with": "too",
        "version": f"{os.path.getsize('a.mp4')}@1700000000.000000042",
    }


@pytest.mark.parametrize("form", ["jsonl", "csv", "tsv", "parquet"])
def test_only_new_and_replaced_videos_are_read(form, shots):
    os.mkdir("v")
    for source in (shots, SAMPLES / "ntsc.mov", CLIPS / "plain.ts", "a.mp4", "b.webm"):
        shutil.copy(source, "v")
    os.rename("v/ntsc.mov", "v/kept.mov")
    flags = ["v", *SCORED, "--add", "bytes,slow_reason,start_time"]
    old = f"old.{form}"
    catalog(*flags, name=old)
    os.remove("v/b.webm")
    shutil.copyfile(CLIPS / "faststart.mp4", "v/a.mp4")
    shutil.copyfile(shots, "v/new.mp4")
    pathlib.Path("v/broken.mp4").write_text("no video")

    assert reused("probe", *flags, "--format", form, old=old) == 3
    read = {name for _, name in logged_reads("probe", *flags, "--reuse", old, status=1)}
    assert read & {*os.listdir("v")} == {"a.mp4", "new.mp4", "broken.mp4"}


def test_every_kind_of_video_gives_the_same_again():
    catalog(CLIPS)
    assert reused("probe", CLIPS, "-j", 3) == len(load("old"))
    assert reused("sample", CLIPS, "-s", "adaptive", "--lengths", "17,33", "--in-process")


def test_a_new_time_alone_is_a_new_version():
    catalog("a.mp4", "b.webm")
    os.utime("a.mp4", ns=(0, os.stat("a.mp4").st_mtime_ns + 1))
    assert reused("probe", "a.mp4", "b.webm") == 1
    os.remove("b.webm")
    assert reused("probe", "a.mp4", "b.webm") == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "--count scan"),
        ("--count decode", ""),
        ("--count scan", "--strict"),
        ("", "--add start_time"),
        ("", "--add bytes"),
        ("", "--add slow_reason"),
        ("--detect-scenes", "--detect-scenes --scores"),
        ("--detect-scenes", "--detect-scenes --scene-sensitivity 2"),
        ("--detect-scenes", "--detect-scenes --min-scene 1"),
        ("--detect-scenes", "--detect-scenes --trim-transitions"),
        ("--scores --clips 0:50", "--scores --clips 0:60"),
        ("--clips 0:2", "--clips 0:2 --clip-unit seconds"),
    ],
)
def test_other_settings_are_read_again(before, after):
    catalog("a.mp4", *before.split())
    assert reused("probe", "a.mp4", *after.split()) == 0
    catalog("a.mp4", *after.split())
    assert reused("probe", "a.mp4", *after.split()) == 1


def test_columns_and_clips_in_frames_are_the_current_rows():
    catalog(stdin=jsonl([{"path": "a.mp4", "caption": "old", "clips": [[0, 10]]}]))
    pathlib.Path("a.txt").write_text("beside it")
    rows = [{"video": "a.mp4", "tag": n, "cuts": [[n, 500]]} for n in (0, 5, 99, 100)]
    flags = ["--clips-column", "cuts", "--sidecars", "txt", "--where", "tag>0"]
    assert reused("sample", *flags, stdin=jsonl(rows)) == 3


@pytest.mark.parametrize("flags", [[], SCORED])
def test_rows_of_one_video_keep_their_own_clips_in_seconds(flags, shots):
    flags = [*flags, "--start-column", "from", "--end-column", "to", "--clip-unit", "seconds"]
    rows = f"path,from,to\n{shots},0,4\n{shots},2.5,7\n{shots},,\n"
    catalog(*flags, name="old.csv", stdin=rows)
    assert reused("probe", *flags, old="old.csv", stdin=f"{rows}{shots},1,2\n") == 3


def test_a_scene_list_counts_by_its_clips():
    cuts, flags = pathlib.Path("a.csv"), ["a.mp4", "--scores", "--scenes", "{stem}.csv"]
    cuts.write_text("Start Frame,End Frame\n1,40\n41,100\n")
    catalog(*flags)
    assert reused("probe", *flags) == 1
    cuts.write_text("Start Frame,End Frame\n1,50\n51,100\n")
    assert reused("probe", *flags) == 0
    cuts.unlink()
    assert reused("probe", *flags) == 0


def test_dropped_clips_serve_only_the_same_conditions(shots):
    flags, long = [shots, *SCORED], ["--where", "clip_seconds>1"]
    catalog(*flags)
    assert reused("probe", *flags, *long) == reused("sample", *flags, *long) == 1
    assert reused("probe", *flags, "--where", "clip_seconds>100") == 1
    catalog(*flags, *long)
    assert reused("probe", *flags, *long) == 1
    assert reused("sample", *flags, *long) == reused("probe", *flags) == 0
    assert reused("probe", *flags, "--where", "clip_seconds>0.5") == 0


def test_clips_that_were_changed_later_are_not_taken(shots):
    catalog(shots, *SCORED, name="whole")
    run("probe", "--catalog", "whole", "--where", "clip_seconds>1", "-o", "old")
    assert reused("probe", shots, *SCORED) == 0
    (row,) = load("whole")
    write_old([row | {"clip_motion": [round(value, 1) for value in row["clip_motion"]]}])
    assert reused("probe", shots, *SCORED) == 0


def test_a_row_that_lacks_a_field_never_changes_a_result(shots):
    flags = [shots, *SCORED, "--count", "scan", "--add", "slow_reason"]
    catalog(*flags)
    (row,) = load("old")
    for name in ("warnings", "codec", "clips", "content_box", "slow_reason", "probed_with"):
        write_old([{key: value for key, value in row.items() if key != name}])
        assert reused("probe", *flags) == 0
    assert reused("probe", shots) == 0


@pytest.mark.parametrize("flags", ["--count scan", "--count decode", "--strict"])
def test_a_forced_count_is_not_taken_for_a_default_one(flags):
    """Without probed_with, only slow_reason tells it from a video that has no usable index."""
    videos = [CLIPS / "faststart.mp4", CLIPS / "plain.ts", "--add", "slow_reason"]
    catalog(*videos)
    assert [row["counted_by"] for row in load("old")] == ["index", "scan"]
    assert reused("probe", *videos) == 2
    catalog(*videos, *flags.split())
    write_old([{key: row[key] for key in row if key != "probed_with"} for row in load("old")])
    assert reused("probe", *videos) == 0


def test_a_forced_count_of_images_needs_its_settings():
    catalog(SAMPLES / "inputs/frames", "--frame-folders", 10, "--strict", "--add", "slow_reason")
    write_old([{key: row[key] for key in row if key != "probed_with"} for row in load("old")])
    assert "probed_with is missing" in run("probe", "a.mp4", "--reuse", "old").err


def test_a_column_of_the_users_is_not_taken_for_a_field():
    rows = "path,bytes\na.mp4,7\n"
    catalog(stdin=rows)
    assert reused("probe", "--add", "bytes", stdin=rows) == 0
    catalog("--add", "bytes", stdin=rows)
    assert reused("probe", "--add", "bytes", stdin=rows) == 1


def test_rounded_rates_are_read_again():
    video = SAMPLES / "ntsc.mov"
    catalog(video)
    (row,) = load("old")
    for digits in (2, 6, 10, 13):
        write_old([row | {"fps": round(row["fps"], digits)}])
        assert reused("probe", video) == 0


def test_pandas_may_have_saved_it(shots):
    flags = [shots, "a.mp4", SAMPLES / "ntsc.mov", *SCORED]
    catalog(*flags, name="old.csv")
    pd.read_csv("old.csv").to_json("old", orient="records", lines=True)
    assert reused("probe", *flags) == 2


def test_members_have_their_archives_version():
    for name in ("shard.tar", "videos.zip"):
        shutil.copy(SAMPLES / "inputs" / name, name)
    write_cells("cells.parquet", [[pathlib.Path(n).read_bytes() for n in ("a.mp4", "b.webm")]])
    archives = ["shard.tar", "videos.zip", "cells.parquet"]
    catalog(*archives)
    paths = [row["path"] for row in load("old")]
    assert reused("probe", *archives) == reused("probe", *paths) == len(paths)
    for archive in archives:
        os.utime(archive, (0, 0))
        paths = [path for path in paths if not path.startswith(archive)]
        assert reused("probe", *archives) == len(paths)


def test_a_folder_of_frames_counts_by_its_images_and_rate():
    shutil.copytree(SAMPLES / "inputs/frames", "frames")
    flags = ["probe", "frames", "--frame-folders"]
    catalog(*flags[1:], 10)
    rows = load("old")
    assert reused(*flags, 10) == len(rows)
    assert reused(*flags, 12) == 0
    max(pathlib.Path(rows[0]["path"]).iterdir()).unlink()
    assert reused(*flags, 10) == len(rows) - 1


def test_many_rows_and_bad_ones():
    catalog("a.mp4", "b.webm")
    first, last = load("old")
    others = [
        first | {"path": f"{number}.mp4", "frames": 50, "duration": 2} for number in range(5000)
    ]
    stale = last | {"version": "older"}
    text = jsonl([first, stale]) + "{cut\n" + jsonl([*others, first | {"frames": "x"}, last])
    pathlib.Path("old").write_text(text)
    assert reused("probe", "a.mp4", "b.webm") == 2
    assert "2 rows are passed over; the first, at line 3" in run("probe", ".", "--reuse", "old").err


def test_the_output_may_replace_the_old_catalog():
    catalog("./a.mp4", name="all.csv")
    assert "1 reused" in run("probe", ".", "--reuse", "all.csv", "-o", "all.csv").err
    fresh = run("probe", ".", "--add", "version", "--format", "csv").stdout
    assert pathlib.Path("all.csv").read_bytes() == fresh


def test_a_job_may_be_resumed_and_merged_with_or_without_it():
    videos = [shutil.copy("a.mp4", f"{number}.mp4") for number in range(8)]
    shutil.copy("a.mp4", "stuck.mp4")
    catalog(*videos)
    job = ["probe", *videos, "stuck.mp4", "-j", 1, "--resume", "-o"]
    with started(*job, "out", "--reuse", "old", env=faults(hang="stuck")) as process:
        wait_for(lambda: state_of("out").get("done"))
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert "--add" in refusal(*job, "out")
    run(*job, "out", "--add", "version")
    assert load("out") == records("probe", *videos, "stuck.mp4", "--add", "version")

    run(*job, "part-{shard}", "--shard", "0/2", "--reuse", "old")
    run(*job, "part-{shard}", "--shard", "1/2", "--add", "version")
    run("merge", "-o", "merged", "part-{shard}")
    assert sorted(load("merged"), key=json.dumps) == load("out")


def test_a_signal_stops_the_loading():
    os.mkfifo("old")
    with started("probe", "a.mp4", "--reuse", "old") as process, open("old", "w"):
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM


def test_mistakes_are_named():
    reuse = ["a.mp4", "--reuse", "old"]
    assert "--reuse: old: No such file" in refusal("probe", *reuse)
    run("sample", "a.mp4", "--add", "version", "-o", "old")
    assert "is a manifest" in refusal("probe", *reuse)
    run("probe", "a.mp4", "-o", "old")
    assert "no row has a version" in run("probe", *reuse).err
    catalog("a.mp4", "--strict")
    assert "settings, '', so none is reused; the first has 'strict'" in run("probe", *reuse).err
    assert "TMPDIR" in refusal("probe", *reuse, env={**os.environ, "TMPDIR": "absent"})
    assert "real time" in refusal("sample", *reuse, "--timestamps")
    assert "real time" in refusal("sample", *reuse, "-s", "keyframes")
    assert "opens no video" in refusal("probe", "--catalog", "old", "--reuse", "old")
    assert "both" in refusal("probe", "-", "--reuse", "-")
    assert "probed_with" in refusal("probe", *reuse, "--strict", "--fields", "counted_by,version")
