"""The workers, progress, and what a dead or silent worker costs."""

import os
import pathlib
import pty
import re
import shutil
import signal
import subprocess

import pytest
from support import (
    CLIPS,
    SAMPLES,
    causes,
    children_of,
    faults,
    parse,
    records,
    run,
    started,
    state_of,
    wait_for,
    with_rejects,
    workers_of,
)

LIST = "a.mp4\nb.webm\n" * 150


@pytest.fixture(autouse=True)
def _list(_scratch):
    pathlib.Path("list").write_text(LIST)


def ask(process, name):
    process.stdin.write(f"{name}\n".encode())
    process.stdin.flush()


def test_the_bytes_do_not_depend_on_the_workers():
    flags = ["sample", "-s", "consecutive", "--strides", "1,2,40", "--draws", "2", CLIPS]
    ways = [["-j", "1"], ["-j", "2"], ["-j", "7"], ["--in-process"]]
    done = [run(*flags, *way, "-q", status=1) for way in ways]
    assert len({(each.stdout, each.stderr) for each in done}) == 1


def test_a_record_is_out_before_the_list_ends():
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in ("a.mp4", "b.webm"):
            ask(process, name)
            assert parse(process.stdout.readline())[0]["path"] == name
        process.stdin.close()
        assert process.wait() == 0


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "crashed"), ("hang", "timeout"), ("error", "unreadable")]
)
def test_a_fatal_file_costs_only_itself(fault, cause):
    shutil.copy("a.mp4", "poison.mp4")
    flags = ["probe", "-j", "2", "--timeout", "2"]
    got, rejects = with_rejects(
        *flags, stdin=f"{LIST}poison.mp4\n{LIST}", env=faults(**{fault: "poison"})
    )
    assert got == parse(run(*flags, stdin=LIST * 2).stdout)
    assert [(r["path"], r["cause"], r["line"]) for r in rejects] == [("poison.mp4", cause, 301)]


@pytest.mark.parametrize(("fault", "cause"), [("crash", "crashed"), ("hang", "timeout")])
@pytest.mark.parametrize(
    "inputs", [["shards"], ["--from", "tars"], ["--from", "tars", "-o", "out"]]
)
def test_a_fatal_tar_costs_only_itself(fault, cause, inputs):
    os.mkdir("shards")
    tars = [f"shards/{name}.tar" for name in ("a", "poison", "z")]
    for name in tars:
        shutil.copy(SAMPLES / "inputs/shard.tar", name)
    pathlib.Path("tars").write_text("\n".join(tars))
    got, rejects = with_rejects("probe", *inputs, "--timeout", "1", env=faults(**{fault: "poison"}))
    got = got or parse(pathlib.Path("out").read_bytes())
    assert got == records("probe", tars[0], tars[2])
    assert [(r["path"], r["cause"]) for r in rejects] == [(tars[1], cause)]


def test_no_process_forks_beside_threads():
    shutil.copy("a.mp4", "poison.mp4")
    listed = f"{LIST}poison.mp4\n{SAMPLES}/inputs/shard.tar\n{LIST}"
    run(
        "probe",
        "-j",
        "2",
        "-o",
        "out",
        stdin=listed,
        env=faults(crash="poison", forks="forks"),
        status=1,
    )
    threads = pathlib.Path("forks").read_text().split()
    assert len(threads) > 6
    assert set(threads) == {"1"}


def test_a_mount_check_that_crashes_ends_the_run():
    env = faults(crash="a.mp4", **{"while": "lost"})
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        ask(process, "a.mp4")
        process.stdout.readline()
        pathlib.Path("lost").touch()
        ask(process, "missing.mp4")
        assert process.wait(60) == 2
        assert b"the mount seems lost: a.mp4" in process.stderr.read()


def test_a_killed_fork_server_costs_no_finished_work():
    flags = ["probe", "-j", "1", "--resume", "-o", "out"]
    with started(*flags, stdin=subprocess.PIPE) as process:
        ask(process, "a.mp4")
        wait_for(lambda: state_of("out").get("done"))
        for pid in children_of(process):
            os.kill(pid, signal.SIGKILL)
        ask(process, "b.webm")
        assert process.wait(60) == 2
        assert b"the process that forks them was killed" in process.stderr.read()
    assert "1 done before" in run(*flags, stdin="a.mp4\nb.webm\n").err
    assert pathlib.Path("out").read_bytes() == run("probe", "a.mp4", "b.webm").stdout


def test_slow_progress_is_no_timeout():
    run(
        "probe",
        CLIPS / "fragmented.mp4",
        CLIPS / "long.mkv",
        "--timeout",
        "1",
        env=faults(delay_us=300000),
    )


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_that_is_killed_or_stopped(number):
    flags = [
        "probe",
        "--from",
        "list",
        "-j",
        "2",
        "--timeout",
        "1",
        "-o",
        "out",
        "--rejects",
        "bad",
    ]
    with started(*flags, env=faults(delay_us=3000)) as process:
        wait_for(lambda: os.path.exists("out.part") and os.path.getsize("out.part"))
        os.kill(workers_of(process)[0], number)
        process.wait()
    lost = causes(parse(pathlib.Path("bad").read_bytes()))
    assert lost in ([[]] if number == signal.SIGKILL else [[], ["timeout"]])
    assert len(pathlib.Path("out").read_bytes().splitlines()) + len(lost) == 300


def is_gone(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_no_worker_outlives_its_supervisor():
    with started("probe", "a.mp4", "./a.mp4", "-j", "2", env=faults(hang="a.mp4")) as process:
        children = wait_for(lambda: len(workers_of(process)) == 2 and children_of(process))
    assert wait_for(lambda: all(map(is_gone, children)))


def test_a_closed_pipe_ends_the_run_quietly():
    with started(
        "sample", "-s", "all", "--draws", "99", "--from", "list", stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_sigusr1_prints_progress_and_a_pipe_has_no_total():
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        ask(process, "a.mp4")
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        assert re.fullmatch(
            rb"framepick: 1 files, .*/s, .*B/s, 0 rejects\n", process.stderr.readline()
        )


def test_progress_for_logs_is_plain_lines():
    done = run("probe", "--from", "list", "--progress", "always")
    assert "100% 300/300 files" in done.err
    assert not re.search("[\r\033]", done.err)
    assert len(parse(done.stdout)) == 300


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_bar(no_color):
    screen, terminal = pty.openpty()
    env = {**faults(delay_us=2000), "NO_COLOR": no_color, "TERM": "xterm"}
    with started("probe", "--from", "list", "-o", "out", "-j", "1", stderr=terminal, env=env):
        shown = b""
        while b"300 records" not in shown:
            shown += os.read(screen, 4096)
    assert re.search(rb"#+-+.*\] \d+% \d+/300 files, .*ETA \d+s", shown)
    assert (b"\033[32m" in shown) == (not no_color)
