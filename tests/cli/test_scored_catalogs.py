"""The options for scenes and scores, the catalogs that keep them, and --where on clips."""

import csv
import json
import os
import pathlib
import shutil

import pandas as pd
import pytest
from support import (
    SHOTS,
    bytes_read,
    causes,
    faults,
    jsonl,
    load,
    records,
    refusal,
    run,
    started,
    state_of,
    wait_for,
    with_rejects,
)

BOTH = ["--detect-scenes", "--scores"]
SCORES = ["clip_seconds", "clip_motion", "clip_brightness", "clip_sharpness"]
FIELDS = [*SCORES, "content_box"]
ADAPTIVE = ["-s", "adaptive", "--lengths", "9,17", "--seed", "3"]
MOVING = ["--where", "clip_motion>1"]
CLIPS = [[0, 20], [20, 50], [50, 100]]
ROW = {
    "path": "a.mp4",
    "frames": 100,
    "fps": 25.0,
    "clips": CLIPS,
    "clip_seconds": [0.8, 1.2, 2.0],
    "clip_motion": [5.5, 0.25, 7.0],
    "content_box": [0, 12, 192, 84],
    "caption": "a cat",
}


def from_rows(rows, *flags, command="sample", **options):
    return records(command, "--catalog", "-", *flags, stdin=jsonl(rows), **options)


def column(found, name):
    return [record[name] for record in found]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["a.mp4", "--min-scene", "1"], "--min-scene needs --detect-scenes"),
        (["a.mp4", "--scores", "--scene-sensitivity", "1"], "needs --detect-scenes"),
        (["a.mp4", "--trim-transitions"], "needs --detect-scenes"),
        (["a.mp4", "--detect-scenes", "--scene-sensitivity", "11"], "from 0.1 to 10"),
        (["a.mp4", "--detect-scenes", "--min-scene", "-1"], "from 0 to"),
        (["--catalog", "-", "--scores"], "give them to probe"),
        (["--catalog", "-", "--detect-scenes"], "give them to probe"),
        (["a.mp4", *MOVING], "give --scores"),
        (["--from", "-", "--detect-scenes", *MOVING], "give --scores"),
        (["--catalog", "-", "--where", "clip_sharpness>4"], "give --scores"),
        (["--catalog", "-", "--clips", "0:5,5:9,9:20", *MOVING], "give --scores"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(flags, words):
    assert words in refusal("sample", *flags, stdin=jsonl([ROW]))


def test_scores_stand_between_the_samplers_fields_and_the_rows_columns(shots):
    row = jsonl([{"path": str(shots), "caption": "x", "clip_motion": [9], "content_box": "old"}])
    passed = ["caption", "input_clip_motion", "input_content_box"]
    found = records("sample", "--from", "-", *BOTH, "--timestamps", "--add", "bytes", stdin=row)
    assert list(found[0])[-11:] == ["indices", "timestamps", *FIELDS, *passed, "bytes"]
    assert column(found, "clips") == [[shot] for shot in SHOTS]
    assert column(found, "clip_seconds") == [[(end - start) / 25] for start, end in SHOTS]
    (unscored,) = records("probe", "--from", "-", "--detect-scenes", stdin=row)
    assert list(unscored)[-4:] == ["clips", *passed]


def test_a_table_has_the_columns_though_no_row_names_clips(shots):
    run("probe", shots, *BOTH, "-o", "c.csv")
    with open("c.csv") as file:
        (cells,) = csv.DictReader(file)
    (record,) = records("probe", shots, *BOTH, "--fields", ",".join(["clips", *FIELDS]))
    assert {name: json.loads(cells[name]) for name in list(cells)[-6:]} == record


def test_given_clips_are_split_or_scored(shots):
    (split,) = records("probe", shots, "--detect-scenes", "--clips", "40:120,170:999")
    assert split["clips"] == [[40, 80], [80, 120], [170, 210]]
    (scored,) = records("probe", shots, "--scores", "--clips", "1:3,6:8", "--clip-unit", "seconds")
    assert (scored["clips"], scored["clip_seconds"]) == ([[25, 75], [150, 200]], [2, 2])
    (whole,) = records("probe", shots, "--scores")
    assert "clips" not in whole
    assert whole["clip_seconds"] == [8.4]


def test_a_shot_under_min_scene_joins_a_neighbour(shots):
    (record,) = records("probe", shots, "--detect-scenes", "--min-scene", "1")
    assert record["clips"] in ([[0, 80], [80, 160], [160, 210]], [[0, 80], [80, 140], [140, 210]])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "parquet"])
def test_a_catalog_gives_the_bytes_of_its_videos(shots, suffix):
    catalog = f"catalog.{suffix}"
    run("probe", shots, *BOTH, "-o", catalog)
    for flags in ([*ADAPTIVE, *MOVING], ["-s", "multi-clip", "--format", suffix]):
        want = run("sample", shots, *BOTH, *flags).stdout
        assert run("sample", "--catalog", catalog, *flags).stdout == want
    fields = [*ADAPTIVE, *MOVING, "--fields", ",".join(["clip_number", "indices", *FIELDS])]
    assert records("sample", "--from", catalog, *fields) == records("sample", shots, *BOTH, *fields)


