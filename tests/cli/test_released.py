"""What the released program stored, in tests/data/released, still opens."""

import json
import pathlib
import shutil

import pytest
from support import SOURCE, causes, load, parse, records, run, state_of

SAMPLER = ["-s", "adaptive", "--lengths", "5", "--seed", "7"]


@pytest.fixture(autouse=True)
def _stored(_scratch):
    """A state is only good for its own FFmpeg, so the stored ones are told that this one is."""
    shutil.copytree(SOURCE / "tests/data/released", ".", dirs_exist_ok=True)
    libraries = run("--version").stdout.decode().split("FFmpeg: ")[1].strip()
    for path in pathlib.Path().glob("*.state"):
        text = path.read_text()
        path.write_text(text.replace(json.loads(text)["settings"]["FFmpeg"], libraries))


def today(name):
    """A stored manifest. WebM has come to be counted by a cheaper tier."""
    return pathlib.Path(name).read_bytes().replace(b'"counted_by":"scan"', b'"counted_by":"index"')


def test_its_manifest_is_what_a_run_gives_today():
    done = run("sample", "--from", "list.csv", *SAMPLER, "--timestamps", status=1)
    assert done.stdout == today("manifest.jsonl")
    assert records("verify", "--count", "decode", "manifest.jsonl") == []
    assert records("report", "--json", "manifest.jsonl")[0]["records"] == 2
    written = records("extract", "-d", "out", "--as", "npy", "manifest.jsonl")
    assert [record.pop("files") for record in written] == [
        ["out/a.mp4.8d99ade833f7.npy"],
        ["out/b.webm.06c703d5819f.npy"],
    ]
    assert written == load("manifest.jsonl")


def test_its_catalog_gives_its_manifest():
    want = [{k: v for k, v in r.items() if k != "timestamps"} for r in load("manifest.jsonl")]
    assert records("sample", "--catalog", "catalog.csv", *SAMPLER) == want


def test_its_stopped_job_resumes():
    assert state_of("stopped.jsonl")["done"] > 0
    assert "framepick" not in state_of("stopped.jsonl")
    job = ["--resume", "-o", "stopped.jsonl", "--rejects", "stopped.rejects"]
    done = run("sample", "--from", "list.csv", *SAMPLER, "--timestamps", *job, status=1)
    assert "done before" in done.err
    assert today("stopped.jsonl") == today("manifest.jsonl")
    assert causes(load("stopped.rejects")) == ["not_found"]
    assert state_of("stopped.jsonl")["framepick"] == run("--version").stdout.decode().split()[1]


def test_its_shard_merges_with_a_new_one():
    assert load("shard-0.jsonl")
    run("probe", "--from", "list.csv", "--shard", "1/2", "-o", "shard-1.jsonl", status=None)
    run("status", "shard-0.jsonl", "shard-1.jsonl")
    run("merge", "-o", "all.jsonl", "shard-0.jsonl", "shard-1.jsonl")
    whole = records("probe", "--from", "list.csv", status=1)
    assert sorted(parse(today("all.jsonl")), key=lambda record: record["path"]) == whole
