"""Folders of images as videos."""

import os
import pathlib
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import (
    causes,
    command,
    decoded_pictures,
    extracted,
    jsonl,
    logged_reads,
    records,
    refusal,
    run,
    with_rejects,
)

RATE = ["--frame-folders", "10"]
NATURAL = ["1.png", "2.png", "03.PNG", "10.png", "a2b9.png", "a2b10.png", "a10b1.png"]


def paint(folder, names, size=(8, 6)):
    """Each image's red is its frame number."""
    os.makedirs(folder, exist_ok=True)
    for number, name in enumerate(names):
        Image.new("RGB", size, (number, 0, 0)).save(f"{folder}/{name}")


def test_a_folder_is_one_video_in_natural_order():
    paint("set/clip", [*NATURAL, ".hidden.png"])
    pathlib.Path("set/clip/notes.txt").write_text("no frame")
    manifest = records("sample", "-s", "all", "--timestamps", *RATE, "set")
    facts = [manifest[0][name] for name in ("path", "frames", "fps", "width", "duration", "codec")]
    assert (len(manifest), facts) == (1, ["set/clip", 7, 10.0, 8, 0.7, "png"])
    assert manifest[0]["timestamps"] == [number / 10 for number in range(7)]
    assert extracted(manifest)[:, 0, 0, 0].tolist() == [*range(7)]
    run("verify", "-", stdin=jsonl(manifest))
    assert records("sample", "-s", "all", "--timestamps", *RATE, "set/clip/") == manifest


def test_without_the_option_a_folder_is_no_video():
    paint("clip", NATURAL)
    assert "no videos" in refusal("probe", "clip")
    assert causes(with_rejects("probe", stdin="clip\n")[1]) == ["not_video"]


def test_rows_name_folders_and_videos_alike():
    paint("clip", NATURAL)
    found = records("probe", "--frame-folders", "30000/1001", stdin="clip 4\na.mp4 5\n")
    assert [(row["frames"], row["fps"], row["label"]) for row in found] == [
        (7, 30000 / 1001, 4),
        (100, 25.0, 5),
    ]
    bare = [{"path": "clip", "indices": [6, 0]}]
    assert extracted(bare, *RATE)[:, 0, 0, 0].tolist() == [6, 0]


def test_counting_opens_one_image():
    paint("clip", NATURAL)
    assert {name for _, name in logged_reads("probe", *RATE, "clip")} == {"1.png"}


@pytest.mark.parametrize("extension", ["jpg", "bmp", "webp", "tiff"])
def test_pictures_are_ffmpegs(extension):
    os.mkdir("clip")
    for number in range(2):
        noise = np.random.default_rng(number).integers(0, 255, (32, 48, 3), np.uint8)
        Image.fromarray(noise).save(f"clip/{number}.{extension}")
    record = {**records("probe", *RATE, "clip")[0], "indices": [1]}
    truth = decoded_pictures(f"clip/1.{extension}", {**record, "indices": [0]})
    assert np.array_equal(extracted([record]), truth)


def test_a_changed_image_is_extracted_again():
    paint("clip", NATURAL)
    manifest = records("sample", "-n", "7", *RATE, "clip")
    extracted(manifest)
    Image.new("RGB", (16, 16), (99, 0, 0)).save("clip/10.png")
    pictures = extracted(manifest)
    assert (pictures.shape, round(pictures[3, :, :, 0].mean(), -1)) == ((7, 6, 8, 3), 100)
    assert records("probe", *RATE, "--count", "scan", "clip")[0]["warnings"] == "size_changes"


def test_a_bad_image_is_named():
    for folder, content in (("empty", b""), ("text", b"<html>")):
        paint(folder, NATURAL)
        pathlib.Path(folder, "2.png").write_bytes(content)
    found, rejects = with_rejects("sample", "-s", "all", *RATE, "empty", "text")
    rejects += with_rejects("probe", *RATE, "--count", "decode", "text")[1]
    rejects += with_rejects("extract", "-d", "out", "-", stdin=jsonl(found))[1]
    assert [(each["cause"], each["message"][:5]) for each in rejects] == [("corrupt", "2.png")] * 3


def test_a_cut_jpeg_is_damage():
    os.mkdir("clip")
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    for name in ("0.jpg", "1.jpg"):
        Image.fromarray(noise).save(f"clip/{name}")
    assert records("probe", *RATE, "--strict", "clip")[0]["warnings"] == ""
    os.truncate("clip/1.jpg", 1500)
    assert causes(with_rejects("probe", *RATE, "--strict", "clip")[1]) == ["corrupt"]


def test_a_missing_folder_after_a_good_one_is_no_lost_mount():
    paint("clip", NATURAL)
    assert causes(with_rejects("probe", *RATE, stdin="clip\ngone\n")[1]) == ["not_found"]


def test_sound_tiff_frames_pass_strict_and_cut_ones_do_not():
    os.mkdir("f")
    for number in range(2):
        Image.effect_noise((64, 48), 50).save(f"f/{number}.tif", dpi=(72, 72))
    assert records("probe", "f", *RATE, "--strict")[0]["warnings"] == ""
    os.truncate("f/1.tif", 1000)
    assert causes(with_rejects("probe", "f", *RATE, "--strict")[1]) == ["corrupt"]


def test_a_folder_is_listed_once_however_many_records_it_has():
    for folder in "fg":
        paint(folder, [f"{number}.png" for number in range(50)])
    rows = records("sample", "f", "g", *RATE, "-s", "windows", "-n", "1", "--hop", "1")
    rows.sort(key=lambda row: row["indices"])
    words = ["strace", "-f", "-o", "calls", "-e", "trace=%file", *command("verify", "-j", 1, "-")]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    subprocess.run(words, input=jsonl(rows).encode(), env=environment, check=True)
    assert 100 <= pathlib.Path("calls").read_text().count(".png") <= 100 + len(rows)
