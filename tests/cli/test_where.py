"""--where"""

import json
import operator
import pathlib
import random
import struct

import pytest
from parquet_files import BYTES, DOUBLE, FLOAT, INT64, write_row
from support import SAMPLES, causes, jsonl, logged_reads, parse, records, refusal, run, with_rejects

OPERATORS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def where(*conditions):
    return [word for condition in conditions for word in ("--where", condition)]


def kept(values, *conditions, form=jsonl):
    rows = [{"path": str(place), "frames": 1, "x": value} for place, value in enumerate(values)]
    found = records("probe", "--catalog", "-", *where(*conditions), stdin=form(rows))
    return [values[int(row["path"])] for row in found]


def as_csv(rows):
    return "path;frames;x\n" + "".join(f"{row['path']};1;{row['x']}\n" for row in rows)


@pytest.mark.parametrize("word", OPERATORS)
def test_operators_agree_with_python(word):
    draw, compare = random.Random(7), getattr(operator, OPERATORS[word])
    numbers = [draw.choice([draw.randint(-12, 12), draw.randint(0, 24) / 2]) for _ in range(99)]
    texts = ["2024-01-09", "2024-01-10", "2024-1", "é", "2024-01-10T00"]
    for values, limit in ((numbers, 9), (texts, "2024-01-10")):
        expected = [value for value in values if compare(value, limit)]
        assert 0 < len(expected) < len(values)
        assert kept(values, f"x {word} {limit}") == expected
        assert kept(values, f"X{word}{limit}", form=as_csv) == expected


@pytest.mark.parametrize(
    "values, condition, expected",
    [
        ([1, None, 3], "x>0", [1, 3]),
        ([1, None, 3], "x!=3", [1]),
        (["a", None, ""], "x=null", [None, ""]),
        (["a", None, "null"], "x='null'", ["null"]),
        (["007", "7", "7,0", "seven"], "x=7", ["007", "7", "7,0"]),
        (["007", "7"], 'x="7"', ["7"]),
        (
            [7300000000000000001, 7300000000000000002],
            "x=7300000000000000001",
            [7300000000000000001],
        ),
        ([-(2**53), -(2**53) - 1], f"x={-(2**53) - 1}", [-(2**53) - 1]),
        ([-(2**53), -(2**53) - 1, 2**53 + 1], f"x>{-(2**53) - 1}.0", [-(2**53), 2**53 + 1]),
        (["+09007199254740993", "9007199254740992"], f"x>{2**53}", ["+09007199254740993"]),
        (["0.10000000000000000001", 0.1], "x>0.1", ["0.10000000000000000001"]),
        (["0.100000000000000000"], "x<0.100000000000000001", ["0.100000000000000000"]),
        (["a", None, "", "NA"], "x!=a", ["", "NA"]),
        (["a", None, "none"], "x>=a", ["a", "none"]),
        (["a", None, "none"], "x!=null", ["a", "none"]),
        ([True, False, "True"], "x=true", [True, "True"]),
        (["a b", "a=b"], "x = a b", ["a b"]),
        ([30000 / 1001, 29.97], "x==30000/1001", [30000 / 1001]),
    ],
)
def test_values(values, condition, expected):
    assert kept(values, condition) == expected


@pytest.mark.parametrize(
    "condition, expected",
    [
        ("x=null", ["", "NA"]),
        ("x>=2020", ["2021"]),
        ("x>=2020-01", ["2021"]),
        ("x<a", ["2021"]),
        ("x!=1", ["2021"]),
        ("x!=a", ["2021", "NA"]),
        ("x=NA", ["NA"]),
    ],
)
def test_a_missing_cell_of_a_csv_is_neither_less_nor_greater(condition, expected):
    assert kept(["2021", "", "NA"], condition, form=as_csv) == expected


@pytest.mark.parametrize("holds_video", [False, True])
def test_a_float32_column_is_compared_in_its_own_precision(holds_video):
    single = struct.pack("<f", 4.7)
    video = {"video": (BYTES, pathlib.Path("a.mp4").read_bytes())}
    columns = video if holds_video else {"path": (BYTES, b"a.mp4"), "fps": (FLOAT, single)}
    columns |= {"frames": (INT64, struct.pack("<q", 100)), "single": (FLOAT, single)}
    columns |= {"double": (DOUBLE, struct.pack("<d", *struct.unpack("<f", single)))}
    write_row("t.parquet", columns)
    job = ["probe", *([] if holds_video else ["--catalog"]), "t.parquet"]
    met = ["single=4.7", "single>=4.7", "single<=4.7", "double<4.7"]
    assert records(*job, *where(*met), *where(*[] if holds_video else ["fps=4.7"]))
    for condition in ("single<4.7", "single!=4.7", "double=4.7"):
        assert not records(*job, *where(condition))


def test_what_is_dropped_is_counted_and_no_failure():
    job = ["sample", "a.mp4", "b.webm", "-s", "adaptive", "--lengths", "95"]
    done = run(
        *job, *where("fps<30", "codec!=mpeg4"), "--shard", "0/1", "-o", "out", "--rejects", "bad"
    )
    assert done.err.count("\n") == 3 and "fps<30 dropped 1 row" in done.err
    assert "2 inputs, 1 record, 1 filtered, 0 too short, 0 failed" in done.err
    assert json.loads(pathlib.Path("bad").read_text()) == {
        "path": "b.webm",
        "cause": "filtered",
        "message": "it does not meet fps<30",
    }
    assert json.loads(run("status", "--json", "out").stdout)["rejects"] == {"filtered": 1}
    assert "--where was" in refusal(
        *job, *where("fps<31"), "--shard", "0/1", "-o", "out", "--rejects", "bad", "--resume"
    )


