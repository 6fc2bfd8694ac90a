"""Rows keep their meaning on the way through a table, and mistakes get their remedy."""

import io
import json
import os
import pathlib
import random
import shutil
import struct
import subprocess
import tarfile
import time
import uuid

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import (
    CLIPS,
    SAMPLES,
    causes,
    jsonl,
    parse,
    records,
    refusal,
    run,
    started,
    with_rejects,
)


def column(name, found):
    return [record[name] for record in found]


@pytest.mark.parametrize("table", ["cat.csv", "cat.tsv"])
def test_our_guard_comes_off_our_own_tables(table):
    texts = ["@bob dances", "'@bob dances", "''=1+1", "'tis so", "-5 degrees", "\tx y", "a;b"]
    shutil.copy("a.mp4", "=a b.mp4")
    rows = [{"path": path, "@the text": t} for t in texts for path in ("=a b.mp4", "./=a b.mp4")]
    pathlib.Path("rows").write_text(jsonl(rows))
    run("probe", "--from", "rows", "-o", table)
    done = run("sample", "--catalog", table, "-q")
    assert (done.stdout, done.err) == (run("sample", "--from", "rows").stdout, "")
    assert column("@the text", records("probe", "--from", table)) == column("@the text", rows)


def test_an_apostrophe_in_a_users_table_stays():
    (record,) = records("probe", "--catalog", "-", stdin="path,frames,text\na.mp4,9,'@bob x\n")
    assert record["text"] == "'@bob x"


def plain_tsv(texts, order):
    rows = [("path", "text"), *(("a.mp4", text) for text in texts)]
    return "".join("\t".join(row[::order]) + "\n" for row in rows)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello" she says', "x"],
        ['"Open', "between", 'a 27"', "after"],
        ['"Open', "never closed"],
        ['a 5" nail', '"Hello"', '"a" and "b"'],
    ],
)
def test_plain_tsv_has_no_quoting(texts, order):
    done = run("probe", "-q", stdin=plain_tsv(texts, order))
    assert (column("text", parse(done.stdout)), done.err) == (texts, "")


@pytest.mark.parametrize("columns", [["path", "text"], ["text", "path"], ["path", "text", "id"]])
def test_tsv_as_pandas_quotes_it(columns):
    draw = random.Random(1)
    pieces = ['"', '"', "\t", "\n", "a", "b c", ","]
    texts = ["x" + "".join(draw.choices(pieces, k=draw.randint(0, 6))) for _ in range(300)]
    texts += ['"Hello" she says', '"Open', 'a 27"', '"Hello"']
    frame = pd.DataFrame({"path": "a.mp4", "text": texts, "id": 1})[columns]
    assert column("text", records("probe", stdin=frame.to_csv(sep="\t", index=False))) == texts


def test_an_ambiguous_tsv_says_so():
    table = 'id\ttext\na\t"Open\na\ta 27"\n'
    flags = ["probe", "--path-template", "{id}.mp4"]
    _, rejects = with_rejects(*flags, stdin=table)
    assert [(r["line"], "plain-tsv or quoted-tsv" in r["message"]) for r in rejects] == [(2, True)]
    for style, texts in ("plain", ['"Open', 'a 27"']), ("quoted", ["Open\na\ta 27"]):
        assert (
            column("text", records(*flags, "--from-format", f"{style}-tsv", stdin=table)) == texts
        )

    done = run("probe", "-q", stdin='path\ttext\na.mp4\t"Well, yes"\n')
    assert column("text", parse(done.stdout)) == ["Well, yes"]
    assert "line 2: the quotes around a cell were dropped" in done.err


@pytest.mark.parametrize("manifest", ["m.jsonl", "m.csv"])
@pytest.mark.parametrize("flags", [[], ["--clips", "0:40,40:90"]])
def test_the_records_of_one_video_are_one_catalog_row(manifest, flags):
    videos = ["a.mp4", "b.webm", "b.webm", *flags]
    windows = ["-s", "windows", "--windows", "3"]
    run("sample", *windows, "--draws", "2", "--timestamps", *videos, "-o", manifest)
    want = run("sample", *windows, *videos).stdout
    for jobs in "1", "3":
        assert run("sample", *windows, "--catalog", manifest, "-j", jobs).stdout == want
    shards = [run("sample", *windows, "--catalog", manifest, "--shard", s) for s in ("0/2", "1/2")]
    assert sorted((shards[0].stdout + shards[1].stdout).splitlines()) == sorted(want.splitlines())


def test_rows_that_differ_otherwise_stay_apart():
    (record,) = records("sample", "a.mp4")
    rows = [{"text": text, **record, "draw": i} for i, text in enumerate("aab")]
    assert column("text", records("probe", "--catalog", "-", stdin=jsonl(rows))) == ["a", "b"]
    users = jsonl({"path": "a.mp4", "frames": 9, "start_frame": start} for start in (0, 4))
    assert len(records("probe", "--catalog", "-", stdin=users)) == 2


