"""An index names one picture: whatever was read before, whoever reads it, and in any process."""

import io
import json
import os
import pathlib
import random
import shutil
import tarfile
import zipfile

import framepick
import numpy as np
import pytest
from parquet_files import write_cells
from support import (
    CHANGING,
    CLIPS,
    IS_SANITIZED,
    decoded_pictures,
    extracted,
    ffmpeg,
    jsonl,
    records,
    run,
    with_rejects,
)

HARD = [*sorted(CLIPS.iterdir()), *sorted(CHANGING.iterdir())]


def failure_of(call, *args, **options):
    with pytest.raises(framepick.Error) as raised:
        call(*args, **options)
    return raised.value


def paint(name, source="testsrc2", *options):
    ffmpeg("ffmpeg", "-y", "-f", "lavfi", "-i", f"{source}=s=64x48:r=25", "-t", 1, *options, name)
    return pathlib.Path(name).read_bytes()


def step_between_fresh_reads(record):
    """A video that is always decoded from its start has no seek that could go wrong for one frame,
    and opening it anew for each would take most of this suite's time."""
    warnings = set(record["warnings"].split(","))
    never_seeks = record["counted_by"] == "decode" or "unreliable_timestamps" in warnings
    return (8 if never_seeks else 1) * (4 if IS_SANITIZED else 1)


@pytest.mark.parametrize("part", range(3))
def test_each_frame_of_a_hard_clip_read_alone_equals_that_of_a_full_read(part):
    found = records("probe", *HARD[part::3], status=None)
    assert len(found) > 20
    for record in found:
        path = record["path"]
        used = framepick.Video(path)
        whole = used.read(range(len(used)), size=24)
        in_turn = framepick.Video(path)
        for index, picture in enumerate(whole):
            assert np.array_equal(in_turn.read([index], size=24)[0], picture), (path, index)
        indices = range(len(whole) - 1, -1, -step_between_fresh_reads(record))
        for turn, index in enumerate(random.Random(path).sample(indices, len(indices))):
            alone = framepick.Video(path).read([index], size=24)
            assert np.array_equal(alone[0], whole[index]), (path, index)
            if turn % 4 == 0:
                assert np.array_equal(used.read([index], size=24), alone), (path, index)


@pytest.fixture
def holed():
    """The pictures of holed.mp4 before zeros replaced its frames 30 to 39, of 150."""
    source = ["-f", "lavfi", "-i", "testsrc2=s=96x64:r=25:d=6"]
    options = ["-g", "25", "-sc_threshold", "0", "-bf", "0", "whole.mp4"]
    ffmpeg("ffmpeg", *source, *options)
    listed = ffmpeg("ffprobe", "-show_entries", "packet=pos", "-of", "json", "whole.mp4")
    start, end = (int(json.loads(listed)["packets"][frame]["pos"]) for frame in (30, 40))
    data = bytearray(pathlib.Path("whole.mp4").read_bytes())
    data[start:end] = bytes(end - start)
    pathlib.Path("holed.mp4").write_bytes(data)
    return framepick.Video("whole.mp4").read(range(150))


def test_an_open_video_never_renumbers(holed):
    video = framepick.Video("holed.mp4")
    for indices in ([35], [20, 45, 100]):
        failure = failure_of(video.read, indices)
        assert (failure.cause, 'count="scan"' in str(failure)) == ("corrupt", True)
        assert np.array_equal(video.read([10, 100]), holed[[10, 100]])
    assert failure_of(framepick.Sampler("all", count="scan").sample, video).cause == "corrupt"
    assert len(video) == len(video.times) == 150

    scanned = framepick.Video("holed.mp4", count="scan")
    assert len(scanned) == 140
    assert np.array_equal(scanned.read([100])[0], holed[110])


@pytest.mark.parametrize("count", ["scan", "decode", None])
def test_a_record_is_read_by_its_own_count_or_else_as_the_video_decodes(holed, count):
    (facts,) = records("probe", "--count", count or "scan", "holed.mp4")
    record = {**facts, "indices": [10, 100]}
    row = record if count else {"path": "holed.mp4", "indices": [10, 100]}
    pathlib.Path("m.jsonl").write_text(jsonl([row]))
    truth = decoded_pictures("holed.mp4", record)
    assert np.array_equal(framepick.Dataset("m.jsonl")[0]["video"], truth)
    assert np.array_equal(extracted([row]), truth)


def test_a_miscounted_record_gets_no_other_frames_pictures(holed):
    (facts,) = records("probe", "holed.mp4")
    rows = [{**facts, "indices": [index]} for index in (10, 35, 100)]
    pathlib.Path("m.jsonl").write_text(jsonl(rows))
    dataset = framepick.Dataset("m.jsonl")
    assert failure_of(dataset.__getitem__, 1).cause == "corrupt"
    assert np.array_equal(dataset[2]["video"][0], holed[100])
    (written,), rejects = with_rejects("extract", "-d", "out", "--as", "npy", "m.jsonl")
    assert np.array_equal(np.load(written["files"][0])[0], holed[10])
    assert [reject["cause"] for reject in rejects] == ["corrupt", "corrupt"]


