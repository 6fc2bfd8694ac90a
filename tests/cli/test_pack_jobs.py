"""pack as a job: tars, workers, shards, kills and a full disk."""

import json
import os
import pathlib
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import time

import pytest
from support import faults, jsonl, load, records, refusal, run, started, state_of, wait_for

ROWS = 40
PACK = ["pack", "-d", "packed", "--size", 32, "--per-clip", "caption", "catalog"]
TARS = ["--as", "tar", "--shard-size", "60kB"]
OUTPUTS = ["-o", "out", "--rejects", "bad", "--resume"]
each_kind = pytest.mark.parametrize("kind", [[], TARS], ids=["mp4", "tar"])


@pytest.fixture(autouse=True)
def _catalog(_scratch):
    """Each row has two clips. Row 5 names no file, and the last two are equal."""
    rows = [
        {
            "path": "gone.mp4" if number == 5 else ("a.mp4", "b.webm")[number % 2],
            "clips": [[number, number + 9], [number + 5, number + 12]],
            "caption": [f"first of {number}", f"second of {number}"],
        }
        for number in [*range(ROWS - 1), ROWS - 2]
    ]
    pathlib.Path("catalog").write_text(jsonl(rows))


def files_in(folder):
    paths = pathlib.Path(folder).rglob("*")
    return {str(path): path.read_bytes() for path in paths if path.is_file()}


def take_results():
    """All that a job has written, which is then removed."""
    results = files_in("packed") | {
        name: pathlib.Path(name).read_bytes() for name in ("out", "bad")
    }
    shutil.rmtree("packed")
    for name in ("out", "bad", "out.state"):
        os.remove(name)
    return results


def results_of(*job):
    run(*job, status=1)
    return take_results()


def test_tars_hold_the_copies_and_their_records():
    files = records(*PACK, status=1)
    copies = [pathlib.Path(record.pop("path")).read_bytes() for record in files]
    shutil.rmtree("packed")
    catalog = records(*PACK, *TARS, status=1)

    tars, members = sorted(pathlib.Path("packed").iterdir()), {}
    assert [tar.name for tar in tars] == [f"shard-{number:06d}.tar" for number in range(len(tars))]
    assert len(tars) > 3
    assert all(50000 < tar.stat().st_size <= 60000 for tar in tars[:-1])
    for path in tars:
        with tarfile.open(path) as tar:
            members |= {f"{path}/{member.name}": tar.extractfile(member).read() for member in tar}
    names = [record["path"] for record in catalog]
    assert [*members] == [name[:-3] + ending for name in names for ending in ("mp4", "json")]
    assert [members[name] for name in names] == copies
    assert [json.loads(members[name[:-3] + "json"]) for name in names] == files
    assert catalog == [{"path": name, **rest} for name, rest in zip(names, files, strict=True)]

    manifest = run("sample", "--catalog", "-", stdin=jsonl(catalog)).stdout
    run("verify", "-", stdin=manifest)


def test_a_copy_that_is_larger_than_a_tar_gets_its_own():
    catalog = records(*PACK, "--as", "tar", "--shard-size", 1, status=1)
    assert len(os.listdir("packed")) == len(catalog) == 2 * (ROWS - 1)


@each_kind
def test_workers_change_no_byte(kind):
    job = [*PACK, *kind, *OUTPUTS]
    assert (
        results_of(*job, "-j", 1) == results_of(*job, "-j", 5) == results_of(*job, "--in-process")
    )


@each_kind
def test_killed_at_random_moments(kind):
    job, draw, kills = [*PACK, *kind, *OUTPUTS], random.Random(7), 0
    clean = results_of(*job)
    slow = {"env": faults(delay_us=3000), "stderr": subprocess.DEVNULL}
    while kills < 15:
        with started(*job, "-j", draw.randint(1, 4), **slow) as process:
            wait_for(lambda: process.poll() or state_of("out").get("pid") == process.pid)
            time.sleep(draw.uniform(0, 0.5))
            process.send_signal(draw.choice([signal.SIGKILL, signal.SIGTERM]))
            kills += process.wait() < 0
        for path in pathlib.Path("packed").glob("[!.]*"):
            assert path.suffix == ".part" or path.read_bytes() == clean[str(path)]
        if state_of("out").get("state") == "done":
            assert results_of(*job) == clean
    assert results_of(*job) == clean


