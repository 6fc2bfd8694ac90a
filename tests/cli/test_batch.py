"""Resuming, shards, status and merge."""

import json
import os
import pathlib
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support import (
    PROGRAM,
    SAMPLES,
    SOURCE,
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

SAMPLER = ["-s", "adaptive", "--lengths", "5,95", "--strides", "1,2"]
JOB = ["sample", *SAMPLER, "--from", "list", "-o", "out", "--rejects", "bad", "--resume"]
SLOW = faults(delay_us=2000)
SLOWER = faults(delay_us=20000)


def read(*names):
    return [pathlib.Path(name).read_bytes() for name in names]


def write_list(count):
    os.makedirs("data", exist_ok=True)
    for number in range(count):
        if number % 37 != 5:
            shutil.copyfile("a.mp4", f"data/{number}.mp4")
    pathlib.Path("list").write_text("".join(f"data/{number}.mp4\n" for number in range(count)))


@pytest.fixture
def clean(_scratch):
    """The manifest and rejects of a run that was never stopped."""
    write_list(600)
    run("sample", *SAMPLER, "--from", "list", "-o", "clean", "--rejects", "clean-bad", status=1)
    return read("clean", "clean-bad")


def interrupt(job=JOB, number=signal.SIGTERM, output="out"):
    with started(*job, "-j", "1", env=SLOWER) as process:
        wait_for(lambda: state_of(output).get("done") and state_of(output)["total"] >= 0)
        process.send_signal(number)
        assert process.wait() == -number
    assert not os.path.exists(output)


def has_begun(process):
    return process.poll() is not None or state_of("out").get("pid") == process.pid


def test_killed_at_100_random_moments(clean):
    draw, kills, checkpoints = random.Random(4), 0, set()
    while kills < 100:
        with started(
            *JOB, "-j", draw.randint(1, 5), env=SLOW, stderr=subprocess.DEVNULL
        ) as process:
            if draw.random() < 0.8:  # mostly in the work, however long this machine takes to start
                wait_for(lambda: has_begun(process))
            time.sleep(draw.uniform(0, 0.3))
            process.send_signal(draw.choice([signal.SIGKILL] * 4 + [signal.SIGTERM]))
            assert process.wait() in (1, -signal.SIGKILL, -signal.SIGTERM)
        kills += process.returncode < 0
        checkpoints.add(state_of("out").get("consumed"))
        if process.returncode == 1 or state_of("out").get("state") == "done":
            assert read("out", "bad") == clean
            for name in ("out", "bad", "out.state"):
                os.remove(name)
    run(*JOB, status=1)
    assert read("out", "bad") == clean
    assert len(checkpoints) > 5, "the kills must meet real checkpoints"


def test_a_finished_job_is_left_alone(clean):
    run(*JOB, status=1)
    before = snapshot()
    assert "600 done before" in run(*JOB, status=1, env=faults(crash="mp4")).err
    assert snapshot() == before
    with open("list", "a") as file:
        file.write("a.mp4\n")
    assert "inputs have changed" in refusal(*JOB)
    assert read("out", "bad") == clean


@pytest.mark.parametrize("renamed", [[], ["bad"], ["bad", "out"]])
def test_a_kill_between_the_last_renames(clean, renamed):
    run(*JOB, status=1)
    for name in {"bad", "out"} - set(renamed):
        os.rename(name, f"{name}.part")
    pathlib.Path("out.state").write_text(json.dumps({**state_of("out"), "state": "running"}))
    run(*JOB, status=1)
    assert (read("out", "bad"), state_of("out")["state"]) == (clean, "done")


def test_what_a_power_cut_leaves_after_the_checkpoint_is_dropped(clean):
    interrupt(number=signal.SIGKILL)
    with open("out.part", "ab") as part:
        part.write(bytes(5000))
    run(*JOB, status=1)
    assert read("out", "bad") == clean


def test_changes_are_refused_and_nothing_is_overwritten(clean):
    interrupt()
    before = snapshot()
    assert '--seed was "0", and is "1"' in refusal(*JOB, "--seed", "1")
    assert "--lengths" in refusal(*JOB, "--lengths", "5")
    assert "--resume" in refusal(*JOB[:-1])
    assert snapshot() == before
    damage = [
        ("list", lambda data: data.replace(b"/0.mp4", b"/1.mp4"), "inputs have changed"),
        ("list", lambda data: data.replace(b"/599.mp4", b"/1.mp4"), "inputs have changed"),
        ("out.part", lambda data: data[:-9], "out.part is missing, cut short or changed"),
        ("out.part", lambda data: data.replace(b"h264", b"h265", 1), "changed"),
        ("out.state", lambda data: data[:99], "damaged"),
        ("out.state", lambda data: data.replace(b'"consumed"', b'"x"'), "damaged"),
        ("out.state", lambda data: data.replace(b'"version":1', b'"version":9'), "version 9"),
    ]
    for name, change, words in damage:
        path = pathlib.Path(name)
        path.write_bytes(change(before[path]))
        changed = snapshot()
        assert words in refusal(*JOB)
        assert snapshot() == changed
        path.write_bytes(before[path])
    run(*JOB, status=1)
    assert read("out", "bad") == clean


def test_a_second_run_on_one_output_is_refused(clean):
    with started(*JOB, env=faults(hang="/9.mp4")):
        wait_for(lambda: state_of("out"))
        assert "another run" in refusal(*JOB)


def test_a_full_disk_is_resumable(clean):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (90000, 90000))

    assert "cannot write out" in run(*JOB, status=2, preexec_fn=limit).err
    assert "cannot write out" in run("status", "out", status=4).stdout.decode()
    run(*JOB, status=1)
    assert read("out", "bad") == clean


