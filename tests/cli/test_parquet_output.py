"""Manifests and catalogs in Parquet."""

import json
import os
import pathlib
import random
import resource
import shutil
import signal
import subprocess

import pytest
from parquet_files import PARQUET
from support import (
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
)

READERS = os.environ.get("FRAMEPICK_PARQUET_PYTHON")
READ_WITH_ALL = """
import duckdb, json, polars, pyarrow.parquet, sys
table = pyarrow.parquet.read_table(sys.argv[1], page_checksum_verification=True)
rows = table.to_pylist()
assert rows == polars.read_parquet(sys.argv[1]).to_dicts()
assert rows == duckdb.read_parquet(sys.argv[1]).to_arrow_table().to_pylist()
print(json.dumps([rows, {field.name: str(field.type) for field in table.schema}]))
"""
SAMPLER = ["-s", "multi-clip", "--clips", "0:40,50:90", "--timestamps"]


def read_back(name):
    """Through a catalog's pass-through, whose paths need not exist."""
    return records("probe", "--catalog", name)


def read_by_peers(name):
    if not READERS:
        pytest.skip("FRAMEPICK_PARQUET_PYTHON names no Python with pyarrow, DuckDB and Polars")
    return json.loads(subprocess.check_output([READERS, "-c", READ_WITH_ALL, name]))


def random_value(draw, shape):
    """`shape` seeds its type, so that a column's values agree."""
    kind = random.Random(shape).choice("bifsfilo" if len(shape) < 5 else "bifs")
    if draw.random() < 0.15:
        return None
    if kind == "l":
        return [random_value(draw, f"{shape}l") for _ in range(draw.randrange(4))]
    if kind == "o":
        return {key: random_value(draw, shape + key) for key in "xyz"}
    numbers = {
        "b": draw.random() < 0.5,
        "i": draw.randint(-(2**63), 2**63 - 1) >> draw.choice([0, 60]),
    }
    return {**numbers, "f": draw.gauss(0, 1e3), "s": draw.choice(["", "é\n", str(draw.random())])}[
        kind
    ]


def random_rows(count):
    draw = random.Random(13)
    columns = [f"c{number}" for number in range(30)]
    return [
        {"path": f"{row}.mp4", "frames": 9, **{name: random_value(draw, name) for name in columns}}
        for row in range(count)
    ]


@pytest.mark.parametrize("read", [read_back, lambda name: read_by_peers(name)[0]])
def test_values_of_every_shape_come_back(read):
    rows = random_rows(400)
    run("probe", "--catalog", "-", "-o", "out.parquet", stdin=jsonl(rows))
    assert jsonl(read("out.parquet")) == jsonl(rows)


@pytest.mark.parametrize("read", [read_back, lambda name: read_by_peers(name)[0]])
def test_several_row_groups_and_more_values_than_a_dictionary_takes(read):
    rows = [
        {"path": f"{row:0500}", "frames": row + 1, "ids": [*range(row * 9, row * 9 + 9)]}
        for row in range(18000)
    ]
    run("probe", "--catalog", "-", "-o", "out.parquet", stdin=jsonl(rows))
    assert read("out.parquet") == rows


def test_peers_read_a_manifest_with_real_types():
    run("sample", "a.mp4", "b.webm", *SAMPLER, "-o", "out.parquet")
    rows, types = read_by_peers("out.parquet")
    assert rows == records("sample", "a.mp4", "b.webm", *SAMPLER)
    assert [
        types[name] for name in ("path", "frames", "fps", "indices", "clips", "timestamps")
    ] == [
        *("string", "int64", "double", "list<element: int64>"),
        *("list<element: list<element: int64>>", "list<element: double>"),
    ]
    run("sample", "a.mp4", *SAMPLER, "--where", "frames<0", "-o", "empty.parquet")
    assert read_by_peers("empty.parquet") == [[], types]


def test_values_that_no_one_type_holds_lose_nothing():
    columns = {
        "mixed": [1, "1", [1]],
        "digits": [2**53 + 1, 0.5, None],
        "signs": [2**63, -1, 0],
        "endless": [10**30, 1, 2],
        "empty": [{}, {}, None],
        "keys": [{f"{row}-{key}": 1 for key in range(100)} for row in range(3)],
        "stray": ["\udcff", "a", "b"],
        "deep": [json.loads("[" * 99 + "]" * 99), [], None],
    }
    rows = [
        {"path": "a", "frames": 1, **{name: values[row] for name, values in columns.items()}}
        for row in range(3)
    ]
    run("probe", "--catalog", "-", "-o", "out.parquet", stdin=jsonl(rows))
    assert jsonl(read_back("out.parquet")) == jsonl(rows)


def test_a_column_that_only_later_rows_have():
    rows = [{"path": "a", "frames": 1, "x": 1}, {"path": "b", "frames": 2, "y": 0.5, "fps": 2.0}]
    run("probe", "--catalog", "-", "-o", "out.parquet", stdin=jsonl(rows))
    assert read_back("out.parquet") == [{**rows[0], "y": None}, {**rows[1], "x": None}]


def test_every_command_reads_a_manifest_as_it_reads_json_lines():
    for name in ("m.parquet", "m.jsonl"):
        run("sample", "a.mp4", "b.webm", "-n", "2", "--draws", "2", "--clips", "1:9", "-o", name)
    for job in (
        ["report", "--json"],
        ["verify"],
        ["extract", "-d", "out"],
        ["sample", "--catalog"],
    ):
        assert run(*job, "m.parquet").stdout == run(*job, "m.jsonl").stdout


