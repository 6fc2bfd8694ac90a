"""No output takes the place of what a run reads, and --reuse loses nothing in silence."""

import os
import pathlib
import shutil
import signal

import pytest
from support import (
    faults,
    jsonl,
    load,
    records,
    refusal,
    run,
    snapshot,
    started,
    state_of,
    wait_for,
)

IN_PLACE = ["--reuse", "old", "-o", "old"]


def write(name, text):
    pathlib.Path(name).write_text(text)


@pytest.fixture
def old():
    """The bytes of a catalog of both videos."""
    run("probe", "a.mp4", "b.webm", "--add", "version", "-o", "old")
    return pathlib.Path("old").read_bytes()


@pytest.mark.parametrize(
    "words",
    [
        "--reuse old --rejects old",
        "--reuse old --rejects old -o new",
        "--reuse out.state.tmp -o out",
        "--reuse old --reuse old.old -o old",
        "--sidecars txt -o a.txt",
        "--sidecars txt --rejects a.txt",
        "--sidecars txt --rejects a.txt -o new",
        "--scenes {stem}.csv -o a.csv",
        "--scenes {stem}.csv --rejects a.csv",
    ],
)
def test_no_output_replaces_an_input(old, words):
    for name in ("out.state.tmp", "old.old"):
        shutil.copyfile("old", name)
    write("a.txt", "a caption\n")
    write("a.csv", "Start Frame,End Frame\n1,50\n")
    before = snapshot()
    assert "both an input and an output" in refusal("probe", "a.mp4", *words.split())
    assert snapshot() == before


def test_no_output_replaces_a_part_of_the_table_or_the_keys(store):
    os.mkdir("t")
    run("probe", "a.mp4", "-o", "t/0.parquet")
    assert "both an input" in refusal("probe", "--from", "t", "-o", "t/0.parquet")
    assert "a part of the table" in refusal("probe", "--from", "t", "-o", "t/1.parquet")
    keys = pathlib.Path.home() / ".aws/credentials"
    keys.parent.mkdir()
    keys.write_text("[default]\n")
    assert "both an input" in refusal("probe", "--remote", "s3://lab/", "-o", keys)


@pytest.mark.parametrize("name", ["old.jsonl", "old.csv", "old.parquet"])
def test_reuse_in_place_keeps_the_old_catalog_and_says_what_the_new_one_lacks(name):
    rows = jsonl({"path": path, "caption": "x", "label": 1} for path in ("a.mp4", "b.webm"))
    run("probe", "--add", "version", "-o", name, stdin=rows)
    before = pathlib.Path(name).read_bytes()
    done = run("probe", "-q", "a.mp4", "--reuse", name, "-o", name)
    assert done.err.count("\n") == 1
    assert "lacks 1 row and the columns caption, label of the old catalog" in done.err
    assert pathlib.Path(f"{name}.old").read_bytes() == before
    assert not run("probe", "-q", "a.mp4", "b.webm", "--reuse", name, "-o", name).err


@pytest.mark.parametrize(
    "words",
    [
        [*IN_PLACE, "--root", "empty"],
        [*IN_PLACE, "--where", "fps<1"],
        ["--root", "empty", "-o", "old"],
    ],
)
@pytest.mark.parametrize("more", [[], ["--resume"]])
def test_a_run_without_a_record_replaces_nothing(old, words, more):
    os.mkdir("empty")
    job = ["probe", "-", *words, *more, "--rejects", "bad"]
    for _ in range(2):
        assert "old is left as it was" in run(*job, stdin="a.mp4\nb.webm\n", status=2).err
        assert pathlib.Path("old").read_bytes() == old
        assert len(load("bad")) == 2
    assert not {"old.old", "old.part", "bad.part"} & set(os.listdir())


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_an_output_without_a_record_is_replaced_by_another(name):
    for _ in range(2):
        run("probe", "-", "-o", name, stdin="gone.mp4\n", status=1)


def test_an_empty_result_without_failures_is_a_result(old):
    run("probe", "a.mp4", "--where", "fps<1", "-o", "old")
    assert load("old") == []


def test_a_finished_job_with_reuse_is_refreshed(old):
    job = ["probe", "a.mp4", "b.webm", *IN_PLACE, "--resume"]
    run(*job)
    shutil.copyfile("b.webm", "a.mp4")
    assert "1 reused" in run(*job).err
    assert load("old") == records("probe", "a.mp4", "b.webm", "--add", "version")


def test_a_resumed_job_with_reuse_says_what_it_did_not_check_again(old):
    shutil.copyfile("a.mp4", "slow.mp4")
    job = ["probe", "a.mp4", "slow.mp4", "-j", 1, *IN_PLACE, "--resume"]
    with started(*job, env=faults(hang="slow.mp4")) as process:
        wait_for(lambda: state_of("old").get("done"))
        process.send_signal(signal.SIGTERM)
        process.wait()
    assert "may be stale" in run(*job).err
    assert pathlib.Path("old.old").read_bytes() == old


def test_every_catalog_of_reuse_counts(old):
    first, second = load("old")
    write("1", jsonl([first]))
    write("2", jsonl([{**first, "version": "1@1.0"}, second]))
    assert "2 reused" in run("probe", "./a.mp4", "b.webm", "--reuse", "1", "--reuse", "2").err


def test_reuse_says_where_no_path_matches(old):
    assert "no path matches" in run("probe", os.path.abspath("a.mp4"), "--reuse", "old").err
    os.utime("a.mp4", (1, 1))
    assert "no path matches" not in run("probe", "a.mp4", "--reuse", "old").err


@pytest.mark.parametrize(
    "words", ["probe a.mp4 -o", "probe a.mp4 --rejects", "merge part -o", "extract - -d"]
)
@pytest.mark.parametrize("url", ["s3://lab/out", "https://127.0.0.1/out"])
def test_an_output_that_is_a_url_is_refused(words, url):
    assert "outputs are local" in refusal(*words.split(), url)
    assert sorted(os.listdir()) == ["a.mp4", "b.webm"]


def refresh_in_shards(*words, status=0):
    for shard in range(2):
        job = ["--reuse", "old", "--shard", f"{shard}/2", "--resume", "-o", "part-{shard}"]
        assert run("probe", *words, *job, status=None).returncode <= status


def test_a_merge_of_refreshed_shards_keeps_the_old_catalog(old):
    write("list", "a.mp4\n")
    refresh_in_shards("--from", "list")
    assert "old lacks 1 row" in run("merge", "-o", "old", "part-{shard}").err
    assert pathlib.Path("old.old").read_bytes() == old


def test_a_merge_without_a_record_replaces_nothing(old):
    write("list", "gone.mp4\n")
    refresh_in_shards("--from", "list", status=1)
    assert "old is left as it was" in refusal("merge", "-o", "old", "part-{shard}")
    assert pathlib.Path("old").read_bytes() == old


def test_shards_whose_refresh_failed_do_not_pass_for_done(old):
    refresh_in_shards("a.mp4", "b.webm")
    refresh_in_shards("gone", status=2)
    run("status", "part-{shard}", status=4)
    refusal("merge", "-o", "new", "part-{shard}")
