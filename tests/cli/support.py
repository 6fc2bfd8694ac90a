"""What the command-line tests share: running framepick, and FFmpeg as the independent truth."""

import collections
import contextlib
import functools
import json
import os
import pathlib
import signal
import subprocess
import tempfile
import time

import numpy as np
import pytest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
SAMPLES = SOURCE / "samples"
BUILD = pathlib.Path(os.environ.get("FRAMEPICK_BUILD", SOURCE / "build")).resolve()
PROGRAM = BUILD / "framepick"
CLIPS = pathlib.Path(os.environ.get("FRAMEPICK_CLIPS", BUILD / "clips")).resolve()
CHANGING = CLIPS.with_name(f"{CLIPS.name}-changing")
# The ffmpeg and ffprobe of the libraries that framepick is linked with.
FFMPEG_BIN = os.environ.get("FRAMEPICK_FFMPEG_BIN", "")

IS_SANITIZED = b"__asan_init" in PROGRAM.read_bytes()
needs_address_limit = pytest.mark.skipif(
    IS_SANITIZED, reason="a sanitizer needs terabytes of addresses"
)
needs_plain_malloc = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer holds freed memory back")


def command(*args):
    return [str(PROGRAM), *(a if isinstance(a, bytes) else str(a) for a in args)]


def run(*args, status=0, stdin=b"", **options):
    """Runs framepick, and checks its exit status unless that is None."""
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        command(*args), input=stdin, stderr=subprocess.PIPE, timeout=120, check=False, **options
    )
    done.err = done.stderr.decode()
    assert status is None or done.returncode == status, done.err
    return done


def parse(data):
    return [json.loads(line) for line in data.splitlines()]


def records(*args, **options):
    return parse(run(*args, **options).stdout)


def load(path):
    return parse(pathlib.Path(path).read_bytes())


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def refusal(*args, **options):
    """The one line with which framepick refuses to run."""
    done = run(*args, status=2, **options)
    assert done.err.count("\n") == 1, done.err
    return done.err


def with_rejects(*args, status=1, **options):
    """The records and the rejects of a run in the current folder."""
    return records(*args, "--rejects", "rejects.out", status=status, **options), load("rejects.out")


def causes(rejects):
    return [reject["cause"] for reject in rejects]


def faults(**settings):
    """An environment in which tests/faults.c acts on reads."""
    names = {f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}
    return {**os.environ, "LD_PRELOAD": str(BUILD / "tests/faults.so"), **names}


def logged_reads(*args, settings=None, **options):
    """The size and the file of each read that a run makes."""
    log = pathlib.Path("reads").resolve()
    log.write_text("")
    run(*args, env=faults(log=log, **settings or {}), **options)
    lines = (line.split(" ", 1) for line in log.read_text().splitlines())
    return [(int(size), os.path.basename(path)) for size, path in lines]


def bytes_read(*args, **options):
    return sum(size for size, _ in logged_reads(*args, **options))


@contextlib.contextmanager
def started(*args, **options):
    options.setdefault("stderr", subprocess.PIPE)
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command(*args), **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def snapshot():
    return {path: path.read_bytes() for path in pathlib.Path().iterdir() if path.is_file()}


def state_of(output):
    try:
        return json.loads(pathlib.Path(f"{output}.state").read_text())
    except FileNotFoundError:
        return {}


def children_of(process):
    """The fork server, which is the first, and the workers."""
    children = pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(pid) for pid in children.read_text().split()]


def workers_of(process):
    return children_of(process)[1:]


def ffmpeg(tool, *args, may_fail=False):
    """The output of ffmpeg or ffprobe. It must succeed, unless the test knows a file is damaged."""
    words = [os.path.join(FFMPEG_BIN, tool), "-v", "error", "-threads", "1", *map(str, args)]
    # A sanitizer that was preloaded for the Python package is not meant for FFmpeg's tools.
    env = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    done = subprocess.run(
        words, capture_output=True, stdin=subprocess.DEVNULL, env=env, check=False
    )
    was_killed = done.returncode < 0
    assert done.returncode == 0 or (may_fail and not was_killed), (words, done.stderr[-2000:])
    return done.stdout


