import shutil

import pytest
from support import SAMPLES, make_shots


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with a.mp4 (100 frames at 25 a second) and b.webm."""
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(SAMPLES / "count.mp4", "a.mp4")
    shutil.copyfile(SAMPLES / "web.webm", "b.webm")


@pytest.fixture(scope="session")
def shots(tmp_path_factory):
    """The path of a video whose shots are support.SHOTS."""
    return make_shots(tmp_path_factory.mktemp("edits") / "shots.mp4")
