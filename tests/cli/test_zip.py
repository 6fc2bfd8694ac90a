"""Videos in ZIP archives."""

import io
import os
import pathlib
import struct
import zipfile
import zlib

import numpy as np
import pytest
from support import (
    bytes_read,
    causes,
    decoded_pictures,
    extracted,
    records,
    refusal,
    with_rejects,
)

STORED, DEFLATED = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
NAMES = {"a.mp4": "a.mp4", "b.webm": "sub földer/b.webm"}


class Pipe(io.BytesIO):
    """A writer that cannot seek puts each member's sizes behind it."""

    def seek(self, *args):
        raise OSError


def zipped(method=STORED, out=None, comment=b""):
    out = out or io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        archive.comment = comment
        for file, name in NAMES.items():
            archive.write(file, name)
        archive.mkdir("empty.mp4")
        archive.writestr("__MACOSX/._a.mp4", b"\0")
        archive.writestr("notes.txt", "no video")
    return out.getvalue()


def write(data):
    pathlib.Path("v.zip").write_bytes(data)
    return "v.zip"


def expected():
    return [{**row, "path": f"v.zip/{NAMES[row['path']]}"} for row in records("probe", *NAMES)]


@pytest.mark.parametrize("method", [STORED, DEFLATED])
@pytest.mark.parametrize("form", ["plain", "zip64", "piped", "prefixed", "commented"])
def test_members_give_the_records_of_plain_files(method, form, monkeypatch):
    if form == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    data = zipped(method, Pipe() if form == "piped" else None, b"PK\5\6" * (form == "commented"))
    assert (b"PK\6\6" in data) == (form == "zip64")
    assert records("probe", write(b"#!/bin/sh\n" * (form == "prefixed") + data)) == expected()
    assert records("probe", *(row["path"] for row in expected())) == expected()


@pytest.mark.parametrize("method", [STORED, DEFLATED])
def test_pictures_come_from_members(method):
    manifest = records("sample", "-n", "3", write(zipped(method)))
    truth = [decoded_pictures(file, row) for file, row in zip(NAMES, manifest, strict=True)]
    assert np.array_equal(extracted(manifest, apart=False), np.concatenate(truth))


def test_a_stored_member_is_read_in_place():
    size = 8 << 20
    with open("a.mp4", "ab") as video:
        video.write(struct.pack(">I4s", size, b"free") + bytes(size - 8))
    assert bytes_read("probe", write(zipped())) < size / 16


def test_folders_give_zips_only_with_ext():
    os.mkdir("in")
    os.rename(write(zipped()), "in/v.zip")
    assert "--ext" in refusal("probe", "in")
    assert records("probe", "--root", "in", "--ext", "zip,parquet") == expected()
    assert records("probe", "--root", "in", "--ext", "zip,webm") == expected()[1:]


@pytest.mark.parametrize("method", [STORED, DEFLATED])
def test_a_cut_zip_keeps_its_whole_members(method):
    data = zipped(method)
    found, rejects = with_rejects("probe", write(data[: data.index(b"b.webm") + 999]))
    assert (found, causes(rejects)) == (expected()[:1], ["corrupt"])
    assert "truncated" in rejects[0]["message"]


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new) :]


def claiming(size):
    """The directory states this size for the first member."""
    data = zipped(DEFLATED)
    return patched(data, data.index(b"PK\1\2") + 24, struct.pack("<I", size))


@pytest.mark.parametrize(
    "make, cause, words",
    [
        (lambda: patched(zipped(), 6, b"\1"), "unsupported", "encrypted"),
        (lambda: patched(zipped(), 8, b"\x0e"), "unsupported", "LZMA"),
        (lambda: patched(zipped(DEFLATED), 5000, b"damage"), "corrupt", "damaged"),
        (lambda: patched(zipped(DEFLATED), 14, b"crc!"), "corrupt", "damaged"),
        (lambda: claiming(100), "corrupt", "damaged"),
        (lambda: claiming(3 << 30), "unsupported", "limit of 2 GiB"),
    ],
)
def test_a_member_that_cannot_be_read_costs_one_line(make, cause, words):
    found, rejects = with_rejects("probe", write(make()))
    assert (found, causes(rejects)) == (expected()[1:], [cause])
    assert words in rejects[0]["message"]


def test_a_bomb_is_refused_early():
    with zipfile.ZipFile("v.zip", "w", DEFLATED, compresslevel=1) as archive:
        archive.writestr("bomb.mp4", bytes(80 << 20))
    assert "limit of 100 times" in with_rejects("probe", "v.zip")[1][0]["message"]


def test_what_is_no_zip_or_no_member():
    pathlib.Path("text.zip").write_text("<html>")
    _, rejects = with_rejects("probe", "text.zip", f"{write(zipped())}/gone.mp4")
    assert causes(rejects) == ["not_video", "not_found"]


@pytest.mark.parametrize("ending", [b"\n", b"PK\5\6" + bytes(range(1, 200))])
@pytest.mark.parametrize("out", [io.BytesIO, Pipe])
def test_bytes_behind_a_zip_do_not_make_it_truncated(ending, out):
    write(zipped(out=out()))
    expected = records("probe", "v.zip")
    write(zipped(out=out()) + ending)
    assert records("probe", "v.zip") == expected


def with_raw_name(name, extra=b""):
    """A ZIP whose one member has these bytes for a name, and no flag that calls them UTF-8."""
    out, info = io.BytesIO(), zipfile.ZipInfo("~" * len(name))
    info.extra = extra
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(info, pathlib.Path("a.mp4").read_bytes())
    return out.getvalue().replace(info.filename.encode(), name)


def unicode_path(raw, name):
    data = struct.pack("<BI", 1, zlib.crc32(raw)) + name.encode()
    return struct.pack("<HH", 0x7075, len(data)) + data


@pytest.mark.parametrize(
    ("raw", "extra", "name"),
    [
        ("café.mp4".encode("cp437"), b"", "café.mp4"),
        ("café.mp4".encode(), b"", "café.mp4"),
        (b"\xce\xe8.mp4", unicode_path(b"\xce\xe8.mp4", "舞.mp4"), "舞.mp4"),
        (b"renamed.mp4", unicode_path(b"before.mp4", "舞.mp4"), "renamed.mp4"),
    ],
)
def test_a_name_is_decoded_and_its_bytes_still_open_it(raw, extra, name):
    write(with_raw_name(raw, extra))
    assert [record["path"] for record in records("probe", "v.zip")] == [f"v.zip/{name}"]
    assert len(records("probe", f"v.zip/{name}", "--raw-names", b"v.zip/" + raw)) == 2


@pytest.mark.parametrize("out", [io.BytesIO, Pipe])
def test_a_stored_member_that_is_read_whole_has_its_crc_checked(out):
    """The damage lies in the track's name, where no decoder looks."""
    data = zipped(out=out())
    write(data)
    assert len(records("probe", "--strict", "v.zip")) == 2
    write(data.replace(b"VideoHandler", b"VideoHandles"))
    assert records("probe", "--count", "scan", "v.zip")[0]["warnings"] == "decode_errors"
    assert causes(with_rejects("probe", "--strict", "v.zip")[1]) == ["corrupt"]


def test_a_damaged_sidecar_is_not_passed_on():
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.write("a.mp4")
        archive.writestr("a.txt", "a good caption")
    write(pathlib.Path("v.zip").read_bytes().replace(b"a good", b"a poor"))
    assert causes(with_rejects("probe", "v.zip", "--sidecars", "txt")[1]) == ["corrupt"]