# The shots of make_shots: moving for 80 frames, still for 60, moving for 20 and moving for 50.
SHOTS = [[0, 80], [80, 140], [140, 160], [160, 210]]


def make_shots(path):
    """A small edit at 25 frames a second, with hard cuts between unlike pictures."""
    sources = [
        "testsrc2=size=96x54",
        "smptebars=size=96x54",
        "rgbtestsrc=size=96x54,scroll=vertical=0.01",
        "testsrc2=size=96x54,negate,hflip",
    ]
    parts = [
        f"{source},trim=end_frame={end - start},format=yuv420p[{number}];"
        for number, (source, (start, end)) in enumerate(zip(sources, SHOTS, strict=True))
    ]
    graph = "".join(parts) + "[0][1][2][3]concat=n=4"
    ffmpeg("ffmpeg", "-filter_complex", graph, "-c:v", "mpeg4", "-q:v", "2", path)
    return path


@functools.cache
def decoded_frames(path, stream="V:0", may_fail=False):
    """What ffprobe says of each frame of a decode from start to end."""
    entries = "frame=best_effort_timestamp_time,key_frame,width,height"
    flags = ["-select_streams", stream, "-show_entries", entries, "-of", "json"]
    text = ffmpeg("ffprobe", *flags, path, may_fail=may_fail)
    return json.loads(text or "{}").get("frames", [])


def decoded_pictures(path, record, may_fail=False):
    """The pictures at a record's indices, in a decode from start to end."""
    return decoded_pictures_of_each([{**record, "path": path}], may_fail=may_fail)[0]


def decoded_pictures_of_each(rows, root="", may_fail=False):
    """An array for each record. Starting ffmpeg costs more than a clip, so one run takes many."""
    arrays, rows_per_run = [], 20
    for start in range(0, len(rows), rows_per_run):
        batch, inputs, outputs = rows[start : start + rows_per_run], [], []
        with tempfile.TemporaryDirectory() as folder:
            for number, row in enumerate(batch):
                inputs += ["-threads", 1, "-i", os.path.join(root, row["path"])]
                outputs += ["-map", f"{number}:{row['stream']}", "-fps_mode", "passthrough"]
                outputs += ["-f", "rawvideo", "-pix_fmt", "rgb24", f"{folder}/{number}"]
            ffmpeg("ffmpeg", *inputs, *outputs, may_fail=may_fail)
            for number, row in enumerate(batch):
                pixels = np.fromfile(f"{folder}/{number}", np.uint8)
                arrays.append(pixels.reshape(-1, row["height"], row["width"], 3)[row["indices"]])
    return arrays


def extracted(rows, *flags, apart=True):
    """The pictures of all the rows, in one array."""
    return np.concatenate(extracted_of_each(rows, *flags, apart=apart))


def extracted_of_each(rows, *flags, apart=True):
    """An array for each row. Rows that are apart share no decode."""
    rows = [dict(row) for row in rows]
    for row in rows[1::2] if apart else []:
        folder, name = os.path.split(row["path"])
        row["path"] = os.path.join(folder, ".", name)
    written = records("extract", "-d", "out", "--as", "npy", *flags, "-", stdin=jsonl(rows))
    return [np.load(record["files"][0]) for record in written]


def extracted_and_decoded(videos, root, choose_picks):
    """Maps each video's path to two arrays: its pictures by extract, and by ffmpeg.

    choose_picks(record) gives lists of indices, and extract gets a row for each list.
    """
    picks = {video["path"]: choose_picks(video) for video in videos}
    rows = [{**video, "indices": indices} for video in videos for indices in picks[video["path"]]]
    got = collections.defaultdict(list)
    for row, pictures in zip(rows, extracted_of_each(rows, "--root", root), strict=True):
        got[row["path"]].extend(pictures)
    joined = [{**video, "indices": sum(picks[video["path"]], [])} for video in videos]
    wanted = zip(picks, decoded_pictures_of_each(joined, root), strict=True)
    return {path: (np.array(got[path]), want) for path, want in wanted}
