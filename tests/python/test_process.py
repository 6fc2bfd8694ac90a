"""The package is a guest in the application's process: it never forks it or ends it."""

import os
import pathlib
import subprocess
import sys

import framepick
from support import IS_SANITIZED, jsonl

RUN_OUT_OF_MEMORY = """
import resource
import sys

import framepick

dataset = framepick.Dataset("c.jsonl")
sampler = framepick.Sampler("first")
small = dataset.record(0)
with open("/proc/self/statm") as statm:
    used = int(statm.read().split()[0]) * resource.getpagesize()
if sys.argv[1] == "limit":
    resource.setrlimit(resource.RLIMIT_AS, (used + (8 << 20), resource.RLIM_INFINITY))
for call in (lambda: dataset.record(1), lambda: framepick.Dataset("many.jsonl", sampler)):
    try:
        call()
    except framepick.Error as error:
        print(error.cause, error)
assert dataset.record(0) == small
"""


def test_the_library_cannot_fork_or_exit():
    library = pathlib.Path(framepick.__file__).with_name("libframepick-python.so")
    listing = subprocess.run(["nm", "-D", "-u", library], capture_output=True, check=True).stdout
    imported = {line.split()[-1].split("@")[0] for line in listing.decode().splitlines()}
    assert "malloc" in imported
    assert not imported & {"fork", "prctl", "eventfd", "getopt_long", "_exit", "exit"}


def test_running_out_of_memory_raises_and_the_dataset_goes_on():
    rows = [{"path": "small", "indices": [0]}, {"path": "large", "indices": [0] * 4_000_000}]
    pathlib.Path("c.jsonl").write_text(jsonl(rows))
    row = {"path": "a", "frames": 9, "caption": "x" * 1000}
    pathlib.Path("many.jsonl").write_text(jsonl([row] * 100_000))
    # A sanitizer cannot run in a limited address space, so it is told to refuse large blocks.
    refuse = "allocator_may_return_null=1:max_allocation_size_mb=20:detect_leaks=0:log_path=asan"
    env = {**os.environ, "ASAN_OPTIONS": refuse}
    words = [sys.executable, "-c", RUN_OUT_OF_MEMORY, "sanitizer" if IS_SANITIZED else "limit"]
    done = subprocess.run(words, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert [line[:24] for line in done.stdout.splitlines()] == ["unreadable out of memory"] * 2