def test_extract_writes_parquet_by_the_extension():
    run("sample", "a.mp4", "-n", "2", "-o", "m.jsonl")
    run("extract", "-d", "out", "m.jsonl", "-o", "files.parquet")
    assert pathlib.Path("files.parquet").read_bytes().startswith(b"PAR1")
    assert records("extract", "-d", "out", "files.parquet") == records(
        "extract", "-d", "out", "m.jsonl"
    )


def test_standard_output_gets_the_same_bytes():
    run("sample", "a.mp4", "--fields", "indices,path", "-o", "out.parquet")
    piped = run("sample", "a.mp4", "--fields", "indices,path", "--format", "parquet").stdout
    assert piped == pathlib.Path("out.parquet").read_bytes()
    assert list(records("extract", "-d", "out", "out.parquet")[0]) == ["indices", "path", "files"]
    assert "not from a pipe" in refusal("report", "-", stdin=piped)


def test_only_our_own_parquet_is_written_over():
    for video in ("a.mp4", "b.webm"):
        run("probe", video, "-o", "out.parquet")
    assert read_back("out.parquet")[0]["path"] == "b.webm"
    shutil.copyfile(PARQUET / "videos-pyarrow.parquet", "train.parquet")
    before = snapshot()
    assert "not written over" in refusal("probe", "-o", "train.parquet", "a.mp4")
    assert snapshot() == before


JOB = ["sample", "--from", "list.parquet", "--resume", "-o", "out.parquet"]


@pytest.fixture
def clean(_scratch):
    rows = [{"path": ["a.mp4", "b.webm"][row % 2], "frames": 1, "row": row} for row in range(300)]
    run("probe", "--catalog", "-", "-o", "list.parquet", stdin=jsonl(rows))
    run(*JOB[:-1], "clean.parquet")
    return pathlib.Path("clean.parquet").read_bytes()


def test_a_killed_run_resumes_to_the_same_bytes(clean):
    for _ in range(2):
        done = state_of("out.parquet").get("done", 0)
        with started(*JOB, "-j", "1", env=faults(delay_us=10000)) as process:
            wait_for(lambda done=done: state_of("out.parquet").get("done", 0) > done)
            assert state_of("out.parquet")["total"] == 300
            process.send_signal(signal.SIGKILL)
    assert run("status", "out.parquet", status=4)
    run(*JOB)
    assert pathlib.Path("out.parquet").read_bytes() == clean
    before = snapshot()
    run(*JOB)
    run("status", "out.parquet")
    assert snapshot() == before
    assert not os.path.exists("out.parquet.part")


def stop_in_the_conversion():
    os.mkdir("out.parquet.part.tmp")
    assert "--resume goes on" in refusal(*JOB)
    os.rmdir("out.parquet.part.tmp")


@pytest.mark.parametrize("left", ["out.parquet.part.tmp", "out.parquet"])
def test_a_run_that_stops_in_the_conversion_loses_nothing(clean, left):
    stop_in_the_conversion()
    pathlib.Path(left).write_bytes(clean)
    os.remove("a.mp4")
    run(*JOB)
    assert pathlib.Path("out.parquet").read_bytes() == clean


def test_a_full_disk_in_the_conversion_is_resumable(clean):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(clean) - 1, len(clean) - 1))

    stop_in_the_conversion()
    assert "cannot write out.parquet" in refusal(*JOB, preexec_fn=limit)
    run(*JOB)
    assert pathlib.Path("out.parquet").read_bytes() == clean


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_shards_merge_into_either_format(form):
    rows = [{"path": f"{row}.mp4", "frames": 50, "mixed": row or "0"} for row in range(9)]
    pathlib.Path("catalog").write_text(jsonl(rows))
    expected, parts = [], f"part-{{shard}}.{form}"
    for shard in range(8):
        job = ["sample", "--catalog", "catalog", "--shard", f"{shard}/8"]
        run(*job, "-o", parts)
        expected += records(*job)
    run("merge", "-o", "all.jsonl", parts)
    assert load("all.jsonl") == expected
    run("merge", "-o", "all.parquet", parts)
    assert records("sample", "--catalog", "all.parquet") == expected
    run("merge", "-o", "all", "--format", "parquet", parts)
    assert pathlib.Path("all").read_bytes() == pathlib.Path("all.parquet").read_bytes()
    with open(f"part-00003.{form}", "ab") as part:
        part.write(b"\n")
    assert "changed since" in refusal("merge", "-o", "all.parquet", parts)


def test_csv_shards_do_not_become_parquet():
    run("probe", "a.mp4", "--shard", "0/1", "-o", "part.csv")
    assert "csv shards cannot become parquet" in refusal("merge", "-o", "all.parquet", "part.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12345678901234567890.12", None),
        ("1234567890123456.25", None),
        ("0.1234567890123456789", None),
        ("1e-400", None),
        ("29.97002997002997", None),
        ("2.50000000000000000000", "2.5"),
        ("0.10000000000000001", "0.1"),
    ],
)
def test_a_decimal_is_a_double_only_where_that_loses_nothing(text, expected):
    run("probe", "--catalog", "-", "-o", "t.parquet", stdin=f'{{"path":"a","frames":1,"x":{text}}}')
    written = run("probe", "--catalog", "t.parquet", "--fields", "x").stdout.decode()
    assert written == f'{{"x":{expected or text}}}\n'
