"""The package is a guest in the application's process: it never forks it or ends it."""

import pathlib
import subprocess
import sys

import framepick
from support import jsonl, needs_address_limit

RUN_OUT_OF_MEMORY = """
import resource

import framepick

dataset = framepick.Dataset("c.jsonl")
sampler = framepick.Sampler("first")
small = dataset.record(0)
with open("/proc/self/statm") as statm:
    used = int(statm.read().split()[0]) * resource.getpagesize()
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


@needs_address_limit
def test_running_out_of_memory_raises_and_the_dataset_goes_on():
    rows = [{"path": "small", "indices": [0]}, {"path": "large", "indices": [0] * 4_000_000}]
    pathlib.Path("c.jsonl").write_text(jsonl(rows))
    row = {"path": "a", "frames": 9, "caption": "x" * 1000}
    pathlib.Path("many.jsonl").write_text(jsonl([row] * 100_000))
    done = subprocess.run([sys.executable, "-c", RUN_OUT_OF_MEMORY], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [line[:24] for line in done.stdout.splitlines()] == ["unreadable out of memory"] * 2
