"""`threads=` changes no picture and no error."""

import io
import os
import pathlib
import random
import threading
import time

import framepick
import numpy as np
import pytest
from framepick.decord import VideoReader
from support import CHANGING, CLIPS, records

HARD = [*sorted(CLIPS.iterdir()), *sorted(CHANGING.iterdir())]


def outcome(source, threads, calls):
    """The pictures' bytes, or the error, of each call on one video."""
    results = []
    try:
        video = framepick.Video(source, threads=threads)
    except framepick.Error as error:
        return str(error)
    for indices in calls:
        try:
            results.append(video.read(np.array(indices) % len(video), cover=(24, 16)).tobytes())
        except framepick.Error as error:
            results.append(str(error))
    return results


@pytest.mark.parametrize("part", range(2))
def test_hard_clips_read_the_same_on_threads(part):
    found = records("probe", *HARD[part::2], status=None)
    assert len(found) > 40
    for record in found:
        last = record["frames"] - 1
        spread = np.linspace(0, last, 7).astype(int)
        calls = [spread, range(last // 2, last // 2 + 12), [last, 0, last - 1]]
        assert outcome(record["path"], 3, calls) == outcome(record["path"], 1, calls), record[
            "path"
        ]


@pytest.mark.parametrize("path", ["count.mp4", "old.avi", CLIPS / "open-gop-hevc.mp4"])
def test_damage_reads_the_same_on_threads(path):
    sound = pathlib.Path(path).read_bytes()
    draws = random.Random(0)
    calls = [range(0, 200, 7)]
    undamaged = outcome(sound, 1, calls)
    changed = 0
    for _ in range(25):
        data = bytearray(sound)
        data[draws.randrange(len(data) // 3, len(data) * 2 // 3)] ^= 1 << draws.randrange(8)
        wanted = outcome(data, 1, calls)
        assert outcome(data, 3, calls) == wanted
        changed += wanted != undamaged
    assert changed > 3


class Watched(io.BytesIO):
    """Notes which threads read it, and the most threads that the process has had meanwhile."""

    def __init__(self, path):
        super().__init__(pathlib.Path(path).read_bytes())
        self.readers, self.most_threads = set(), 0

    def read(self, size):
        self.readers.add(threading.get_ident())
        self.most_threads = max(self.most_threads, len(os.listdir("/proc/self/task")))
        return super().read(size)


def test_threads_run_only_if_asked_and_leave_the_file_to_the_caller():
    alone, shared = Watched(CLIPS / "long.mp4"), Watched(CLIPS / "long.mp4")
    framepick.Video(alone).read(range(0, 500, 20))
    framepick.Video(shared, threads=2).read(range(0, 500, 20))
    assert shared.most_threads >= alone.most_threads + 2
    assert shared.readers == {threading.get_ident()}


@pytest.mark.parametrize("threads", [0, 2])
def test_decords_num_threads_moves_the_work_off_the_calling_thread(threads):
    reader = VideoReader(CLIPS / "long.mp4", num_threads=threads)
    own, of_all = time.thread_time(), time.process_time()
    reader.get_batch(range(19, 500, 20))
    of_others = (time.process_time() - of_all) / (time.thread_time() - own) - 1
    assert (of_others > 0.3) == (threads > 1)
