"""The machine's trouble is not the video's."""

import pathlib
import resource
import signal
import subprocess

import numpy as np
import pytest
from support import (
    CLIPS,
    causes,
    faults,
    jsonl,
    load,
    needs_address_limit,
    parse,
    run,
    with_rejects,
)

MIB = 1 << 20


def run_within(size, *args, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (size, size))

    flags = ["-j", "1", "--rejects", "bad"]
    return run(*args, *flags, status=None, preexec_fn=limit, **options)


def least_memory():
    """What a small file takes, which depends on the libraries."""
    sizes = range(32 * MIB, 4096 * MIB, 16 * MIB)
    return next(size for size in sizes if not run_within(size, "probe", "b.webm").returncode)


def answers_as_memory_grows(*args, **options):
    """The output of the first run that succeeds. Those before it must say why they did not."""
    least, refusals = least_memory(), 0
    for size in range(least, least + 1024 * MIB, 12 * MIB):
        done = run_within(size, *args, **options)
        if done.returncode == 0:
            assert refusals, "the limit must bite"
            return parse(done.stdout)
        assert done.stdout == b""
        assert "out of memory" in done.err or "SIGSEGV" in done.err
        refusals += done.returncode == 1 and causes(load("bad")) == ["unreadable"]
    raise AssertionError("no amount was enough")


@needs_address_limit
@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("big.mp4", "libx264 -preset superfast -refs 4 -bf 3"),
        ("big.ts", "mpeg2video -bf 2"),
        ("big.webm", "libvpx-vp9 -deadline realtime -cpu-used 8"),
    ],
)
def test_too_little_memory_is_never_a_count_or_a_picture(name, codec):
    source = ["-f", "lavfi", "-i", "testsrc2=s=3840x2160", "-frames:v", "8", "-c:v"]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *source, *codec.split(), name], check=True)
    count = ["probe", "--count", "decode", name]
    assert answers_as_memory_grows(*count) == parse(run(*count).stdout)

    flags = ["--as", "npy", "--size", "64", "-"]
    rows = jsonl([{"path": name, "indices": [2, 7]}])
    (got,) = answers_as_memory_grows("extract", "-d", "tight", *flags, stdin=rows)
    (want,) = parse(run("extract", "-d", "free", *flags, stdin=rows).stdout)
    assert np.array_equal(np.load(got["files"][0]), np.load(want["files"][0]))


@needs_address_limit
def test_a_row_that_needs_too_much_memory_costs_only_itself():
    pathlib.Path("rows").write_text("path,frames\nhuge,10000000\nsmall,3\n")
    done = run_within(least_memory() + 48 * MIB, "sample", "-s", "all", "--catalog", "rows")
    assert [record["path"] for record in parse(done.stdout)] == ["small"]
    assert [(r["cause"], r["message"][:13]) for r in load("bad")] == [
        ("unreadable", "out of memory")
    ]


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL])
def test_a_crash_names_its_signal(number):
    def no_core():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    env = faults(crash="a.mp4", signal=int(number))
    _, (reject,) = with_rejects("probe", "a.mp4", env=env, preexec_fn=no_core)
    assert reject["cause"] == "crashed"
    assert number.name in reject["message"]


def test_an_allocation_that_succeeds_is_no_failure_whatever_errno_says():
    names = ["a.mp4", "b.webm", CLIPS / "truncated.ts"]
    job = ["sample", "-n", "3", "--count", "decode", "--scores", *names]
    rows = run(*job, env=faults(errno=1)).stdout
    assert rows == run(*job).stdout
    run("extract", "-d", "out", "--size", "32", "-", stdin=rows, env=faults(errno=1))
