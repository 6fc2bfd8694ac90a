"""The Python examples of the README and of docs/python.md run, as does samples/robot.py."""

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

SOURCE = pathlib.Path(__file__).resolve().parents[2]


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
