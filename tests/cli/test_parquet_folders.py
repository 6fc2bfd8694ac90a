"""A folder of Parquet parts as one table."""

import os
import pathlib

import pytest
from parquet_files import write_cells
from support import causes, jsonl, records, refusal, run, with_rejects


def write_part(name, rows):
    """The rows pass through as a catalog's."""
    os.makedirs(os.path.dirname(name), exist_ok=True)
    run("probe", "--catalog", "-", "-o", name, stdin=jsonl(rows))


ROWS = [{"path": "a.mp4", "frames": 100, "id": number} for number in range(6)]


@pytest.fixture
def table():
    """With all that Spark leaves beside the parts."""
    for number in (2, 0, 1):
        write_part(f"t.parquet/part-0000{number}.snappy.parquet", ROWS[2 * number :][:2])
    write_part("t.parquet/_temporary/0/part-00009.parquet", ROWS)
    pathlib.Path("t.parquet/_SUCCESS").touch()
    pathlib.Path("t.parquet/.part-00000.snappy.parquet.crc").write_bytes(b"crc")


@pytest.mark.parametrize("name", ["t.parquet", "t.parquet/"])
def test_it_is_a_list_and_a_catalog(table, name):
    assert records("probe", "--catalog", name) == ROWS
    assert [record["id"] for record in records("probe", "--from", name)] == list(range(6))


@pytest.mark.parametrize("name", ["t.parquet", "t.parquet/", "t"])
def test_it_may_lie_in_a_bucket(table, store, name):
    files = (path for path in pathlib.Path("t.parquet").rglob("*") if path.is_file())
    folder = name.rstrip("/")
    store.objects = {
        f"{folder}/{path.relative_to(path.parts[0])}": path.read_bytes() for path in files
    }
    assert records("probe", "--remote", "s3://lab/", "--catalog", f"s3://lab/{name}") == ROWS


def test_shards_are_a_manifest_and_an_old_catalog_without_a_merge():
    for folder, words in ("m", ["sample"]), ("c", ["probe", "--add", "version"]):
        os.mkdir(folder)
        for shard in range(4):
            run(
                *words,
                "a.mp4",
                "b.webm",
                "--shard",
                f"{shard}/4",
                "-o",
                f"{folder}/{{shard}}.parquet",
            )
    assert "2 inputs, 2 records" in run("verify", "m").err
    assert len(records("extract", "-d", "out", "m")) == 2
    assert records("report", "--json", "m")[0]["records"] == 2
    assert "2 reused" in run("probe", "a.mp4", "b.webm", "--reuse", "c").err


def test_key_value_folders_are_columns():
    write_part("t/year=2024/label=a%2Fb/0.parquet", ROWS[:1])
    write_part("t/year=2025/label=007/0.parquet", ROWS[1:2])
    write_part("t/year=__HIVE_DEFAULT_PARTITION__/label=7/0.parquet", ROWS[2:3])
    found = [(row["year"], row["label"]) for row in records("probe", "--catalog", "t")]
    assert found == [(2024, "a/b"), (2025, "007"), (None, "7")]
    assert len(records("probe", "--catalog", "t", "--where", "year>2024")) == 1
    write_part("t/0.parquet", ROWS)
    assert "different KEY=VALUE folders" in refusal("probe", "--catalog", "t")


def test_its_parts_may_hold_the_videos():
    for split in ("test", "train"):
        os.makedirs(f"t/split={split}")
        write_cells(f"t/split={split}/0.parquet", [[pathlib.Path("a.mp4").read_bytes()]])
    found = records("sample", "--from", "t")
    assert [(record["path"], record["split"]) for record in found] == [
        ("t/split=test/0.parquet/video/0", "test"),
        ("t/split=train/0.parquet/video/0", "train"),
    ]
    run("verify", "-", stdin=jsonl(found))


@pytest.mark.parametrize("number", [0, 1])
def test_a_damaged_part_costs_one_line(table, number):
    os.truncate(f"t.parquet/part-0000{number}.snappy.parquet", 100)
    found, rejects = with_rejects("probe", "--catalog", "t.parquet")
    assert (len(found), causes(rejects)) == (4, ["corrupt"])
    assert f"part-0000{number}" in rejects[0]["message"]


def test_a_part_may_have_its_columns_in_another_order():
    os.mkdir("t")
    for number, fields in enumerate(["path,frames,id", "id,path,frames"]):
        rows = jsonl(ROWS[3 * number :][:3])
        run("probe", "--catalog", "-", "--fields", fields, "-o", f"t/{number}.parquet", stdin=rows)
    assert records("probe", "--catalog", "t") == ROWS


def test_a_part_with_other_columns_is_not_misread(table):
    write_part("t.parquet/part-00001.snappy.parquet", [{"path": "a.mp4", "frames": 1, "x": 1}])
    found, (reject,) = with_rejects("probe", "--catalog", "t.parquet")
    assert (len(found), reject["line"]) == (4, 3)
    assert "its columns are not those of part-00000" in reject["message"]


def test_a_delta_table_and_a_folder_of_videos_are_refused(table):
    os.mkdir("t.parquet/_delta_log")
    assert "Delta table" in refusal("probe", "--from", "t.parquet")
    assert "videos go on the command line" in refusal("probe", "--from", ".")