def test_a_catalog_that_pandas_saved_again_gives_the_same_bytes():
    row = {**ROW, "clip_brightness": [101.123457, 0.3, 33.000001]}
    want = run("sample", "--catalog", "-", *MOVING, stdin=jsonl([row])).stdout
    pathlib.Path("c.jsonl").write_text(jsonl([{**row, "clip_seconds": [0.8, 1.2, 2]}]))
    table = pd.read_json("c.jsonl", lines=True)
    table.to_json("pandas.jsonl", orient="records", lines=True)
    table.to_csv("pandas.csv", index=False)
    table.to_csv("pandas.tsv", index=False, sep="\t")
    pd.read_csv("pandas.csv").to_json("strings.json", orient="records")
    for name in ("c.jsonl", "pandas.jsonl", "pandas.csv", "pandas.tsv", "strings.json"):
        assert run("sample", "--catalog", name, *MOVING).stdout == want, name


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_manifest_serves_as_a_catalog_and_keeps_its_types(suffix):
    name = f"manifest.{suffix}"
    flags = ["--draws", "2", "-n", "1", *MOVING]
    run("sample", "--catalog", "-", *flags, "-o", name, stdin=jsonl([ROW]))
    assert records("sample", "--catalog", name, *ADAPTIVE) == from_rows([ROW], *ADAPTIVE, *MOVING)
    assert records("verify", name) == []
    written = records("extract", "-d", "out", "--as", "npy", name)
    assert all(record.pop("files") for record in written)
    assert jsonl(written) == jsonl(from_rows([ROW], *flags))


def test_a_clip_that_stays_keeps_its_number_and_its_draws():
    flags = [*ADAPTIVE, "--draws", "3"]
    kept = from_rows([ROW], *flags, *MOVING)
    assert kept == [record for record in from_rows([ROW], *flags) if record["clip_number"] != 1]
    assert column(kept, "clip_motion") == [[5.5]] * 3 + [[7.0]] * 3


def test_a_record_of_all_clips_is_that_of_the_clips_that_stay():
    left = {**ROW, "clips": CLIPS[::2], "clip_seconds": [0.8, 2.0], "clip_motion": [5.5, 7.0]}
    assert from_rows([ROW], *MOVING, command="probe") == [left]
    assert from_rows([ROW], "-s", "multi-clip", *MOVING) == from_rows([left], "-s", "multi-clip")


@pytest.mark.parametrize("command", [["probe"], ["sample"], ["sample", "-s", "multi-clip"]])
def test_a_row_with_no_clip_left_is_filtered(command, shots):
    whole = {"path": "a.mp4", "frames": 100, "fps": 25, "clip_seconds": [4], "clip_motion": [0]}
    flags = [*MOVING, "--where", "clip_seconds>1", "--where", "clip_motion<7"]
    rows = jsonl([ROW, whole, {**ROW, "path": "missing.mp4"}])
    for source in ("--catalog", "--from"):
        found, rejects = with_rejects(*command, source, "-", *flags, stdin=rows, status=0)
        assert (found, causes(rejects)) == ([], ["filtered"] * 3)
    found, rejects = with_rejects(*command, shots, *BOTH, "--where", "clip_seconds>9", status=0)
    assert (found, causes(rejects)) == ([], ["filtered"])


def test_only_a_clip_that_stays_can_be_too_short(shots):
    run("probe", *BOTH, shots.parent, "-o", "catalog.jsonl")
    job = ["sample", "--catalog", "catalog.jsonl", "-s", "adaptive", *MOVING]
    job += ["--where", "clip_seconds>=2"]
    found, rejects = with_rejects(*job, "--lengths", "33,65", status=0)
    assert (column(found, "clip_number"), rejects) == ([0, 3], [])
    found, (reject,) = with_rejects(*job, "--lengths", "65", status=0)
    assert (column(found, "clip_number"), reject["cause"]) == ([0], "too_short")
    assert "1 of 2 records are missing: clip 3" in reject["message"]


@pytest.mark.parametrize("value", [2.5, "long", None, [1, 2], [1, 2, 3, 4], ["a", "b", "c"], []])
def test_any_other_column_of_such_a_name_passes_through(value):
    row = {"path": "a.mp4", "frames": 100, "clips": CLIPS, "x": 1, "clip_seconds": value}
    row["content_box"] = [1, 2, 3, 4]
    for record in from_rows([row]):
        assert list(record.items())[-3:] == list(row.items())[-3:]


def test_a_users_own_number_filters_rows():
    rows = [{"path": "a.mp4", "frames": 100, "clips": CLIPS, "clip_seconds": n} for n in (1, 3)]
    assert column(from_rows(rows, "--where", "clip_seconds>2"), "clip_seconds") == [3] * 3


