import contextlib
import os
import re
import shutil

import pytest
from servers import KEY_ID, SECRET, make_certificates, nginx_serving, reserved_port
from store import Store
from support import SAMPLES, ffmpeg, make_shots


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


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """No proxy, keys or certificates of the user's, and default endpoints that lead nowhere."""
    for name in list(os.environ):
        if re.search(r"^(AWS|HF|HUGGING|SSL_CERT|CURL|XDG)|_(PROXY|CA_BUNDLE)$", name.upper()):
            monkeypatch.delenv(name)
    (tmp_path / ".home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / ".home"))
    with reserved_port() as port:
        for name in ("AWS_ENDPOINT_URL", "HF_ENDPOINT"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        yield


@contextlib.contextmanager
def started_store():
    with reserved_port() as port:
        store = Store(port)
        store.objects = {"a.mp4": (SAMPLES / "count.mp4").read_bytes()}
        store.objects["b.webm"] = (SAMPLES / "web.webm").read_bytes()
        store.start()
        yield store
        store.stop()


@pytest.fixture
def store(offline, monkeypatch):
    """A server that has a.mp4 and b.webm too, and is the endpoint of s3://. It asks for no keys."""
    with started_store() as store:
        monkeypatch.setenv("AWS_ENDPOINT_URL", store.origin)
        yield store


@pytest.fixture
def bucket(store, monkeypatch):
    """The store, where it asks for the keys that the environment has."""
    store.secrets[KEY_ID] = SECRET
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    return store


@pytest.fixture
def stranger(offline):
    """A second store. On another port, it is another host."""
    with started_store() as store:
        yield store


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def nginx(offline, certificates, tmp_path, tmp_path_factory, monkeypatch):
    """Serves the test's folder, with a certificate that runs trust."""
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates / "ca.pem"))
    with nginx_serving(tmp_path, certificates, tmp_path_factory.mktemp("nginx")) as server:
        yield server


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """The bytes of an MP4 of some megabytes, far more than a head and a tail: 100 GOPs of 10."""
    path = tmp_path_factory.mktemp("large") / "large.mp4"
    source = "testsrc2=size=128x96:duration=40,noise=alls=20:allf=t"
    ffmpeg("ffmpeg", "-f", "lavfi", "-i", source, "-c:v", "mpeg4", "-q:v", "2", "-g", "10", path)
    return path.read_bytes()
