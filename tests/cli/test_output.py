"""Output formats, and what -o may touch."""

import csv
import io
import json
import os
import pathlib

import pandas as pd
import pytest
from support import jsonl, records, refusal, run


def table(*args, **options):
    text = run(*args, "--format", "csv", **options).stdout.decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_record_is_spelled_as_documented():
    assert run("sample", "-n", "3", "a.mp4").stdout == (
        b'{"path":"a.mp4","frames":100,"fps":25.0,"width":192,"height":108,"rotation":0,'
        b'"duration":4.0,"codec":"h264","stream":0,"counted_by":"index","warnings":"",'
        b'"sampler":"fixed","start_frame":0,"end_frame":100,"total_frames":100,"indices":[0,50,99]}\n'
    )
    assert run("sample", "-n", "3", "--format", "text", "a.mp4").stdout == b"a.mp4\t0,50,99\n"


@pytest.mark.parametrize(("name", "separator"), [("m.csv", ","), ("m.tsv", "\t")])
def test_pandas_reads_back_what_json_holds(name, separator):
    rows = jsonl({"path": path, "text": 'a\t"b",\nc', "id": "007"} for path in ("a.mp4", "b.webm"))
    pathlib.Path("rows").write_text(rows)
    run("sample", "--from", "rows", "-o", name)
    frame = pd.read_csv(
        name,
        sep=separator,
        converters={"indices": json.loads},
        dtype={"id": str},
        keep_default_na=False,
    )
    assert frame.to_dict("records") == records("sample", "--from", "rows")


def test_later_keys_go_into_extra_and_come_back():
    pathlib.Path("rows").write_text(
        jsonl([{"path": "a.mp4"}, {"path": "a.mp4", "clips": [[1, 9]]}])
    )
    assert [row["extra"] for row in table("probe", "--from", "rows")] == ["", '{"clips":[[1,9]]}']
    run("probe", "--from", "rows", "-o", "c.csv")
    assert run("sample", "--catalog", "c.csv").stdout == run("sample", "--from", "rows").stdout


def test_fields_choose_and_order_the_columns():
    assert (
        run("probe", "--fields", "frames,path", "a.mp4").stdout
        == b'{"frames":100,"path":"a.mp4"}\n'
    )
    assert "there are: path, frames" in refusal("probe", "--fields", "frame", "a.mp4")


def test_no_cell_runs_as_a_formula():
    row = {"path": "=a.mp4", "frames": 3, "a": "=1+1", "b": "@x y", "c": "-aB3_x", "d": "-1.5e+3"}
    flags = ["probe", "--catalog", "-", "--fields", "path,a,b,c,d"]
    guarded = list(table(*flags, stdin=jsonl([row]))[0].values())
    assert guarded == ["./=a.mp4", "'=1+1", "'@x y", "-aB3_x", "-1.5e+3"]
    assert table(*flags, "--raw-cells", stdin=jsonl([row]))[0]["a"] == "=1+1"


def test_a_finished_run_leaves_only_its_outputs():
    run("probe", "a.mp4", "-o", "c.jsonl", "--rejects", "r.jsonl")
    refusal("probe", "--from", "none.txt", "-o", "d.jsonl")
    assert sorted(os.listdir()) == ["a.mp4", "b.webm", "c.jsonl", "r.jsonl"]
    assert run("probe", "a.mp4", "-o", "/dev/stdout").stdout == pathlib.Path("c.jsonl").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "--from list -o list",
        "--from list --rejects ./list",
        "a.mp4 -o a.mp4",
        ". -o a.mp4",
        "--from list -o a.mp4",
        "a.mp4 -o x --rejects ./x",
    ],
)
def test_an_input_is_never_overwritten(flags):
    pathlib.Path("list").write_text("a.mp4\n")
    before = {path: path.read_bytes() for path in pathlib.Path().iterdir()}
    assert "both" in refusal("probe", *flags.split())
    assert {path: path.read_bytes() for path in pathlib.Path().iterdir()} == before


def test_a_full_disk_is_named():
    assert "No space left" in refusal("probe", "a.mp4", "-o", "/dev/full")
