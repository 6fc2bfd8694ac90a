"""The wheel in FRAMEPICK_WHEEL, in a system that has Python and NumPy but no FFmpeg or compiler.

FRAMEPICK_BARE_ROOT is that system's folder. The tests need root, and they change the folder.
"""

import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
from servers import make_certificates, nginx_serving
from support import CLIPS, SAMPLES, SOURCE, extracted, parse, records

WHEEL = pathlib.Path(os.environ["FRAMEPICK_WHEEL"])
ROOT = pathlib.Path(os.environ["FRAMEPICK_BARE_ROOT"])
VERSION = (SOURCE / "VERSION").read_text().strip()
VENV = "/my env"
DEBIAN_BUNDLE = "etc/ssl/certs/ca-certificates.crt"
RED_HAT_BUNDLE = "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"


def inside(script, *args, status=0, **options):
    """Runs a shell script in the root's /job, with none of this machine's variables."""
    env = {"PATH": f"{VENV}/bin:/usr/sbin:/usr/bin", "HOME": "/root"}
    shell = ["bash", "-eo", "pipefail", "-c", f"cd /job\n{script}", "bash", *args]
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        ["chroot", ROOT, *shell], env=env, stderr=subprocess.PIPE, text=True, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module", autouse=True)
def _installed():
    (ROOT / "job").mkdir(exist_ok=True)
    shutil.copy(WHEEL, ROOT)
    inside(f"python3 -m venv --clear --system-site-packages '{VENV}'")
    inside(f"python -m pip install --no-index /{WHEEL.name}")


@pytest.fixture(autouse=True)
def _in_an_empty_job(monkeypatch):
    shutil.rmtree(ROOT / "job")
    shutil.copytree(SAMPLES, ROOT / "job/samples")
    monkeypatch.chdir(ROOT / "job")


def test_the_root_is_bare():
    assert not re.search("libav|libX11|libglib", inside("ldconfig -p").stdout)
    inside("command -v ffmpeg cc gcc", status=1)


def test_the_readmes_examples_run():
    page = (SOURCE / "README.md").read_text()
    inside("".join(re.findall(r"```sh\n(.*?)```", page, re.S)))
    script = "".join(re.findall(r"```python\n(.*?)```", page, re.S))
    assert "(2, 16, 224, 224, 3)" in inside('python -c "$1"', script).stdout
    assert list(pathlib.Path("sheets").rglob("*.png"))
    assert inside("framepick --version").stdout.startswith(f"framepick {VERSION}\n")


@pytest.mark.parametrize(
    "name", ["av1-hidden-frames.mp4", "open-gop-hevc.mp4", "vp9-superframes.webm"]
)
def test_it_reads_and_packs_the_pictures_of_a_source_build(name):
    shutil.copy(CLIPS / name, name)
    (row,) = records("sample", "-n", 8, name)
    wanted = extracted([row], "--cover", "96x96")
    assert parse(inside(f"framepick sample -n 8 {name}").stdout) == [row]

    packed = inside(f"framepick probe {name} | framepick pack -d packed --cover 96x96 -")
    (copy,) = parse(packed.stdout)
    assert copy["frames"] == row["frames"]
    read = "import framepick, numpy, sys\n"
    read += f"numpy.save('got', framepick.Video(sys.argv[1]).read({row['indices']}, cover=96))"
    inside('python -c "$1" "$2"', read, name)
    assert np.array_equal(np.load("got.npy"), wanted)
    inside('python -c "$1" "$2"', read, copy["path"])
    errors = np.abs(np.load("got.npy")[:, None].astype(int) - wanted).mean(axis=(2, 3, 4))
    assert errors.argmin(axis=1).tolist() == [*range(8)]


@pytest.fixture
def origin(tmp_path):
    """A server of the samples, whose authority is tmp_path/ca.pem. The root trusts nobody."""
    for bundle in (DEBIAN_BUNDLE, RED_HAT_BUNDLE):
        (ROOT / bundle).unlink(missing_ok=True)
        (ROOT / bundle).parent.mkdir(parents=True, exist_ok=True)
    with nginx_serving(SAMPLES, make_certificates(tmp_path), tmp_path) as server:
        yield server.https