def test_a_lost_mount_stops_the_run_and_rejects_nothing(clean):
    with started(*JOB, "-j", "3", env=SLOWER) as process:
        wait_for(lambda: os.path.exists("out.part") and os.path.getsize("out.part"))
        os.rename("data", "away")
        assert process.wait() == 2
    assert "mount" in run(*JOB, status=2).err
    os.rename("away", "data")
    run(*JOB, status=1)
    assert read("out", "bad") == clean


def test_a_hung_mount_stops_the_run_too(clean):
    env = {**SLOWER, **faults(hang="/data/", **{"while": os.path.abspath("hung")})}
    with started(*JOB, "-j", "2", "--timeout", "0.5", env=env) as process:
        wait_for(lambda: os.path.exists("out.part") and os.path.getsize("out.part"))
        pathlib.Path("hung").touch()
        assert process.wait() == 2
    run(*JOB, status=1)
    assert read("out", "bad") == clean


def test_many_missing_videos_are_no_lost_mount():
    done = run("probe", stdin="a.mp4\n" + "gone.mp4\n" * 3000 + "b.webm\n", status=1)
    assert "2 records, 0 too short, 3000 failed" in done.err


def write_inputs(kind):
    write_list(300)
    rows = [{"path": f"data/{number}.mp4", "frames": 9, "id": number} for number in range(300)]
    texts = {
        "csv": "id,path\n" + "".join(f"{row['id']},{row['path']}\n" for row in rows),
        "json": json.dumps(rows, indent=1),
        "jsonl": jsonl(rows) + "broken\n",
        "labels": "".join(f"{row['path']} {row['id']}\n" for row in rows),
    }
    if kind == "tar":
        subprocess.run(["tar", "-cf", "s.tar", "data"], check=True)
    if kind in texts:
        pathlib.Path("rows").write_text(texts[kind])
    return ["--from", "rows"] if kind in texts else ["s.tar" if kind == "tar" else "data"]


def run_shards(*flags, count=3, output="p-{shard}"):
    for number in range(count):
        run(*flags, "--shard", f"{number}/{count}", "-o", output, status=None)


@pytest.mark.parametrize("kind", ["folder", "tar", "csv", "json", "jsonl", "labels"])
def test_every_kind_of_input_resumes_and_shards(kind):
    job = ["sample", *SAMPLER, *write_inputs(kind), "--format", "csv"]
    whole = run(*job, status=None).stdout
    interrupt([*job, "-o", "out"])
    run(*job, "-o", "out", "--resume", status=None)
    assert read("out") == [whole]
    run_shards(*job)
    run("merge", "-o", "all", "p-00002", "p-00000", "p-00001")
    merged = read("all")[0].splitlines()
    assert (merged[0], sorted(merged)) == (whole.splitlines()[0], sorted(whole.splitlines()))
    assert all(70 < len(part.splitlines()) < 130 for part in read("p-00000", "p-00001", "p-00002"))


def test_a_piped_catalog_resumes_by_its_hash():
    rows = jsonl({"path": f"{number}.mp4", "frames": 50} for number in range(99))
    job = ["sample", "--catalog", "-", "-o", "out", "--resume"]
    with started(*job, stdin=subprocess.PIPE) as process:
        process.stdin.write(rows.encode())
        process.stdin.flush()
        wait_for(lambda: state_of("out").get("done") == 99)
    assert "inputs have changed" in refusal(*job, stdin=rows.replace("50", "51", 1))
    run(*job, stdin=rows * 2)
    assert load("out") == records("sample", "--catalog", "-", stdin=rows * 2)