def test_the_size_follows_the_first_frames_aspect_whichever_are_read():
    path = str(CHANGING / "aspect-change-mpeg2.ts")
    first = framepick.Video(path).read([0], size=48)
    assert extracted([{"path": path, "indices": [50]}], "--size", "48").shape == first.shape


@pytest.mark.parametrize(
    ("source", "options", "word"),
    [
        ("testsrc2", ["-s", "32x48"], "width"),
        ("testsrc2", ["-c:v", "mpeg4"], "codec"),
        ("testsrc2", ["-vf", "setpts=PTS/2", "-r", "50", "-t", "0.5"], "fps"),
        ("smptebars", [], "bytes"),
    ],
)
def test_a_dataset_and_verify_notice_a_replaced_video(source, options, word):
    paint("x.mp4")
    run("sample", "-n", "2", "x.mp4", "--add", "version", "-o", "m.jsonl")
    dataset = framepick.Dataset("m.jsonl")
    before = dataset[0]["video"]
    shutil.copyfile("x.mp4", "copy.mp4")
    os.replace("copy.mp4", "x.mp4")
    assert np.array_equal(dataset[0]["video"], before)

    paint("x.mp4", source, *options)
    failure = failure_of(dataset.__getitem__, 0)
    assert (failure.cause, word in str(failure)) == ("mismatch", True)
    assert word in run("verify", "m.jsonl", status=1).err


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("was_read", [False, True])
def test_a_replaced_archive_is_not_read_by_its_old_index(kind, was_read):
    def write(*names):
        with zipfile.ZipFile("v.zip", "w") as zipped, tarfile.open("v.tar", "w") as tarred:
            for name in names:
                zipped.write(name)
                tarred.add(name)
        os.utime(f"v.{kind}", (1, 1))

    paint("1.mp4")
    paint("2.mp4", "smptebars")
    write("1.mp4", "2.mp4")
    dataset = framepick.Dataset(f"v.{kind}", framepick.Sampler("first"))
    if was_read:
        dataset[0]
    write("2.mp4", "1.mp4")
    assert np.array_equal(dataset[0]["video"], framepick.Video("1.mp4").read([0]))


def test_the_rows_of_a_replaced_parquet_file_get_no_other_cells():
    cells = [paint("1.mp4"), paint("2.mp4", "smptebars")]
    write_cells("v.parquet", [cells])
    os.utime("v.parquet", (1, 1))
    dataset = framepick.Dataset("v.parquet", framepick.Sampler("first"))
    dataset[0]
    write_cells("v.parquet", [cells[::-1]])
    assert failure_of(dataset.__getitem__, 0).cause == "mismatch"


def test_a_dataset_reads_a_folder_of_parquet_parts():
    os.mkdir("t.parquet")
    for number, name in enumerate(["count.mp4", "old.avi"]):
        run("probe", name, "-o", f"t.parquet/part-{number}.parquet")
    dataset = framepick.Dataset("t.parquet", framepick.Sampler("first"))
    assert [item["path"] for item in dataset] == ["count.mp4", "old.avi"]


class Wrapped(io.RawIOBase):
    """It shares its file's position with a forked process, and does not show that."""

    def __init__(self, file):
        self.seek, self.tell, self.read = file.seek, file.tell, file.read


@pytest.mark.parametrize("kind", ["buffered", "raw", "memory", "wrapped"])
def test_a_file_object_across_a_fork_gives_the_right_picture_or_raises(kind):
    path = pathlib.Path("noise.mkv")
    paint(path, "testsrc2", "-vf", "scale=320:240,noise=alls=50:allf=t", "-c:v", "mjpeg", "-q:v", 1)
    truth = framepick.Video(path).read(range(20))

    def reads_right(video):
        indices = random.Random(os.getpid()).choices(range(20), k=40)
        return all(np.array_equal(video.read([i])[0], truth[i]) for i in indices)

    with path.open("rb", buffering=0 if kind == "raw" else -1) as file:
        others = {"memory": io.BytesIO(path.read_bytes()), "wrapped": Wrapped(file)}
        video = framepick.Video(others.get(kind, file))
        position, children = os.lseek(file.fileno(), 0, os.SEEK_CUR), []
        for _ in range(3):
            children.append(os.fork())
            if children[-1]:
                continue
            status = 1
            try:
                status = 0 if reads_right(video) else 1
            except framepick.Error as error:
                status = 2 if "forked" in str(error.__cause__) else 1
            finally:
                os._exit(status)
        statuses = {os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children}
        assert statuses == {2 if kind == "wrapped" else 0}
        assert os.lseek(file.fileno(), 0, os.SEEK_CUR) == position
        assert reads_right(video)
