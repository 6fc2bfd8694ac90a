"""Videos behind a server: what they cost in requests, in bytes and in waiting."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import inputs
import slow_server
from measure import Command, Meter

DELAY = 0.03
S3 = f"s3://{slow_server.BUCKET}/"


class Trial:
    def __init__(
        self, meter: Meter, program: Path, videos: Sequence[str], server: slow_server.Server
    ) -> None:
        self.meter, self.program, self.server = meter, program, server
        self.videos = [(Path(video).suffix, Path(video).read_bytes()) for video in videos]
        self.allowed = ["-q", "--remote", server.origin]
        # None of the user's proxies or keys.
        self.env = {
            name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ
        }
        self.env |= {"HOME": str(meter.scratch), "AWS_ENDPOINT_URL": server.origin}

    def objects(self, count: int) -> dict[str, bytes]:
        """The videos again and again, each time under a new key."""
        chosen = (self.videos[number % len(self.videos)] for number in range(count))
        return {f"{number:06d}{suffix}": data for number, (suffix, data) in enumerate(chosen)}

    def output(self, command: Command, lines: Sequence[str] = ()) -> list[str]:
        text = "".join(f"{line}\n" for line in lines)
        done = subprocess.run(
            command, input=text, env=self.env, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"exit status {done.returncode}: {command}\n{done.stderr}")
        return done.stdout.splitlines()

    def rate(self, command: Command, urls: Sequence[str]) -> float:
        start = time.perf_counter()
        self.output(command, urls)
        return len(urls) / (time.perf_counter() - start)

    def probe(self) -> Command:
        return [self.program, "probe", *self.allowed, "--from", "-"]

    def traffic(self) -> None:
        urls = self.server.serve(self.objects(len(self.videos)), DELAY)
        self.output(self.probe(), urls)
        requests, size = self.server.requests / len(urls), self.server.sent / len(urls) / 1024
        print(f"a file           {requests:.2f} requests, {size:.1f} KiB (targets 2.3 and 64)")

    def latency(self, pyav: Command | None) -> None:
        urls = self.server.serve(self.objects(4000), DELAY)
        ours = statistics.median(self.rate(self.probe(), urls) for _ in range(self.meter.rounds))
        print(f"30 ms a reply    {ours:,.0f} files a second, start-up included")
        if pyav:
            # Its loop takes one file at a time, so a few give its rate. Its imports are left out.
            few = urls[: len(self.videos) * -(-40 // len(self.videos))]
            start = time.perf_counter()
            self.output(pyav)
            middle = time.perf_counter()
            if "-1" in self.output(pyav, few):
                raise SystemExit("PyAV could not read a URL")
            peer = len(few) / (time.perf_counter() - middle - (middle - start))
            gain = ours / peer
            print(f"PyAV's loop      {peer:.1f}: framepick is {gain:.0f} times as fast (target 50)")

    def one_frame(self) -> None:
        options = "-vf noise=alls=12:allf=t -preset veryfast -b:v 2M -g 60"
        piece = inputs.encode(self.meter.scratch / "piece.mp4", 4, "1280x720", options)
        video = inputs.loop(piece, round(170e6 / piece.stat().st_size), piece.with_name("long.mp4"))
        objects = {video.name: video.read_bytes()}
        video.unlink()
        (line,) = self.output(self.probe(), self.server.serve(objects))
        record = json.loads(line)
        # The last of a GOP is the frame that needs the most.
        record["indices"] = [record["frames"] // 120 * 60 - 1]
        self.server.serve(objects, DELAY)
        folder = self.meter.scratch / "one-frame"
        self.output(
            [self.program, "extract", *self.allowed, "-d", folder, "-"], [json.dumps(record)]
        )
        moved, size = self.server.sent / 1e6, len(objects[video.name]) / 1e6
        print(
            f"one frame        {moved:.2f} MB of {size:.0f} MB,"
            f" in {self.server.requests} requests (target 2 MB)"
        )

    def reuse(self) -> None:
        walk: Command = [self.program, "probe", "-q", "--remote", S3]
        objects, old = self.objects(10_000), self.meter.scratch / "old.jsonl"
        self.server.serve({key: objects[key] for n, key in enumerate(objects) if n % 100})
        self.output([*walk, "--add", "version", "-o", old])
        self.server.serve(objects)
        fresh, all_requests = self.output([*walk, "--add", "version"]), self.server.requests
        self.server.serve(objects)
        if self.output([*walk, "--reuse", old]) != fresh:
            raise SystemExit("--reuse gave other records than a fresh run")
        print(
            f"--reuse, 1% new  {self.server.requests:,} requests beside {all_requests:,}:"
            f" {self.server.requests / all_requests:.1%} (target 3%)"
        )


def measure(meter: Meter, program: Path, videos: Sequence[str], pyav: Command | None) -> None:
    with slow_server.running() as server:
        trial = Trial(meter, program, videos, server)
        trial.traffic()
        trial.latency(pyav)
        trial.one_frame()
        trial.reuse()