def test_merge_refuses_what_does_not_belong(clean):
    job = ["probe", "--from", "list"]
    run_shards(*job)
    run(*job, "--shard", "2/3", "--count", "scan", "-o", "settings", status=None)
    run("probe", "data", "--shard", "2/3", "-o", "other")
    interrupt([*job, "--shard", "2/3", "-o", "half"], output="half")
    for last, words in [
        ([], "missing: 2"),
        (["none"], "none is missing"),
        (["half"], "unfinished"),
        (["p-00001", "p-00002"], "repeated"),
        (["settings"], "--count"),
        (["other"], "another list"),
    ]:
        assert words in refusal("merge", "-o", "all", "p-00000", "p-00001", *last)
    os.truncate("p-00002", 10)
    assert "cut short" in refusal("merge", "-o", "all", "p-{shard}")
    assert not list(pathlib.Path().glob("all*"))


def status(expected):
    return records("status", "--json", "p-{shard}", status=expected)[0]


def test_status_follows_a_job_through_its_states(clean):
    job = ["probe", "--from", "list", "-o", "p-{shard}", "--resume", "--shard"]
    assert status(3)["shards_reported"] == 0
    run(*job, "0/3", status=None)
    assert (status(3)["missing"], status(3)["shards"][0]["state"]) == ([1, 2], "done")
    assert b"1 of 3 shards reported; missing: 1-2" in run("status", "p-00000", status=3).stdout
    with started(*job, "1/3", "-j", "2", env=faults(delay_us=200000)):
        wait_for(lambda: state_of("p-00001").get("done"))
        running = status(3)["shards"][1]
        assert (running["state"], len(running["workers"])) == ("running", 2)
        assert running["rate"] > 0 < running["eta_seconds"]
    assert status(4)["state"] == "stalled"
    interrupt([*job, "2/3"], output="p-00002")
    assert (status(4)["state"], status(4)["shards"][2]["error"]) == ("failed", "stopped by SIGTERM")
    run_shards(*job[:-1])
    assert [status(0)[key] for key in ("done", "total", "rejects")] == [600, 600, {"not_found": 17}]


def test_a_shard_that_cannot_start_says_why():
    refusal("probe", "--root", "unmounted", "--shard", "0/2", "-o", "p-{shard}")
    assert "--root unmounted" in status(4)["shards"][0]["error"]


def test_status_rolls_up_other_machines(clean):
    run_shards("probe", "--from", "list")
    for number in range(3):
        name = f"p-0000{number}"
        changes = {
            "state": "running",
            "host": f"n{number}",
            "rate": number + 1,
            "total": 300,
            "done": 100,
        }
        pathlib.Path(f"{name}.state").write_text(json.dumps({**state_of(name), **changes}))
    assert [status(3)[key] for key in ("hosts", "rate", "eta_seconds", "done")] == [
        "n0 +2",
        6,
        200,
        300,
    ]
    assert b"n0, n1" in run("status", "p-00000", "p-00001.state", status=3).stdout
    pathlib.Path("p-00001.state").write_text(json.dumps({**state_of("p-00001"), "updated": 1}))
    assert status(4)["state"] == "stalled"


ARRAY = """
set -eu
until_true() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; squeue; exit 1; }
read -r array _ < <("$SLURM_SAMPLES/submit" list parts 4)
until_true 'grep -qs "\\"done\\":[1-9]" parts/part-00000.jsonl.state'
scontrol requeue "${array}_0"
until_true 'grep -qs SIGTERM parts/part-00000.jsonl.state'
rm hung
until_true '[ -e parts/rejects.jsonl ]'
cp parts/catalog.jsonl first.jsonl

rm parts/part-00002.* parts/catalog.jsonl parts/rejects.jsonl
TASKS=2 "$SLURM_SAMPLES/submit" list parts 4
until_true '[ -e parts/rejects.jsonl ] && [ -z "$(squeue --noheader)" ]'
"""


def test_slurm_array_with_a_requeued_task():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
        pytest.skip("Slurm is absent, or this is not root")
    write_list(400)
    # Task 0 hangs on its last video until it has been requeued.
    last = records("probe", "--from", "list", "--shard", "0/4", status=None)[-1]["path"]
    pathlib.Path("hung").touch()
    preload = faults(hang=last, **{"while": os.path.abspath("hung")})
    words = " ".join(
        f"{k}={v}" for k, v in preload.items() if k.startswith(("FAULT_", "LD_PRELOAD"))
    )
    pathlib.Path("wrapper").write_text(f'#!/bin/sh\nexec env {words} {PROGRAM} "$@"\n')
    os.chmod("wrapper", 0o755)
    env = {
        **os.environ,
        "FRAMEPICK": os.path.abspath("wrapper"),
        "SLURM_SAMPLES": SAMPLES / "slurm",
    }
    subprocess.run(
        [SOURCE / "tests/with-slurm", "bash", "-c", ARRAY], env=env, check=True, timeout=400
    )
    whole = sorted(run("probe", "--from", "list", status=1).stdout.splitlines())
    assert [sorted(text.splitlines()) for text in read("first.jsonl", "parts/catalog.jsonl")] == [
        whole
    ] * 2
    assert b"done before" in read("parts/log-0.txt")[0]
    assert len(load("parts/rejects.jsonl")) == 11
