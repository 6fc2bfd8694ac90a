"""The optional fields of --add."""

import pathlib
import subprocess

import pytest
from support import CLIPS, SAMPLES, decoded_frames, ffmpeg, parse, records, refusal, run


def test_they_come_last_and_in_the_order_given():
    rows = "path,caption\na.mp4,a count\n"
    (plain,) = records("sample", stdin=rows)
    (added,) = records(
        "sample", "--add", "start_time, bytes", "--add", "slow_reason,bytes", stdin=rows
    )
    more = {"start_time": 0, "bytes": pathlib.Path("a.mp4").stat().st_size, "slow_reason": ""}
    assert list(added.items()) == [*plain.items(), *more.items()]


def test_their_names_are_reserved_only_where_they_are_added():
    rows = "path,bytes,start_time\na.mp4,mine,noon\n"
    assert records("probe", stdin=rows)[0]["bytes"] == "mine"
    (record,) = records("probe", "--add", "bytes", stdin=rows)
    assert list(record)[-3:] == ["input_bytes", "start_time", "bytes"]
    assert (record["input_bytes"], record["start_time"]) == ("mine", "noon")


def test_every_format_has_them():
    size = pathlib.Path("a.mp4").stat().st_size
    flags = ["probe", "a.mp4", "--add", "bytes", "--format"]
    assert run(*flags, "text").stdout.decode() == f"a.mp4\t100\t{size}\n"
    assert (
        run(*flags, "csv", "--fields", "bytes,path").stdout.decode()
        == f"bytes,path\n{size},a.mp4\n"
    )
    assert [line.split(b"\t")[-1] for line in run(*flags, "tsv").stdout.splitlines()] == [
        b"bytes",
        b"%d" % size,
    ]


def test_a_members_bytes_are_its_own():
    tar = SAMPLES / "inputs/shard.tar"
    member = subprocess.check_output(["tar", "-xOf", tar, "000000000.mp4"])
    assert records("probe", "--add", "bytes", tar)[0]["bytes"] == len(member)


@pytest.mark.parametrize("name", ["delayed-start.mp4", "no-editlist.mp4", "plain.ts"])
def test_start_time_is_the_first_frames(name):
    (record,) = records("probe", "--add", "start_time", CLIPS / name)
    first = decoded_frames(CLIPS / name)[0]
    assert record["start_time"] == float(first["best_effort_timestamp_time"]) > 0


@pytest.mark.parametrize(
    ("name", "flags", "reason"),
    [
        ("faststart.mp4", [], ""),
        ("faststart.mp4", ["--strict"], "a scan was asked for"),
        ("faststart.mp4", ["--count", "decode"], "a decode was asked for"),
        ("two-video-streams.mp4", [], "several video tracks"),
        ("plain.ts", [], "a container that is not counted by its index"),
        (
            "truncated-faststart.mp4",
            [],
            "samples outside the file; decoded: the last GOP, where the file is cut",
        ),
        (
            "ffv1.mkv",
            ["--strict"],
            "a scan was asked for; decoded: a codec whose headers are not read",
        ),
    ],
)
def test_slow_reason_names_the_cause(name, flags, reason):
    assert (
        records("probe", "--add", "slow_reason", *flags, CLIPS / name)[0]["slow_reason"] == reason
    )


def test_each_slower_tier_has_its_reason():
    for record in records("probe", "--add", "slow_reason", CLIPS, status=1):
        assert (record["counted_by"] == "index") == (record["slow_reason"] == ""), record
        assert record["counted_by"] != "decode" or "; decoded: " in record["slow_reason"], record


def test_mistakes_are_refused():
    assert "did you mean bytes?" in refusal("probe", "a.mp4", "--add", "byts")
    assert "give it to probe" in refusal("sample", "--catalog", "-", "--add", "bytes")
    run("probe", "a.mp4", "--resume", "-o", "out")
    assert "--add" in refusal("probe", "a.mp4", "--resume", "-o", "out", "--add", "bytes")


@pytest.mark.parametrize("name", ["x.mp4", "x.mkv", "x.avi", "x.ts", "x.mpg", "x.flv"])
def test_has_audio_and_aspect_in_any_container(name):
    picture = ["-f", "lavfi", "-i", "testsrc2=s=96x72:d=1,setsar=4/3"]
    ffmpeg("ffmpeg", *picture, f"mute-{name}")
    ffmpeg("ffmpeg", *picture, "-f", "lavfi", "-i", "sine=d=1", name)
    flags = ["probe", name, f"mute-{name}", "--add", "has_audio,aspect,version"]
    run(*flags, "-o", "old.csv")
    found = records(*flags)
    assert [record["has_audio"] for record in found] == [True, False]
    if name not in ("x.mpg", "x.flv"):  # their default codecs cannot state that pixel aspect
        assert [record["aspect"] for record in found] == [1.777778] * 2
    assert records(*flags, "--where", "has_audio=false") == found[1:]
    reused = run(*flags, "--reuse", "old.csv")
    assert parse(reused.stdout) == found and "2 reused" in reused.err
