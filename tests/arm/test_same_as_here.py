"""The ARM build in FRAMEPICK_ARM, under qemu-user, gives the bytes that this machine's build gives.
Both must have the same version of FFmpeg."""

import os
import pathlib
import subprocess

import pytest
from support import BUILD, CHANGING, CLIPS, PROGRAM, SAMPLES, SOURCE, jsonl, load, parse, records

ARM_BUILD = pathlib.Path(os.environ["FRAMEPICK_ARM"])
ARM = ["qemu-aarch64", ARM_BUILD / "framepick"]
VIDEOS = [CLIPS, CHANGING, SAMPLES]
# Their standards leave a decoder no freedom in rounding.
EXACT_CODECS = {"h264", "hevc", "vp8", "vp9", "av1", "ffv1"}


def results_of(program, args, stdin, folder):
    """All that a run in a new folder leaves: its status, its output and its files."""
    folder.mkdir()
    words = [*program, *map(str, args)]
    done = subprocess.run(words, input=stdin.encode(), capture_output=True, cwd=folder, check=False)
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return done.returncode, done.stdout.splitlines(), done.stderr.splitlines(), files


def same_records(*args, rows=(), with_files=True):
    args = [*args, "--quiet"]
    status, lines, errors, files = results_of([PROGRAM], args, jsonl(rows), pathlib.Path("here"))
    arm_status, arm_lines, arm_errors, arm_files = results_of(
        ARM, args, jsonl(rows), pathlib.Path("arm")
    )
    assert (arm_status, arm_errors) == (status, errors)
    assert [(a, b) for a, b in zip(arm_lines, lines, strict=True) if a != b] == []
    assert files.keys() == arm_files.keys()
    if with_files:
        assert [name for name in files if files[name] != arm_files[name]] == []
    assert lines
    return parse(b"\n".join(lines))


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("setting", load(SOURCE / "tests/data/golden.jsonl"))
def test_the_samplers_equal_the_reference(setting):
    rows = [case["row"] for case in setting["cases"]]
    got = same_records("sample", "--catalog", "-", *setting["flags"], rows=rows)
    want = [record for case in setting["cases"] for record in case["records"]]
    assert [{key: g[key] for key in w} for g, w in zip(got, want, strict=True)] == want


@pytest.mark.parametrize("count", ["auto", "scan", "decode"])
def test_counts_times_and_draws(count):
    sampler = ["-s", "segments", "--pick", "random", "--draws", 3, "--seed", 7]
    assert len(same_records("sample", *sampler, "--timestamps", "--count", count, *VIDEOS)) > 300


def test_scenes_and_scores():
    found = same_records("probe", "--detect-scenes", "--scores", *VIDEOS)
    assert len(found) > 100 and any(len(record["clips"]) > 1 for record in found)


def rows_with_exact_codecs():
    rows = records("sample", "-n", 3, "--count", "scan", *VIDEOS, status=None)
    return [row for row in rows if row["codec"] in EXACT_CODECS and not row["warnings"]]


@pytest.mark.parametrize("shape", ["50x34", "224x224"])
def test_the_pixels_of_the_fast_path(shape):
    flags = ["-d", "out", "--as", "npy", "--cover", shape]
    assert len(same_records("extract", *flags, "-", rows=rows_with_exact_codecs())) > 30


def test_the_records_of_packed_copies():
    """Only the records: x264's bytes can differ between the two kinds of CPU."""
    rows = [{"path": row["path"]} for row in rows_with_exact_codecs() if row["frames"] < 200]
    flags = ["-d", "out", "--cover", "64x48"]
    assert len(same_records("pack", *flags, "-", rows=rows, with_files=False)) > 30


TRAINING = """
import hashlib, platform, sys, framepick
print(platform.machine())
sampler = framepick.Sampler("windows", num_frames=4, rate=8, clip="uniform", short="repeat-last")
crop = framepick.RandomCrop(scale=(0.3, 1), ratio=(3 / 4, 4 / 3), flip=0.5)
dataset = framepick.Dataset(sys.argv[1:], sampler, size=(48, 48), random_crop=crop)
batches = framepick.Batches(dataset, batch_size=2)
for epoch in range(5):
    for keys in batches:
        batch = framepick.collate([dataset[key] for key in keys])
        print(batch["path"], hashlib.sha256(batch["video"]).hexdigest())
"""


def test_the_batches_of_the_python_package():
    def train(*python, path):
        words = [*python, "-B", "-c", TRAINING, *SAMPLES.glob("*.m*"), SAMPLES / "web.webm"]
        env = {**os.environ, "PYTHONPATH": path, "PYTHONHOME": "/usr"}
        return subprocess.check_output(words, env=env, text=True).splitlines()

    (python,) = ARM_BUILD.glob("python3/usr/bin/python3.*")
    packages = f"{ARM_BUILD}/python:{ARM_BUILD}/python3/usr/lib/python3/dist-packages"
    machine, *batches = train("qemu-aarch64", python, path=packages)
    assert machine == "aarch64" and len(set(batches)) == 10
    assert batches == train("/usr/bin/python3", path=f"{BUILD}/python")[1:]
