"""The examples of the README and of the pages with Python run, as does samples/robot.py."""

import collections
import hashlib
import importlib.util
import json
import os
import pathlib
import re
import runpy
import shutil
import subprocess
import sys

import framepick
import numpy as np
import pytest
from support import ffmpeg

SOURCE = pathlib.Path(__file__).resolve().parents[2]
SHELL = ["bash", "-eo", "pipefail", "-c"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page):
    """Those with a DataLoader need PyTorch, as test_loader.py does."""
    text = (SOURCE / page).read_text()
    scripts = re.findall(r"```python\n(.*?)```", text, re.S)
    if not os.environ.get("FRAMEPICK_NEEDS_TORCH"):
        scripts = [script for script in scripts if "torch.utils" not in script]
    shutil.copytree(SOURCE / "samples", "samples")
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    build = os.environ.get("FRAMEPICK_BUILD", SOURCE / "build")
    env = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", commands], env=env, check=True)
    start = "import multiprocessing; multiprocessing.set_start_method('fork')\n"
    printed = subprocess.check_output([sys.executable, "-c", start + "".join(scripts)])
    assert printed


def run_blocks(page, interpreters):
    """Runs the page's examples in their order, in the current folder."""
    build = os.environ.get("FRAMEPICK_BUILD", SOURCE / "build")
    env = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (SOURCE / page).read_text(), re.S):
        if language in interpreters:
            subprocess.run([*interpreters[language], text], env=env, check=True)


def rows_of(path):
    return [json.loads(line) for line in pathlib.Path(path).read_text().splitlines()]


@pytest.fixture
def curated():
    """docs/scenes.md has been followed, on the samples, some copies and an edit of 130 shots."""
    shutil.copytree(SOURCE / "samples", "samples", ignore=shutil.ignore_patterns("inputs"))
    shutil.copy("samples/count.mp4", "samples/same.mp4")
    for number in range(20):
        pathlib.Path(f"samples/other{number}.mp4").write_bytes(
            pathlib.Path("samples/count.mp4").read_bytes() + b"\0\0\0\x08free" * (number + 1)
        )
    source = "testsrc2=s=96x54:r=20:d=130,negate=enable='mod(floor(t),2)'"
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, "-c:v", "mpeg4", "-q:v", 2, "samples/edit.mp4")
    run_blocks("docs/scenes.md", {"sh": SHELL, "python": [sys.executable, "-c"]})


def test_the_scenes_page_gives_filtered_captioned_clips(curated):
    wanted = [
        (row["path"], [clip], caption)
        for row in rows_of("judged.jsonl")
        for clip, caption, quality in zip(row["clips"], row["caption"], row["quality"], strict=True)
        if quality > 65
    ]
    manifest = rows_of("manifest.jsonl")
    assert [(row["path"], row["clips"], row["caption"]) for row in manifest] == wanted
    assert 0 < len(wanted) < sum(len(row["clips"]) for row in rows_of("kept.jsonl"))
    assert len(list(pathlib.Path("clips").rglob("*.npy"))) == len(manifest)
    assert len(list(pathlib.Path("review/samples").glob("edit.*"))) == 2
    assert len(list(pathlib.Path("each/samples").glob("edit.*"))) == 130


@pytest.mark.skipif(not importlib.util.find_spec("duckdb"), reason="DuckDB is absent")
def test_the_scenes_pages_sql(curated):
    run_sql = [sys.executable, "-c", "import duckdb, sys; duckdb.sql(sys.argv[1])"]
    run_blocks("docs/scenes.md", {"sql": run_sql})
    split = framepick.Dataset("split.parquet", framepick.Sampler(), per_clip="caption")
    splits = {(row["path"], row["split"]) for row in map(split.record, range(len(split)))}
    paths = {row["path"] for row in rows_of("judged.jsonl")} - {"samples/same.mp4"}
    is_held_out = {
        path: int(hashlib.md5(path.encode()).hexdigest()[:8], 16) % 100 < 10 for path in paths
    }
    assert splits == {(path, "test" if is_held_out[path] else "train") for path in paths}
    assert any(is_held_out.values())

    classes = collections.Counter(row["caption"] for row in rows_of("manifest.jsonl"))
    balanced = framepick.Dataset("balanced.parquet", cover=32)
    kept = collections.Counter(item["caption"] for item in balanced)
    assert kept == {caption: min(count, 2) for caption, count in classes.items()} != classes


@pytest.mark.skipif(not importlib.util.find_spec("webdataset"), reason="webdataset is absent")
def test_the_pack_pages_tars_are_read_by_a_dataset_and_by_webdataset(capfd):
    shutil.copytree(SOURCE / "samples", "samples")
    run_blocks("docs/pack.md", {"sh": SHELL})
    capfd.readouterr()
    run_blocks("docs/pack.md", {"python": [sys.executable, "-c"]})
    sources = [line.split()[0] for line in capfd.readouterr().out.splitlines()]
    shots = [row["path"] for row in rows_of("shots.jsonl") for _ in row["clips"]]
    assert sources == [shots[0], *shots]


def test_the_robots_cameras_show_the_same_moments():
    """Each episode starts ten frames later in the wrist's file."""
    sample = runpy.run_path("robot.py", run_name="__main__")
    dataset, side = sample["dataset"], sample["SIDE"]
    wrist = framepick.Video("inputs/lerobot/videos/wrist/chunk-000/file-000.mp4")
    assert len(dataset) == 25 + 65
    for number, item in enumerate(dataset):
        indices = np.array(dataset.record(number)["indices"])
        assert item["seconds"] == pytest.approx((indices - 30 * item["episode"]) / 25)
        assert np.array_equal(item["wrist"], wrist.read(indices + 10, cover=side))