def test_extract_gives_our_fields_their_types_back():
    table = "Path;FRAMES;fps;duration;codec;stride;width;indices;note\n"
    table += "a.mp4;100.0;25,0;4;h264;2,0;n/a;(1.0, 3.0);25,0\n"
    line = run("extract", "-d", "out", "-", stdin=table).stdout
    assert line.startswith(
        b'{"path":"a.mp4","frames":100,"fps":25.0,"duration":4.0,"codec":"h264","stride":2,'
        b'"width":null,"indices":[1,3],"note":"25,0","files":'
    )


def test_control_characters_do_not_reach_file_names():
    names = ["a\nb.mp4", "a\033b.mp4", "a\x9bb.mp4", "d\x7f/é.mp4"]
    os.mkdir("d\x7f")
    for name in names:
        shutil.copy("a.mp4", name)
    rows = jsonl({"path": name, "indices": [0]} for name in names)
    files = sum(
        column("files", records("extract", "-d", "out", "--as", "npy", "-", stdin=rows)), []
    )
    assert [name.split(".")[0] for name in files] == ["out/a_b"] * 3 + ["out/d_/é"]
    assert len(set(files)) == 4


@pytest.mark.parametrize("text", ["a.mp4\rb.webm\ra.mp4\r", "a.mp4\r\nb.webm\r\na.mp4\r\n"])
@pytest.mark.parametrize("pause_at", [3, 6, 7])
def test_a_pause_in_a_pipe_changes_nothing(text, pause_at):
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(text[:pause_at].encode())
        process.stdin.flush()
        time.sleep(0.3)
        out, _ = process.communicate(text[pause_at:].encode())
    assert column("path", parse(out)) == ["a.mp4", "b.webm", "a.mp4"]


@pytest.mark.parametrize("name", ["PAR1", "PAR1-take.mp4", "BZh9.mp4"])
def test_a_name_that_starts_like_a_format_is_a_name(name):
    shutil.copy("a.mp4", name)
    assert column("path", records("probe", "-0", stdin=f"{name}\0a.mp4\0")) == [name, "a.mp4"]
    assert "Parquet" in refusal("probe", "-0", stdin=b"PAR1\x15\x04\x15\x00")


def test_links_in_a_tar_are_followed_inside_it():
    links = {
        "train/up.mp4": "../all/a.mp4",
        "train/deep/chain.mp4": "./../up.mp4",
        "train/later.mp4": "../all//z.mp4",
        "out.mp4": "../all/a.mp4",
        "absolute.mp4": "/all/a.mp4",
        "loop.mp4": "loop.mp4",
    }
    with tarfile.open("s.tar", "w") as tar:
        tar.add("a.mp4", "./all/a.mp4")
        for name, target in links.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link, io.BytesIO())
        tar.add("b.webm", "all/z.mp4")
    for inputs in ["s.tar"], [f"s.tar/{name}" for name in ["all/a.mp4", *links, "all/z.mp4"]]:
        got, rejects = with_rejects("probe", *inputs)
        assert (column("frames", got), causes(rejects)) == (
            [100] * 3 + [90] * 2,
            ["unsupported"] * 3,
        )


def test_no_clips_are_the_whole_video():
    assert records("sample", stdin='{"path":"a.mp4","clips":[]}') == records("sample", "a.mp4")


@pytest.mark.parametrize("name", ["rate-29.97.mp4", "b.webm"])
@pytest.mark.parametrize("rounded", [lambda t: round(t, 3), lambda t: float(np.float32(t))])
def test_a_rounded_time_means_its_frame(name, rounded):
    path, rate = (name, 30) if name == "b.webm" else (str(CLIPS / name), 30000 / 1001)
    ranges = [[first, first + 3] for first in range(80)]
    row = {"path": path, "clips": [[rounded(frame / rate) for frame in pair] for pair in ranges]}
    assert records("probe", "--clip-unit", "seconds", stdin=json.dumps(row))[0]["clips"] == ranges


def test_a_time_further_from_a_frame_means_the_next():
    clips = "0:00:00.041-0:00:00.0811"
    assert records("probe", "--clips", clips, "a.mp4")[0]["clips"] == [[1, 3]]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("verify a.mp4", "'framepick sample'"),
        ("extract -d out b.webm", "'framepick sample'"),
        ("report .", "'framepick sample'"),
        ("sample --catalog a.mp4", "'framepick probe'"),
        ("sample --from a.mp4", "on the command line"),
        ("smaple a.mp4", "did you mean sample?"),
        ("sample --timestmaps a.mp4", "did you mean --timestamps?"),
        ("sample --num_frames 3 a.mp4", "did you mean --num-frames?"),
        ("sample --preset qwenvl a.mp4", "did you mean qwen-vl?"),
        ("sample --preset qwen a.mp4", "did you mean qwen-vl?"),
        ("sample -s window a.mp4", "did you mean windows?"),
        ("extract -d out --size 16384x16384 -", "16255x16255"),
    ],
)
def test_a_mistake_gets_its_remedy(words, remedy):
    assert remedy in refusal(*words.split())