def test_a_condition_on_the_row_opens_no_video():
    table = "path,split,fps\na.mp4,train,1\nb.webm,test,1\ngone.mp4,test,1\n,test,1\n"
    for condition in (["split=train"], ["input_fps=1", "path=a.mp4"]):
        table = table if len(condition) == 1 else table[: table.rindex(",test")]
        assert {name for _, name in logged_reads("probe", *where(*condition), stdin=table)} == {
            "a.mp4"
        }


def test_videos_and_their_catalog_agree():
    catalog = run("probe", SAMPLES).stdout
    job = ["sample", *where("duration<=4.004", "duration>3", "warnings=", "width>160")]
    found = records(*job, SAMPLES)
    assert f"{SAMPLES}/ntsc.mov" in [row["path"] for row in found]
    assert len(found) < catalog.count(b"\n")
    assert records(*job, "--catalog", "-", stdin=catalog) == found


def test_a_samplers_fields_drop_single_records():
    job = ["sample", "a.mp4", "b.webm", "-s", "windows", "-n", "10", "--hop", "10"]
    found, rejects = with_rejects(*job, *where("start_frame>=90"), status=0)
    assert found == [row for row in records(*job) if row["start_frame"] >= 90] != []
    assert causes(rejects) == ["filtered"]


def test_parquet_files_columns_and_added_fields():
    table = SAMPLES / "inputs/hugging-face.parquet"
    assert [row["frames"] for row in records("probe", table, *where("label=1"))] == [90]
    assert len(records("probe", table, "--add", "bytes", *where("bytes>16000"))) == 1
    assert "label" in refusal("probe", table, *where("lable=1"))


def test_a_field_that_nothing_has_is_an_error():
    rows = jsonl([{"path": "a.mp4"}, {"path": "b.webm", "late": 1}])
    pathlib.Path("rows").write_text(rows)
    for inputs in (["a.mp4"], ["--from", "rows"], ["--from", "-"]):
        assert 'has "lat"; there are: path, frames' in refusal(
            "probe", *inputs, *where("lat=1"), stdin=rows
        )
    for name in ("rows", "-"):
        assert len(records("probe", "--from", name, *where("late=1"), stdin=rows)) == 1
    assert '"stride"' in refusal("probe", "a.mp4", *where("stride=1"))


@pytest.mark.parametrize(
    "condition, words",
    [
        ("fps", "FIELD OP VALUE"),
        ("=3", "FIELD OP VALUE"),
        ("fps=>3", "FIELD OP VALUE"),
        ("fps>", "no value"),
        ("codec=h264 and fps>3", "repeat --where"),
        ("fps>fast", "only one of them is a number"),
        ("indices=0", "use jq"),
    ],
)
def test_conditions_that_make_no_sense(condition, words):
    assert words in refusal("sample", "a.mp4", *where(condition))


def test_what_is_no_plain_number_is_not_ordered_against_one_in_silence():
    table = "path;score\na.mp4;high\na.mp4;1,200\na.mp4;7,200\n"
    found, rejects = with_rejects("probe", *where("score>5"), stdin=table)
    assert ([row["score"] for row in found], causes(rejects)) == (["7,200"], ["bad_row"] * 2)


def kept_by(condition, rows):
    done = run("probe", "-q", "--catalog", "-", "--where", condition, stdin=jsonl(rows))
    return [record["frames"] for record in parse(done.stdout)], done.err


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("text~cat", [1]),
        ("text !~ cat", [2, 3, 4]),
        ("text~a=b", [2]),
        ("text~'a cat'", [1]),
        ("text~12", [3]),
        ("text=~old", [4]),
        ("x~y>1", [2]),
    ],
)
def test_a_tilde_looks_for_text(condition, kept):
    texts = ["a cat", "Cat/a=b", 3125, "~old", None]
    rows = [{"path": "a.mp4", "frames": n, "text": text} for n, text in enumerate(texts, 1)]
    rows[1]["x~y"] = 2
    assert kept_by(condition, rows) == (kept, "")


def test_a_note_says_where_inequality_keeps_a_warning():
    warnings = ["", "hdr", "mirrored", "mirrored,hdr"]
    rows = [{"path": "a.mp4", "frames": n, "warnings": text} for n, text in enumerate(warnings, 1)]
    assert kept_by("warnings!~hdr", rows) == kept_by("warnings!=hdr", rows[:3]) == ([1, 3], "")
    kept, said = kept_by("warnings!=hdr", rows)
    assert kept == [1, 3, 4] and "kept 1 row" in said and "warnings!~hdr" in said


def test_warnings_that_another_tool_made_null_contain_nothing():
    rows = [{"path": "a.mp4", "frames": 1}, {"path": "a.mp4", "frames": 2, "warnings": "hdr"}]
    rows = [{**row, "counted_by": "index"} for row in rows]
    run("probe", "--catalog", "-", "-o", "nulls.parquet", stdin=jsonl(rows))
    (kept,) = records("probe", "--catalog", "nulls.parquet", "--where", "warnings!~hdr")
    assert kept["frames"] == 1


@pytest.mark.parametrize("value", ["HDR", "hdr|mirrored", "=hdr"])
def test_a_warning_that_cannot_be_is_refused(value):
    assert "no warning's name has" in refusal("probe", "a.mp4", "--where", f"warnings!~{value}")


def test_a_field_that_add_gives_is_named():
    assert "--add aspect gives it" in refusal("probe", "a.mp4", "--where", "aspect>1")
