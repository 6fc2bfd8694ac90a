"""The calls that code written for decord makes."""

import io
import pathlib
import pickle
import random

import framepick
import numpy as np
import pytest
from framepick import decord
from framepick.decord import VideoReader, cpu
from support import CLIPS


def test_batches_and_single_frames_are_the_videos():
    truth = framepick.Video("count.mp4").read(range(100))
    reader = VideoReader("count.mp4", ctx=cpu(0), num_threads=1)
    assert (len(reader), reader.get_avg_fps()) == (100, 25)
    assert np.array_equal(reader.get_batch([9, 0, -1]).asnumpy(), truth[[9, 0, 99]])
    assert np.array_equal(reader.get_batch(np.linspace(0, 99, 4)).asnumpy(), truth[::33])
    assert np.array_equal(reader[90::4].asnumpy(), truth[90::4])
    assert np.array_equal(reader[np.int64(-3)].asnumpy(), truth[97])
    reader.skip_frames()
    assert np.array_equal(reader.next().asnumpy(), truth[99])
    with pytest.raises(StopIteration):
        reader.next()
    assert np.array_equal([frame.asnumpy() for frame in reader], truth)
    for outside in (100, -101):
        with pytest.raises(IndexError):
            reader[outside]


def test_width_and_height_scale():
    own_height = framepick.Video("count.mp4").height
    file = io.BytesIO(pathlib.Path("count.mp4").read_bytes())
    assert VideoReader(file, width=40, height=30)[0].shape == (30, 40, 3)
    assert VideoReader(file, width=40).get_batch([0]).shape == (1, own_height, 40, 3)


def test_timestamps_are_spans_from_the_first_frame():
    reader = VideoReader(CLIPS / "open-gop-cut-hevc.ts")
    period = 1 / reader.get_avg_fps()
    assert reader.get_frame_timestamp(0) == pytest.approx([0, period])
    spans = reader.get_frame_timestamp(range(len(reader)))
    assert np.array_equal(spans[1:, 0], spans[:-1, 1])
    assert np.diff(reader.get_frame_timestamp(-1)) == pytest.approx(period, rel=1e-4)
    assert reader.get_key_indices() == reader._video.keyframes.tolist()


def test_a_file_is_read_whole_and_a_path_may_be_a_file_url():
    wanted = VideoReader("count.mp4")[60].asnumpy()
    with open("count.mp4", "rb") as file:
        file.read(9)
        reader = VideoReader(file)
    assert np.array_equal(reader[60].asnumpy(), wanted)
    assert np.array_equal(VideoReader(pathlib.Path("count.mp4").resolve().as_uri())[60], wanted)
    assert np.array_equal(pickle.loads(pickle.dumps(reader))[60], wanted)


def test_the_names_that_public_code_uses_are_there():
    reader = decord.VideoReader("count.mp4", decord.gpu(0))
    assert isinstance(reader, decord.video_reader.VideoReader)
    assert isinstance(reader[0], decord.ndarray.NDArray)
    assert reader._num_frame == 100
    decord.logging.set_level(decord.logging.QUIET)
    with pytest.raises(decord._ffi.base.DECORDError):
        VideoReader("missing.mp4")


@pytest.mark.parametrize("shuffle", range(3))
def test_a_loader_gives_each_run_of_frames_once(shuffle):
    paths = ["count.mp4", "old.avi"]
    loader = decord.VideoLoader(
        paths, [cpu(0)], (3, 12, 16, 3), interval=1, skip=5, shuffle=shuffle
    )
    random.seed(0)
    loader.reset()
    firsts = []
    for pictures, indices in loader:
        (video, first), *_ = indices.asnumpy().tolist()
        wanted = framepick.Video(paths[video]).read([first, first + 2, first + 4], (16, 12))
        assert np.array_equal(pictures.asnumpy(), wanted)
        firsts.append((video, first))
    in_order = [(0, i) for i in range(0, 100, 10)] + [(1, i) for i in range(0, 40, 10)]
    assert (sorted(firsts), len(loader)) == (in_order, 14)
    assert (firsts == in_order) == (shuffle == 0)
    assert (sorted(firsts, key=lambda first: first[0]) == in_order) == (shuffle < 2)