def test_nothing_is_suggested_for_a_far_name():
    assert "did you mean" not in refusal("transcode") + refusal("sample", "--xyzzy")


@pytest.mark.parametrize("name", ["list.txt", "captions.csv", "clips.jsonl", "llava.json"])
def test_a_list_as_a_path_is_pointed_to_from(name):
    _, (reject,) = with_rejects("probe", SAMPLES / "inputs" / name)
    assert (reject["cause"], "--from" in reject["message"]) == ("not_video", True)


def patched(source, old, new):
    data = pathlib.Path(source).read_bytes()
    assert old in data
    return data.replace(old, new)


def scrambled_ts():
    data = bytearray((CLIPS / "plain.ts").read_bytes())
    draw = random.Random(1)
    for at in range(0, len(data), 188):
        if struct.unpack_from(">H", data, at + 1)[0] & 0x1FFF in (0x100, 0x101):
            data[at + 3] = 0x90 | data[at + 3] & 15
            data[at + 4 : at + 188] = draw.randbytes(184)
    return data


def element(name, *parts):
    body = b"".join(parts)
    return bytes.fromhex(name) + (0x4000 | len(body)).to_bytes(2) + body


def encrypted_webm():
    header = element("1a45dfa3", element("4282", b"webm"))
    encryption = element("5035", element("47e1", b"\5"), element("47e2", bytes(range(16))))
    encodings = element("6d80", element("6240", element("5033", b"\1"), encryption))
    size = element("e0", element("b0", b"\x10"), element("ba", b"\x10"))
    video = [element("d7", b"\1"), element("83", b"\1"), element("86", b"V_VP9"), size, encodings]
    cluster = element("1f43b675", element("e7", b"\0"), element("a3", b"\x81\0\0\x80", b"\1" * 99))
    return header + element("18538067", element("1654ae6b", element("ae", *video)), cluster)


def protected_wmv():
    """Its Codec List Object becomes a Content Encryption Object."""
    guids = ("86d15240-311d-11d0-a3a4-00a0c90348f6", "2211b3fb-bd23-11d2-b4b7-00a0c955fc6e")
    return patched(CLIPS / "wmv2.wmv", *(uuid.UUID(guid).bytes_le for guid in guids))


def animated_webp():
    first, second = (Image.new("RGB", (16, 16), colour) for colour in ("red", "blue"))
    first.save(saved := io.BytesIO(), "webp", save_all=True, append_images=[second])
    return saved.getvalue()


UNSUPPORTED = {
    "unknown tag": (lambda: patched(CLIPS / "moov-at-end.mp4", b"avc1", b"zzz1"), "(zzz1)"),
    "unknown id": (lambda: patched("b.webm", b"V_VP9", b"V_XY9"), "(V_XY9)"),
    "cenc": (lambda: (CLIPS / "encrypted.mp4").read_bytes(), "encrypted"),
    "no key data": (lambda: patched(CLIPS / "encrypted.mp4", b"senc", b"free"), "encrypted"),
    "fairplay": (lambda: patched(CLIPS / "moov-at-end.mp4", b"avc1", b"drmi"), "encrypted"),
    "scrambled": (scrambled_ts, "encrypted"),
    "webm": (encrypted_webm, "encrypted"),
    "wmv": (protected_wmv, "encrypted"),
    "webp": (animated_webp, "animated WebP"),
}


@pytest.mark.parametrize("kind", UNSUPPORTED)
@pytest.mark.parametrize("count", ["auto", "decode"])
def test_what_cannot_be_decoded_is_named(kind, count):
    make, words = UNSUPPORTED[kind]
    pathlib.Path("video").write_bytes(make())
    got, rejects = with_rejects("probe", "--count", count, "video", status=None)
    if kind == "webp" and got:  # a later FFmpeg decodes it
        assert got[0]["frames"] == 2
    else:
        assert [(r["cause"], words in r["message"]) for r in rejects] == [("unsupported", True)]


def test_a_json_row_is_checked_in_full_after_one_with_the_same_keys():
    good = ["0", "1.5", "1e3", "-2", '"a"', '"\\u00e9"', "[1, 2]", " 7 "]
    bad = ["01", "1.", "1.e3", "1x", '"a', '"a"b', '"\\q"', "", "1,"]
    rows = [f'{{"path":"a.mp4","frames":9,"note":{value}}}\n' for value in good + bad]
    pathlib.Path("rows.jsonl").write_text("".join(rows))
    kept, rejects = with_rejects("sample", "-n", "2", "--catalog", "rows.jsonl")
    assert [record["note"] for record in kept] == [json.loads(value) for value in good]
    assert causes(rejects) == ["bad_row"] * len(bad)
