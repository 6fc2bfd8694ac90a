"""Parquet as a table, and as a holder of videos."""

import os
import pathlib
import shutil
import struct
import subprocess

import numpy as np
import pytest
from parquet_files import (
    BLOCK,
    BYTES,
    HADOOP_LZ4,
    LZO,
    PARQUET,
    SNAPPY,
    UNCOMPRESSED,
    VIDEOS,
    ZSTD,
    footer,
    snappy_literals,
    varint,
    write_cells,
    write_row,
)
from support import (
    SAMPLES,
    bytes_read,
    causes,
    decoded_pictures,
    extracted,
    faults,
    jsonl,
    load,
    parse,
    records,
    refusal,
    run,
    started,
    with_rejects,
)

FACTS = 11  # path and the others, which come before a row's own columns
FIRST, SECOND = VIDEOS / "first.mp4", VIDEOS / "second.webm"


def names(pattern):
    found = sorted(path.stem for path in VIDEOS.glob(f"{pattern}.parquet"))
    assert found
    return found


def take(name, to="t.parquet"):
    shutil.copyfile(PARQUET / f"{name}.parquet", to)
    return to


def own_columns(record):
    return dict(list(record.items())[FACTS:])


def facts(record):
    return list(record.items())[1:FACTS]


def cells(count, file="t.parquet", column="video"):
    return [f"{file}/{column}/{row}" for row in range(count)]


def paths(rows):
    return [row["path"] for row in rows]


@pytest.mark.parametrize("name", names("videos-*"))
def test_videos_give_the_records_of_plain_files(name):
    plain = records("probe", FIRST, SECOND, FIRST)
    rows = zip(plain, cells(3, column="video_bytes"), ["one", "twö", None], strict=True)
    expected = [{**record, "path": path, "caption": caption} for record, path, caption in rows]
    assert records("probe", take(name)) == expected
    backwards = [*reversed(paths(expected))]
    assert [*map(facts, records("probe", "-j", "1", *backwards))] == [*map(facts, plain)]


@pytest.mark.parametrize("name", names("types-*"))
def test_columns_pass_through_with_pyarrows_values(name):
    expected = load(PARQUET / f"{name}.jsonl")
    found = [
        {"path": row["path"], **own_columns(row)} for row in records("probe", "--from", take(name))
    ]
    assert jsonl(found) == jsonl(expected)


def test_a_cells_path_works_wherever_a_path_does():
    manifest = records("sample", "-n", "4", "--from", take("videos-pyarrow"))
    assert manifest == records("sample", "-n", "4", "t.parquet")
    listed = records("sample", "-n", "4", stdin="\n".join(paths(manifest)))
    assert [row["indices"] for row in listed] == [row["indices"] for row in manifest]
    run("verify", "--count", "decode", "-", stdin=jsonl(manifest))
    assert np.array_equal(extracted(manifest[1:2]), decoded_pictures(SECOND, manifest[1]))


def test_lances_config_draws_from_a_cell_as_from_a_catalog():
    """The samplers' own tests compare a catalog's rows with the reference."""
    job = ["sample", "--config", SAMPLES / "inputs/lance.yaml"]
    table = SAMPLES / "inputs/lance.parquet"
    catalog = records("probe", SAMPLES / "count.mp4", SAMPLES / "web.webm")
    rows = [
        {**row, "path": path}
        for row, path in zip(catalog, cells(2, table, "video_bytes"), strict=True)
    ]
    expected = records(*job, "--catalog", "-", stdin=jsonl(rows))
    assert [row["indices"] for row in records(*job, table)] == [row["indices"] for row in expected]


def test_cells_are_found_under_any_root():
    os.mkdir("data")
    take("videos-polars", "data/t.parquet")
    assert paths(records("probe", "--root", "data", "t.parquet")) == cells(3, column="video_bytes")
    assert len(records("probe", "--root", "data", "--from", "data/t.parquet")) == 3


def test_a_struct_gives_its_bytes_or_else_its_path():
    found, rejects = with_rejects("probe", take("hugging-face"))
    assert [(row["path"], row["frames"], own_columns(row)) for row in found] == [
        ("t.parquet/video/0", 20, {"label": 0}),
        ("b.webm", 90, {"label": 1}),
        ("t.parquet/video/2", 13, {"label": 2}),
        ("t.parquet/video/7", 20, {"label": 7}),
    ]
    assert paths(rejects) == cells(7)[3:]
    assert set(causes(rejects)) == {"not_video"}
    assert [reject["message"] for reject in rejects] == [
        *["the cell is null"] * 2,
        "an image, not a video",
        "the file is empty",
    ]


def test_a_rejected_row_is_tried_again_with_its_columns():
    os.rename("b.webm", "later")
    run("probe", take("hugging-face"), "--rejects", "bad", status=1)
    os.rename("later", "b.webm")
    assert [*map(own_columns, records("probe", "--from", "bad", status=1))] == [{"label": 1}]


