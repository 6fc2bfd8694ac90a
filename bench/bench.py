"""Measures framepick beside the floor and each peer that is installed, in one run."""

import argparse
import json
import operator
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import containers
import datasets
import fetching
import inputs
import packing
import remote
import scenes
import training
from measure import Case, Command, Cost, Meter, median, micros, output, run

PEER = Path(__file__).with_name("peer.py")
FFPROBE = ["ffprobe", "-v", "quiet", "-select_streams", "V", "-of", "default=nw=1:nk=1"]
ADAPTIVE = ["-s", "adaptive", "--lengths", "17,33", "--strides", "1,2"]
PARTS = """files containers long timestamps tar extract training pack rows windows overlaps
    keyframes members shards parquet cells scenes catalog epochs scale workers slow remote
    checkpoints"""


def first_number(command: Command) -> str:
    return next(iter(output(command)), "none")


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args = args
        self.scratch = scratch
        self.meter = Meter(scratch, args.seconds, args.rounds)
        self.program = args.build / "framepick"
        self.peers: dict[str, Command] = {}
        for name in ("pyav", "opencv", "torchcodec-approximate", "torchcodec"):
            python = args.torchcodec_python if "torch" in name else sys.executable
            trial = subprocess.run(
                [python, PEER, name], input=b"", capture_output=True, check=False
            )
            if trial.returncode:
                print(f"{name} is not installed: left out", file=sys.stderr)
            else:
                self.peers[name] = [python, PEER, name]
        folder = args.folder or inputs.clips(scratch)[0].parent
        self.videos = [json.loads(line)["path"] for line in output([self.program, "probe", folder])]
        if not self.videos:
            raise SystemExit(f"no videos in {folder}")
        if len(self.videos) == 1:
            self.videos = inputs.with_twin(Path(self.videos[0]), scratch)
        self.catalog_rows = inputs.catalog(10_000)

    def sample(self, *options: str | Path, jobs: int = 1) -> Command:
        return [self.program, "sample", "-q", "-j", str(jobs), *(options or ("-n", "8"))]

    def from_catalog(self, *options: str | Path, jobs: int = 1) -> Command:
        return self.sample("--catalog", "-", *ADAPTIVE, *options, jobs=jobs)

    def files(self) -> None:
        """Counting, one worker: CPU, right counts, memory and reads for each file"""
        count = [*FFPROBE, "-count_frames", "-show_entries", "stream=nb_read_frames"]
        header = [*FFPROBE, "-show_entries", "stream=nb_frames"]
        # Tools differ on which video stream they read, so the count of any is right.
        truth = [output([*count, video]) for video in self.videos]
        ours = output(self.sample("--fields", "frames", "--format", "text"), self.videos)
        xargs = ["xargs", "-d", "\n", "-n", "1", "-P", str(os.cpu_count()), *header, "-i"]
        tools: dict[str, tuple[Command, list[str] | None]] = {
            "framepick": (self.sample(), ours),
            "floor": ([self.args.build / "bench/floor"], None),
            **{name: (peer, output(peer, self.videos)) for name, peer in self.peers.items()},
            "ffprobe": (xargs, [first_number([*header, video]) for video in self.videos]),
        }
        print(f"{'':24}{'CPU':>12}{'ratio':>9}{'right':>9}{'peak':>10}{'reads':>8}{'KiB':>9}")
        costs: dict[str, Cost] = {}
        for name, (command, counts) in tools.items():
            cost = costs[name] = self.meter.each(command, self.videos)
            right = f"{sum(map(operator.contains, truth, counts))}/{len(truth)}" if counts else "-"
            print(
                f"{name:24}{micros(cost.cpu):>12}{cost.cpu / costs['framepick'].cpu:9.2f}{right:>9}"
                f"{cost.peak_bytes / 2**20:6.0f} MiB{cost.reads:8.1f}{cost.read_bytes / 1024:9.1f}"
            )

    def containers(self) -> None:
        """Other containers and codecs: CPU for each file, beside torchcodec in exact mode"""
        folder = self.args.clips
        videos = sorted(folder.iterdir()) if folder else inputs.containers(self.scratch)
        peer = self.peers.get("torchcodec")
        containers.measure(self.meter, self.args.build, peer, videos, self.args.before)

    def long(self) -> None:
        """Long MP4 files: CPU and bytes read beside the size of the file"""
        for video in inputs.long_videos(self.scratch):
            cost = self.meter.each(self.sample(), inputs.with_twin(video, self.scratch))
            print(
                f"{video.stem:20}{video.stat().st_size / 1e6:6.0f} MB{micros(cost.cpu):>12}"
                f"{cost.read_bytes / 1e6:7.2f} MB read"
            )
            video.unlink()

    def timestamps(self) -> None:
        """--timestamps: CPU beside a run without it"""
        timed = self.sample("-n", "8", "--timestamps")
        _, ratio = self.meter.in_turns((self.sample(), self.videos, ""), (timed, self.videos, ""))
        print(f"{ratio:.2f} times the cost")

    def tar(self) -> None:
        """Tar members: CPU beside plain files"""
        path = self.scratch / "shard.tar"
        members = inputs.shard(path, list(map(Path, self.videos)), 10 * len(self.videos))
        lists = [self.videos, [str(path)], members]
        _, whole, named = self.meter.in_turns(*((self.sample(), lines, "") for lines in lists))
        print(f"whole shards {whole / len(members):.2f} times, named members {named:.2f} times")
        path.unlink()

    def extract(self) -> None:
        """Extracting 8 frames a video to npy: CPU beside torchcodec's get_frames_at"""
        records = output(self.sample(), self.videos)
        costs = []
        for number in range(self.args.rounds):
            folder = self.scratch / f"arrays-{number}"
            command = [self.program, "extract", "-j", "1", "--as", "npy", "-d", folder, "-"]
            costs.append(run(command, self.meter.write(records, 1)))
        ours = median(costs).cpu / len(records)
        print(f"framepick  {ours * 1e3:.0f} ms a video, start-up and writing included")
        if "torchcodec" in self.peers:
            fetch = [self.args.torchcodec_python, PEER, "torchcodec-frames"]
            peer = self.meter.each(fetch, records).cpu
            print(f"torchcodec {peer * 1e3:.0f} ms: framepick is {peer / ours:.2f} times as fast")

    def training(self) -> None:
        """The Python package, opening included: CPU beside torchcodec's two modes on one thread"""
        python = self.args.torchcodec_python if "torchcodec" in self.peers else None
        training.measure(self.meter, self.args, python, self.videos, self.scratch)

    def pack(self) -> None:
        """pack, one worker: CPU beside ffmpeg, and a clip from a copy beside torchcodec"""
        python = self.args.torchcodec_python if "torchcodec" in self.peers else None
        clips = self.args.training_clips or training.training_clips(self.scratch)
        packing.measure(self.meter, self.args.build, clips, python)

    def catalog(self) -> None:
        """--catalog with the adaptive sampler, one worker: CPU for each row"""
        lines, table = inputs.as_json(self.catalog_rows), inputs.as_csv(self.catalog_rows)
        cases: list[Case] = [
            (self.from_catalog(), lines, ""),
            (self.from_catalog(), table[1:], f"{table[0]}\n"),
        ]
        if self.args.reference:
            cases.append(([sys.executable, PEER, "reference", self.args.reference], lines, ""))
        ours, from_csv, *reference = self.meter.in_turns(*cases)
        print(f"JSON Lines {micros(ours)}\nCSV        {from_csv:.2f} times the cost")
        if reference:
            print(f"reference  framepick is {reference[0]:.0f} times as fast")
        else:
            print("reference  left out: give --reference")

    def epochs(self) -> None:
        """Python's Batches on a million rows: the wait for an epoch's first batch"""
        datasets.first_batch(self.meter, self.args.build, self.sample(*ADAPTIVE))

    def parquet(self) -> None:
        """A catalog in Parquet beside JSON Lines, and Parquet as the output"""
        datasets.catalogs(self.meter, self.sample(*ADAPTIVE), self.args.parquet_python)

    def cells(self) -> None:
        """Videos inside Parquet and ZIP files, one worker: CPU beside plain files"""
        datasets.holders(self.meter, self.sample(), self.videos, self.args.parquet_python)

    def scenes(self) -> None:
        """Scenes and scores, one worker: CPU beside a bare decode and PySceneDetect"""
        scenes.speed(self.meter, self.args.build, self.videos, self.args.scenedetect_python)
        scenes.memory(self.meter, self.program)

    def scale(self) -> None:
        """Large inputs, one worker: wall time and peak memory"""
        lines = inputs.as_json(self.catalog_rows)
        cases = [
            ("1 million paths", self.sample(), self.videos, -(-(10**6) // len(self.videos)), ""),
            ("1 million rows", self.from_catalog(), lines, 100, ""),
            ("10 million rows", self.from_catalog(), lines, 1000, ""),
            ("the same as an array", self.from_catalog(), [f"{x}," for x in lines], 1000, "["),
        ]
        for name, command, text, repeats, opening in cases:
            path = self.meter.write(text, repeats, opening)
            with path.open("a") as file:
                file.write("]" * len(opening))
            cost = median([run(command, path) for _ in range(self.args.rounds)])
            size = path.stat().st_size / 1e9
            print(f"{name:22}{size:5.2f} GB{cost.wall:7.2f} s{cost.peak_bytes / 2**20:6.1f} MiB")
        datasets.old_catalog(self.meter, self.program, self.videos[0])

    def workers(self) -> None:
        """Workers: throughput beside one worker"""
        cpus = len(os.sched_getaffinity(0))
        for name, make, lines in [
            ("videos", self.sample, self.videos),
            ("catalog", self.from_catalog, inputs.as_json(self.catalog_rows)),
        ]:
            repeats = round(
                2 * self.args.seconds / self.meter.each(make(), lines).wall / len(lines)
            )
            for jobs in sorted({min(2**power, cpus) for power in range(1, 11)}):
                path = self.meter.write(lines, max(repeats, 1) * jobs // 2 or 1)
                gain = self.meter.paired(make(), make(jobs=jobs), path)
                print(f"{name:8} -j {jobs:<4}{gain:5.2f} times")

    def slow(self) -> None:
        """Storage that adds 5 ms to each read: throughput of -j 64 beside -j 1"""
        env = {"LD_PRELOAD": str(self.args.build / "tests/faults.so"), "FAULT_DELAY_US": "5000"}
        one = self.meter.each(self.sample(), self.videos, env=env).wall
        # Long enough that the last batches, which leave workers idle, do not count for much.
        longer = Meter(self.scratch, 5 * self.args.seconds, self.args.rounds)
        many = longer.each(self.sample(jobs=64), self.videos, env=env).wall
        print(f"{one * 1e3:.1f} ms a file with one worker, {one / many:.0f} times as fast with 64")

    def remote(self) -> None:
        """Videos behind a server on loopback: requests and bytes as it counts them, and speed"""
        remote.measure(self.meter, self.program, self.videos, self.peers.get("pyav"))

    def checkpoints(self) -> None:
        """Checkpoints and progress: wall time of -o --resume --progress beside a redirection"""
        target = self.scratch / "manifest.jsonl"
        shell: Command = ["sh", "-c", 'rm -f "$0" "$0.state"; "$@" >"$0.out"; rm "$0.out"', target]
        kept = self.sample("-n", "8", "-o", target, "--resume", "--progress", "always", jobs=0)
        path = self.meter.write(self.videos, 400_000 // len(self.videos))
        ratio = self.meter.paired([*shell, *kept], [*shell, *self.sample(jobs=0)], path)
        print(f"{(ratio - 1) * 100:+.1f}%")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="videos to count; without it, clips are generated")
    add("--only", nargs="+", choices=PARTS.split(), default=PARTS.split(), help="parts to run")
    add("--clips", type=Path, help="a folder of videos for the containers part")
    add("--training-clips", type=Path, help="a folder with small/ and hd/ videos, for training")
    add("--episodes", type=Path, help="a long video for the training part")
    add("--before", type=Path, help="an earlier framepick, to compare on slow storage")
    add("--reference", type=Path, help="Lance's frame_samplers.py, to time its loop")
    add("--torchcodec-python", default=sys.executable, help="a Python that has torchcodec")
    add("--parquet-python", default=sys.executable, help="a Python that has pyarrow")
    add("--scenedetect-python", default=sys.executable, help="a Python that has PySceneDetect")
    add("--seconds", type=float, default=1, help="of work in each measured run (1)")
    add("--rounds", type=int, default=3, help="runs to take the median of (3)")
    add("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        for name in args.only:
            if hasattr(bench, name):
                part = getattr(bench, name)
                print(f"\n{part.__doc__}")
                part()
            else:
                part = getattr(fetching, name)
                print(f"\n{part.__doc__}")
                part(bench.meter, bench.program)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