@pytest.mark.parametrize("bundle", [DEBIAN_BUNDLE, RED_HAT_BUNDLE])
def test_https_trusts_the_machines_own_certificates(origin, tmp_path, bundle):
    probe = f"framepick probe --remote {origin} {origin}/count.mp4"
    assert f"/{DEBIAN_BUNDLE}" in inside(probe, status=2).stderr

    shutil.copy(tmp_path / "other.pem", ROOT / bundle)
    assert "certificate" in inside(probe, status=2).stderr

    shutil.copy(tmp_path / "ca.pem", ROOT / bundle)
    assert json.loads(inside(probe).stdout)["frames"] == 100
    count = (
        f"import framepick; print(len(framepick.Video('{origin}/count.mp4', remote='{origin}')))"
    )
    assert inside('python -c "$1"', count).stdout == "100\n"


def test_the_command_also_works_from_a_users_folder_and_a_target():
    pip = f"python -m pip --python /usr/bin/python3 install --no-index /{WHEEL.name}"
    probe = "bin/framepick probe samples/count.mp4"
    inside(f"export HOME=/job; {pip} --user --break-system-packages; .local/{probe}")
    inside(f"{pip} --no-deps --target there; PYTHONPATH=there there/{probe}")


def test_the_command_keeps_its_arguments_and_ends_as_the_program_does():
    inside(r"cp samples/count.mp4 $'\xff.mp4'; framepick probe --raw-names $'\xff.mp4' >/dev/null")
    reader, writer = os.pipe()
    os.close(reader)
    inside("exec framepick --help", stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)


def test_xml_that_would_need_icu_costs_one_line():
    manifest = '<?xml version="1.0" encoding="x-mac-turkish"?>'
    manifest += '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"></MPD>'
    pathlib.Path("a.mp4").write_text(manifest)
    inside("framepick probe a.mp4 samples/count.mp4 --rejects rejects", status=1)
    assert json.loads(pathlib.Path("rejects").read_text())["cause"] != "crash"


def test_the_libraries_export_only_private_names():
    libraries = list(ROOT.glob(f"{VENV[1:]}/lib/*/site-packages/framepick.libs/*"))
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True)
    names = re.findall(r"^\w+ [^A] (\S+)", symbols, re.M)
    assert "framepick_av_log_set_callback" in symbols
    assert [name for name in names if not name.startswith("framepick_")] == []


def test_the_wheel_is_small_and_has_its_licences_and_no_folder_of_the_build():
    assert WHEEL.stat().st_size <= 70e6
    with zipfile.ZipFile(WHEEL) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    assert [name for name, data in files.items() if re.search(rb"/tmp\.\w{10}/", data)] == []

    folder = f"framepick-{VERSION}.dist-info/licenses/bundled"
    licences = dict(
        re.findall(r"^(\S+) \S+ \S+: (.*)", files[f"{folder}/SOURCES.txt"].decode(), re.M)
    )
    assert licences["ffmpeg"].startswith("LGPL") and len(licences) > 40
    assert b"Philip Hazel" in files[f"{folder}/pcre2/LICENCE.md"]  # its COPYING only points there
    for package, licence in licences.items():
        assert any(name.startswith(f"{folder}/{package}/") and files[name] for name in files)
        assert not re.search(r"\bGPL", licence) or re.search(" OR | WITH ", licence), package


def test_the_sdist_has_its_metadata_and_needs_no_autotools():
    with tarfile.open(WHEEL.with_name(f"framepick-{VERSION}.tar.gz")) as sdist:
        metadata = sdist.extractfile(f"framepick-{VERSION}/PKG-INFO").read().decode()
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert f"\nVersion: {VERSION}\n" in metadata
    assert {"configure", "pyproject.toml", "NEWS", "packaging/wheel/build"} <= names