def test_the_video_column_is_the_one_that_holds_video():
    done = run("probe", "--from", take("covered"), status=1)
    assert paths(parse(done.stdout)) == ["t.parquet/videos/left/1"]
    assert done.err.count("left out of the records: cover\n") == 1

    listed = "--video-column: input_video_bytes, output_video_bytes\n"
    assert listed in refusal("probe", "--from", take("editing"))
    assert listed in run("probe", "t.parquet", status=1).err
    assert records("probe", "t.parquet", "--video-column", "output_video_bytes")[0]["frames"] == 13
    assert "there are: input_" in refusal("probe", "--from", "t.parquet", "--video-column", "x")


def test_a_table_of_paths_is_no_holder_of_videos():
    assert paths(records("probe", "--from", take("named"))) == ["a.mp4", "b.webm"]
    assert "goes to --from" in run("probe", take("paged"), status=1).err
    assert "no column is called path" in refusal("verify", take("videos-pyarrow"))


def test_folders_give_parquet_files_only_with_ext():
    os.mkdir("set.parquet")
    for name in "ab":
        take("videos-duckdb", f"set.parquet/{name}.parquet")
    assert "--ext" in refusal("probe", "set.parquet")
    job = ["probe", "set.parquet", "--ext", "parquet"]
    assert len(records(*job)) == 6
    second = records(*job, "--shard", "1/2", "--shard-by", "container")
    assert paths(second) == cells(3, "set.parquet/b.parquet", "video_bytes")


@pytest.mark.parametrize("inputs", [["a.mp4", "t.parquet"], ["--from", "list"]])
def test_a_csv_header_has_the_columns_of_parquet_files(inputs):
    pathlib.Path("list").write_text(take("videos-pyarrow"))
    lines = run("probe", *inputs, "--format", "csv").stdout.decode().splitlines()
    assert (lines[0].split(",")[-1], lines[-2].split(",")[-1]) == ("caption", "twö")
    assert "caption" in refusal("probe", *inputs, "--fields", "path,captoin")


def test_columns_that_a_header_lacks_are_never_dropped_in_silence():
    take("videos-pyarrow")
    done = run("probe", "--format", "csv", stdin="a.mp4\nt.parquet\n", status=1)
    assert done.err.count("the header has no column 'caption'") == 3
    other = take("hugging-face", "u.parquet")
    assert (
        b'"{""label"":7}"' in run("probe", "--format", "csv", "t.parquet", other, status=1).stdout
    )


def padded_video(size):
    return pathlib.Path("a.mp4").read_bytes() + struct.pack(">I4s", size, b"free") + bytes(size - 8)


@pytest.mark.parametrize("codec, pack", [(UNCOMPRESSED, bytes), (SNAPPY, snappy_literals)])
def test_a_video_is_read_in_place(codec, pack):
    write_cells("t.parquet", [[padded_video(2 << 20)] * 8], codec, pack)
    assert bytes_read("probe", "-j", "1", "t.parquet") < 2 << 20
    assert [row["frames"] for row in records("probe", "t.parquet")] == [100] * 8


def with_a_copy_across_blocks(data):
    assert data[BLOCK - 4 : BLOCK] == data[BLOCK : BLOCK + 4]
    head, tail = (snappy_literals(part)[3:] for part in (data[:BLOCK], data[BLOCK + 4 :]))
    return varint(len(data)) + head + b"\x01\x04" + tail