def test_a_users_own_score_keeps_its_digits():
    row = {"path": "a.mp4", "frames": 100, "spans": CLIPS[:2], "clip_motion": [1e-9, 0.123456789]}
    found = from_rows([row], "--clips-column", "spans", "--where", "clip_motion>0")
    assert column(found, "clip_motion") == [[1e-9], [0.123456789]]


@pytest.mark.parametrize("condition", ["clip_motion>1", "clip_motion!=0"])
def test_a_condition_on_a_list_of_another_length_rejects_its_row(condition):
    pd.DataFrame([ROW, {**ROW, "clip_motion": [5.5, 7.0]}]).to_csv("c.csv", index=False)
    found, (reject,) = with_rejects("probe", "--catalog", "c.csv", "--where", condition)
    assert (len(found), reject["cause"], reject["line"]) == (1, "bad_row", 3)
    assert "a number for each clip" in reject["message"]


@pytest.mark.parametrize(
    "flags",
    [["--clips", "0:9"], ["--clips-column", "span"], ["--start-column", "a", "--end-column", "b"]],
)
def test_scores_of_other_clips_are_set_aside(flags):
    row = {"path": "a.mp4", "frames": 100, "counted_by": "index", "clip_motion": [5.5]}
    (record,) = from_rows([{**row, "span": [[0, 9]], "a": 0, "b": 9}], *flags)
    assert (record["clips"], record["input_clip_motion"]) == ([[0, 9]], [5.5])
    assert "clip_motion" not in record


def test_a_video_is_decoded_once_for_its_rows_and_not_at_all_if_it_is_unwanted(shots):
    def read(clips, *flags):
        rows = jsonl({"path": str(shots), "clips": [clip]} for clip in clips)
        return bytes_read("probe", "--from", "-", "-j", "1", *flags, stdin=rows)

    counting = read(SHOTS)
    assert read(SHOTS, *BOTH) == read([[0, 210]], *BOTH) > counting
    assert read(SHOTS, *BOTH, "--where", "frames<9") == counting


def test_workers_and_restarts_change_no_byte(shots):
    os.mkdir("data")
    for number in range(8):
        shutil.copyfile(shots if number % 2 else "a.mp4", f"data/{number}.mp4")
    job = ["sample", "data", *BOTH, *ADAPTIVE, *MOVING]
    want = run(*job, "-j", "1").stdout
    assert run(*job, "-j", "3").stdout == want
    job += ["-o", "out", "--resume"]
    with started(*job, "-j", "1", env=faults(hang="data/5.mp4")) as process:
        wait_for(lambda: os.path.exists("out.part") and os.path.getsize("out.part"))
        process.terminate()
        process.wait()
    assert 0 < state_of("out")["done"] < 8
    assert "--min-scene" in refusal(*job, "--min-scene", "1")
    assert "done before" in run(*job, "--scene-sensitivity", "1.0").err
    assert pathlib.Path("out").read_bytes() == want


def test_the_options_are_settings_only_of_a_job_that_uses_them():
    run("probe", "a.mp4", "--shard", "0/2", "-o", "plain")
    assert not [name for name in state_of("plain")["settings"] if "scene" in name]
    run("probe", "a.mp4", "--shard", "1/2", "--scores", "-o", "scored")
    assert "--scores" in refusal("merge", "-o", "all", "plain", "scored")
    assert len(load("plain") + load("scored")) == 1


def report_of(rows):
    (report,) = records("report", "--json", "-", stdin=jsonl(rows))
    bins = {
        name: {each["value"]: each["count"] for each in found}
        for name, found in report["histograms"].items()
        if name in SCORES
    }
    return report.get("clips"), bins


def test_report_counts_each_clip_once():
    row = {**ROW, "clip_brightness": [3, 120, 255], "clip_sharpness": [1, 9, 11.5]}
    bins = {
        "clip_seconds": {"0.5-1": 1, "1-2": 1, "2-3": 1},
        "clip_motion": {"0-0.5": 1, "5-10": 2},
        "clip_brightness": {"0-10": 1, "100-125": 1, "245+": 1},
        "clip_sharpness": {"0-2": 1, "8-12": 2},
    }
    assert report_of([row]) == report_of(from_rows([row], "--draws", "2")) == (3, bins)
    text = run("report", "-", stdin=jsonl([row])).stdout.decode()
    assert text.split("\nmotion\n")[1].split()[:3] == ["0-0.5", "1", "33.3%"]


def test_report_has_shot_lengths_without_scores_and_nothing_new_without_clips():
    plain = {"path": "a.mp4", "frames": 100, "fps": 10, "clip_motion": 3}
    assert report_of([plain]) == (None, {})
    lengths = {"clip_seconds": {"2-3": 1, "3-5": 1, "5-10": 1}}
    assert report_of([{**plain, "clips": CLIPS}]) == (3, lengths)
