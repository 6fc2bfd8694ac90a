"""A signal or a fork that comes in the middle of a call, and a video in another process."""

import gc
import io
import multiprocessing
import os
import pathlib
import pickle
import shutil
import signal
import threading

import framepick
import numpy as np
import pytest
from framepick import Batches, Dataset, Sampler, Video
from support import CLIPS, jsonl

LONG = CLIPS / "long.mp4"


class Stop(BaseException):
    pass


def bytes_read_so_far():
    return int(pathlib.Path("/proc/self/io").read_text().split()[1])


def interrupt(call, raised=Stop, after=0.005):
    """Calls until a signal's handler raises, after so many seconds of CPU time."""
    handled = []

    def handler(*_):
        handled.append(True)
        raise raised

    before = signal.signal(signal.SIGPROF, handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, after)
        while not handled:
            call()
        pytest.fail("the handler's exception was swallowed")
    except raised:
        pass
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("raised", [KeyboardInterrupt, Stop])
@pytest.mark.parametrize("wrap", [bytes, io.BytesIO])
def test_a_handlers_exception_comes_out_and_leaves_the_video_usable(wrap, raised):
    data = LONG.read_bytes()
    wanted = Video(data).read([400, 3], cover=8)
    interrupt(lambda: Video(wrap(data), count="decode"), raised)
    video = Video(wrap(data), threads=2)
    interrupt(lambda: video.read(range(len(video)), cover=8), raised)
    assert np.array_equal(video.read([400, 3], cover=8), wanted)
    interrupt(lambda: Video(wrap(data)).scenes(), raised)


def test_a_signal_while_videos_are_opened_and_dropped_is_not_lost_and_leaks_no_file():
    gc.collect()
    before = os.listdir("/proc/self/fd")
    for _ in range(200):
        interrupt(lambda: Video("count.mp4"), after=0.001)
    gc.collect()
    assert len(os.listdir("/proc/self/fd")) == len(before)


@pytest.mark.parametrize("raised", [KeyboardInterrupt, TimeoutError])
def test_a_dataset_stops_among_its_videos(raised):
    count = 2000
    before = bytes_read_so_far()
    interrupt(lambda: Dataset([LONG] * count, Sampler(), count="decode", open_videos=0), raised)
    assert bytes_read_so_far() - before < LONG.stat().st_size * count / 10


def test_an_interrupted_item_is_not_replaced_and_the_dataset_goes_on():
    dataset = Dataset([LONG, "count.mp4"], Sampler("all"), cover=8, on_error="replace")
    wanted = dataset[0]["video"]
    interrupt(lambda: dataset[0])
    assert np.array_equal(dataset[0]["video"], wanted)


def test_an_interrupted_epoch_is_not_skipped():
    row = {"path": "a.mp4", "frames": 99, "fps": 9}
    pathlib.Path("c.jsonl").write_text(jsonl([row] * 100_000))
    batches = Batches(Dataset("c.jsonl", Sampler(), cover=8), 1)
    interrupt(lambda: next(iter(batches)))
    assert batches.epoch == 0


class Stalling(io.BytesIO):
    """Once `stalls` is set, the next read waits for `may_go_on`."""

    def __init__(self, data):
        super().__init__(data)
        self.stalls, self.has_stalled, self.may_go_on = False, threading.Event(), threading.Event()

    def read(self, size):
        if self.stalls:
            self.stalls = False
            self.has_stalled.set()
            self.may_go_on.wait()
        return super().read(size)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_can_read_a_video_that_another_thread_was_reading():
    wanted = Video(LONG).read([400])
    file = Stalling(LONG.read_bytes())
    video = Video(file)
    file.stalls = True
    reader = threading.Thread(target=video.read, args=([0, 250, 499],))
    reader.start()
    assert file.has_stalled.wait(60)
    if not (child := os.fork()):
        status = 1
        try:
            signal.alarm(60)
            status = not np.array_equal(video.read([400]), wanted)
        finally:
            os._exit(status)
    file.may_go_on.set()
    reader.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("wrap", [None, bytes, bytearray, memoryview])
def test_a_pickled_video_reads_in_a_spawned_process(wrap):
    path = pathlib.Path("count.mp4")
    video = Video(wrap(path.read_bytes()) if wrap else path, count="scan")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert np.array_equal(pool.apply(Video.read, (video, [7, 60])), video.read([7, 60]))


def test_what_cannot_be_pickled_or_has_changed_says_so():
    with open("count.mp4", "rb") as file, pytest.raises(TypeError, match="file object"):
        pickle.dumps(Video(file))
    pickled = pickle.dumps(Video("count.mp4"))
    shutil.copy("ntsc.mov", "count.mp4")
    with pytest.raises(framepick.Error, match=r"count\.mp4 has changed"):
        pickle.loads(pickled).read([0])


def test_a_pickled_sampler_notices_a_changed_config():
    pickled = pickle.dumps(Sampler(config="inputs/lance.yaml"))
    config = pathlib.Path("inputs/lance.yaml")
    assert pickle.loads(pickled).sample("count.mp4")
    config.write_text(config.read_text().replace("sample_fps: 12", "sample_fps: 6"))
    with pytest.raises(framepick.Error, match=r"lance\.yaml has changed"):
        pickle.loads(pickled).sample("count.mp4")