@pytest.mark.parametrize(("kind", "most"), [([], 1000), (TARS, 1000), (TARS, 45000)])
def test_a_full_disk_rejects_nothing_and_is_resumable(kind, most):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    job = [*PACK, *kind, *OUTPUTS]
    clean = results_of(*job)
    assert "File too large" in run(*job, status=2, preexec_fn=limit).err
    assert "cannot write" in run("status", "out", status=4).stdout.decode()
    assert results_of(*job) == clean


@each_kind
def test_shards_share_a_folder_and_merge(kind):
    def contents(catalog):
        return sorted((row["caption"], row["source_path"], row["frames"]) for row in catalog)

    wanted = contents(records(*PACK, status=1))
    shutil.rmtree("packed")
    for shard in range(3):
        run(*PACK, *kind, "--shard", f"{shard}/3", "-o", "part-{shard}.parquet", status=None)
    parts = sorted(pathlib.Path().glob("part-*.parquet"))
    run("status", *parts)
    run("merge", *parts, "-o", "all.jsonl", status=None)
    assert contents(load("all.jsonl")) == wanted
    run("verify", "-", stdin=run("sample", "--catalog", "all.jsonl").stdout)


def test_no_tar_is_replaced_by_other_bytes():
    run(*PACK, *TARS, status=1)
    before = files_in("packed")
    run(*PACK, *TARS, status=1)
    assert "packed/shard-000000.tar" in run(*PACK, *TARS, "--quality", 30, status=2).err
    assert files_in("packed") == before


@pytest.mark.parametrize("outputs", [[], OUTPUTS], ids=["pipe", "file"])
def test_no_worker_writes_after_a_failed_job_has_cleaned_up(outputs):
    run(*PACK, *TARS, status=1)
    before = sorted(os.listdir("packed"))
    job = [*PACK, *TARS, *outputs, "--quality", 30, "-j", 4]
    assert "from another job" in run(*job, status=2, env=faults(rmdir=1)).err
    assert sorted(os.listdir("packed")) == before


@pytest.mark.parametrize("flags", [([], ["--shard", "1/2"]), (["--shard", "0/2"], [])])
def test_jobs_with_and_without_shards_share_no_folder(flags):
    run(*PACK, *TARS, *flags[0], status=None)
    before = files_in("packed")
    assert "000000.tar is another job's" in refusal(*PACK, *TARS, *flags[1])
    assert files_in("packed") == before


def test_a_shorter_job_does_not_hide_a_longer_ones_last_tars():
    job = [*PACK, "--as", "tar", "--shard-size", 1]
    run(*job, status=1)
    before = files_in("packed")
    pathlib.Path("catalog").write_text(jsonl(load("catalog")[:2]))
    assert "shard-000004.tar is another job's" in refusal(*job, "-q", *OUTPUTS)
    assert files_in("packed").items() >= before.items()
    for name in sorted(before)[4:]:
        os.remove(name)
    run(*job, *OUTPUTS)
    assert files_in("packed") == {name: before[name] for name in sorted(before)[:4]}
    assert len(load("out")) == 4


def test_resuming_needs_the_same_settings_and_the_earlier_tars():
    job = [*PACK, *TARS, *OUTPUTS]
    with started(*job, "-j", 1, env=faults(delay_us=20000)) as process:
        wait_for(lambda: os.path.exists("packed/shard-000000.tar"))
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert "gop" in refusal(*job, "--gop", 5)
    os.remove("packed/shard-000000.tar")
    assert "shard-000000.tar is missing" in refusal(*job)


def test_a_remote_source_gives_the_same_copy(store):
    rows = [{"path": path, "clips": [[30, 60]]} for path in ("a.mp4", "s3://lab/a.mp4")]
    local, remote = records("pack", "-d", "packed", "--remote", "s3://lab/", "-", stdin=jsonl(rows))
    assert remote["source_path"] == "s3://lab/a.mp4"
    assert pathlib.Path(remote["path"]).read_bytes() == pathlib.Path(local["path"]).read_bytes()
