"""The workers, progress, and what a dead or silent worker costs."""

import os
import pathlib
import pty
import re
import shutil
import signal
import subprocess

import pytest
from support import CLIPS, causes, faults, parse, run, started, wait_for, with_rejects, workers_of

LIST = "a.mp4\nb.webm\n" * 150


@pytest.fixture(autouse=True)
def _list(_scratch):
    pathlib.Path("list").write_text(LIST)


def test_the_bytes_do_not_depend_on_the_workers():
    flags = ["sample", "-s", "consecutive", "--strides", "1,2,40", "--draws", "2", CLIPS]
    ways = [["-j", "1"], ["-j", "2"], ["-j", "7"], ["--in-process"]]
    done = [run(*flags, *way, "-q", status=1) for way in ways]
    assert len({(each.stdout, each.stderr) for each in done}) == 1


def test_a_record_is_out_before_the_list_ends():
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in ("a.mp4", "b.webm"):
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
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
    with started("probe", "a.mp4", "a.mp4", "-j", "2", env=faults(hang="a.mp4")) as process:
        workers = wait_for(lambda: len(workers_of(process)) == 2 and workers_of(process))
    assert wait_for(lambda: all(map(is_gone, workers)))


def test_a_closed_pipe_ends_the_run_quietly():
    with started(
        "sample", "-s", "all", "--draws", "99", "--from", "list", stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_sigusr1_prints_progress_and_a_pipe_has_no_total():
    with started("probe", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"a.mp4\n")
        process.stdin.flush()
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
