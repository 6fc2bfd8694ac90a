"""Whole-process measurements, and the cost of one more line of input."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

Command = Sequence[str | Path]
Case = tuple[Command, Sequence[str], str]  # a command, its lines of input, and their header


@dataclass
class Cost:
    cpu: float  # seconds, user and system, of every process
    wall: float
    reads: float  # read calls, and the bytes that they gave
    read_bytes: float
    peak_bytes: float  # of the largest process


def output(command: Command, lines: Sequence[str] = ()) -> list[str]:
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return done.stdout.splitlines()


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:,.{2 if seconds < 1e-5 else 1 if seconds < 1e-3 else 0}f} us"


def read_counters() -> tuple[int, int]:
    """Linux adds a child's reads to its parent's when it is reaped."""
    fields = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return int(fields["syscr"]), int(fields["rchar"])


def run(command: Command, stdin: Path, env: Mapping[str, str] | None = None) -> Cost:
    # GNU time forks from a small process. A child of Python would inherit Python's peak.
    with stdin.open("rb") as source, tempfile.NamedTemporaryFile("r") as peak:
        before, start = read_counters(), time.perf_counter()
        process = subprocess.Popen(
            ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, after = time.perf_counter() - start, read_counters()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1, 123):  # some inputs may fail; 123 is xargs for that
            raise SystemExit(f"exit status {process.returncode}: {command}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, wall, after[0] - before[0], after[1] - before[1], int(peak.read()) * 1024)


def median(costs: Sequence[Cost]) -> Cost:
    columns = zip(*map(astuple, costs), strict=True)
    return Cost(*(float(statistics.median(column)) for column in columns))


@dataclass
class Meter:
    scratch: Path
    seconds: float  # of work in a run, beyond its start-up
    rounds: int

    def write(self, lines: Sequence[str], repeats: int, header: str = "") -> Path:
        path = self.scratch / "input"
        with path.open("w") as file:
            file.write(header)
            text = "".join(f"{line}\n" for line in lines)
            file.writelines(text for _ in range(repeats))
        return path

    def each(
        self,
        command: Command,
        lines: Sequence[str],
        header: str = "",
        env: Mapping[str, str] | None = None,
    ) -> Cost:
        """The cost of a line: a run on the lines repeated, less a run on the lines once."""
        run(command, self.write(lines, 1, header), env)  # warms the caches
        once = median([run(command, self.write(lines, 1, header), env) for _ in range(self.rounds)])
        repeats = 2
        while True:
            path = self.write(lines, repeats, header)
            first = run(command, path, env)
            if first.wall - once.wall >= max(self.seconds, once.wall / 2):
                break
            wanted = 1.3 * max(self.seconds, once.wall / 2) / max(first.wall - once.wall, 0.02)
            repeats = 1 + round((repeats - 1) * min(max(wanted, 2), 50))
        many = median([first, *(run(command, path, env) for _ in range(self.rounds - 1))])
        added = (repeats - 1) * len(lines)
        pairs = zip(astuple(many), astuple(once), strict=True)
        cost = Cost(*((large - small) / added for large, small in pairs))
        cost.peak_bytes = many.peak_bytes
        return cost

    def in_turns(self, *cases: Case) -> list[float]:
        """The CPU of a line of the first case, then that of each other case as a ratio to it."""
        once = Meter(self.scratch, self.seconds / 2, rounds=1)
        turns = [[once.each(*case).cpu for case in cases] for _ in range(3 * self.rounds)]
        ratios = [[first, *(other / first for other in others)] for first, *others in turns]
        return [statistics.median(column) for column in zip(*ratios, strict=True)]

    def paired(self, a: Command, b: Command, stdin: Path) -> float:
        """The wall time of a over that of b, taken in turns so that drift cancels."""
        pairs = range(3 * self.rounds)
        return statistics.median(run(a, stdin).wall / run(b, stdin).wall for _ in pairs)