def as_lz4_frame(data):
    extra = len(data) - 15
    block = b"\xf0" + b"\xff" * (extra // 255) + bytes([extra % 255]) + data
    return struct.pack(">II", len(data), len(block)) + block


@pytest.mark.parametrize(
    "codec, pack",
    [
        (SNAPPY, lambda data: snappy_literals(data, 50000)),
        (SNAPPY, with_a_copy_across_blocks),
        (HADOOP_LZ4, as_lz4_frame),
        (HADOOP_LZ4, lambda data: as_lz4_frame(data)[8:]),
    ],
)
def test_other_writers_framing_gives_the_same_pictures(codec, pack):
    write_cells("t.parquet", [[padded_video(100000)] * 2], codec, pack)
    manifest = records("sample", "-n", "3", "t.parquet")
    assert np.array_equal(extracted(manifest[1:]), decoded_pictures("a.mp4", manifest[1]))


@pytest.mark.parametrize(
    "column, value", [("note", b"\x07\0\0\0note 12"), ("tags", b"\x06\0\0\0tag 12")]
)
def test_a_damaged_page_costs_its_rows(column, value):
    data = pathlib.Path(take("paged")).read_bytes()
    assert data.count(value) == 1
    pathlib.Path("t.parquet").write_bytes(data.replace(value, value.upper()))
    done = run("probe", "--from", "t.parquet", status=1)
    # Only the next page can tell that a list has ended, so the row before the page is lost too.
    first = 10 if column == "note" else 9
    kept = [(row["note"], row["tags"]) for row in parse(done.stdout)]
    rows = [row for row in range(40) if not first <= row < 15]
    assert kept == [(f"note {row:02}", [f"tag {row:02}"]) for row in rows]
    assert done.err.splitlines()[:-1] == [
        f"framepick: t.parquet: row {first}: corrupt: rows {first} to 14 are lost: "
        f"column '{column}': a page does not match its checksum"
    ]


@pytest.mark.parametrize(
    "codec, header, cause, words, lines",
    [
        (
            LZO,
            {},
            "unsupported",
            "rows 0 to 3 are lost: column 'video': it is compressed with LZO",
            1,
        ),
        (99, {}, "unsupported", "unknown codec, number 99", 1),
        (ZSTD, {}, "corrupt", "a page is damaged", 4),
        (ZSTD, {2: 2**31 - 1}, "unsupported", "limit of 1024 MiB", 4),
        (UNCOMPRESSED, {5: {1: 2, 2: 10}}, "unsupported", "encoding ALP", 4),
        (UNCOMPRESSED, {3: 2**30}, "corrupt", "header is damaged", 4),
    ],
)
def test_pages_that_cannot_be_read_say_why(codec, header, cause, words, lines):
    write_cells("t.parquet", [[FIRST.read_bytes()] * 2] * 2, codec, header=header)
    found, rejects = with_rejects("probe", "t.parquet", "a.mp4")
    assert (paths(found), causes(rejects)) == (["a.mp4"], [cause] * lines)
    assert words in rejects[0]["message"]


DEEP = [{4: b"group", 3: 1, 5: 1}] * 200 + [{1: 1, 4: b"leaf"}]


@pytest.mark.parametrize(
    "data, words",
    [
        ((PARQUET / "paged.parquet").read_bytes()[:-9], "truncated"),
        ((PARQUET / "encrypted-footer.parquet").read_bytes(), "is encrypted"),
        ((PARQUET / "encrypted-column.parquet").read_bytes(), "is encrypted"),
        (b"PAR1\0\0\0\0\xff\xff\0\0PAR1", "footer is damaged"),
        (b"PAR1" + b"\x1c" * 9999 + struct.pack("<I", 9999) + b"PAR1", "footer is damaged"),
        (b"PAR1" + footer({2: DEEP}), "limit of 100 levels"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\0" * 100, "not a Parquet file"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_one_line(data, words):
    pathlib.Path("t.parquet").write_bytes(data)
    assert words in refusal("probe", "--from", "t.parquet")
    found, rejects = with_rejects("probe", "t.parquet", "t.parquet/video/0", "a.mp4")
    assert paths(found) == ["a.mp4"]
    assert [words in reject["message"] for reject in rejects] == [True, True]


def test_paths_of_no_cell():
    wrong = ["video_bytes/3", "video_bytes/-1", "video_bytes", "other/0", "caption/0"]
    _, rejects = with_rejects("probe", *(f"{take('videos-pyarrow')}/{name}" for name in wrong))
    assert causes(rejects) == ["not_found"] * 4 + ["not_video"]


@pytest.mark.parametrize("fault, cause", [("hang", "timeout"), ("crash", "crashed")])
def test_a_file_is_read_under_the_timeout(fault, cause):
    job = ["probe", take("videos-pyarrow"), "a.mp4", "--timeout", "0.3", "--format", "csv"]
    done = run(*job, status=1, env=faults(**{fault: "t.parquet"}))
    assert f"t.parquet: {cause}: " in done.err
    assert done.stdout.splitlines()[1].startswith(b"a.mp4,")
    job[1:3] = ["--from", "t.parquet"]
    assert "t.parquet: " in refusal(*job, env=faults(**{fault: "t.parquet"}))


def test_a_table_that_changes_while_it_is_read_stops_the_run():
    rows = [{"path": f"{row:0500}", "frames": 1} for row in range(20000)]
    run("probe", "--catalog", "-", "-o", "t.parquet", stdin=jsonl(rows))
    with started("sample", "--catalog", "t.parquet", "--draws", "9", stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        os.truncate("t.parquet", 100)
        assert b"changed while it was read" in job.communicate()[1]
        assert job.returncode == 2


def test_text_that_is_called_parquet_is_still_text():
    pathlib.Path("t.parquet").write_text("path,x\na.mp4,1\n")
    assert records("probe", "--from", "t.parquet")[0]["x"] == "1"


@pytest.mark.parametrize("words", [[], ["--from"], ["--video-column", "takes"]])
def test_a_list_of_videos_in_a_cell_is_refused_by_its_columns_name(words):
    write_row("t.parquet", {"takes": (BYTES, pathlib.Path("a.mp4").read_bytes(), True)})
    done = run("probe", *words, "t.parquet", status=None)
    assert done.returncode
    assert "the column 'takes' holds a list of files" in done.err
