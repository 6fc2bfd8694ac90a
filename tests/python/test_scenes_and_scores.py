"""Scenes and scores in Python, against an edit's known cuts and the command's records."""

import io

import framepick
import numpy as np
import pytest
from support import SHOTS, make_shots, records, run

BOTH = ["--detect-scenes", "--scores"]
FIELDS = ["clip_seconds", "clip_motion", "clip_brightness", "clip_sharpness", "content_box"]


@pytest.fixture(name="shots", scope="module")
def _shots(tmp_path_factory):
    return make_shots(tmp_path_factory.mktemp("edits") / "shots.mp4")


def probed_scores(*args):
    return records("probe", "--scores", "--fields", ",".join(FIELDS), *args)[0]


def test_a_video_gives_the_commands_clips_and_scores(shots):
    with framepick.Video(shots) as video:
        assert video.scores() == probed_scores(shots)
        assert video.scenes() == SHOTS
        assert video.scores(np.array(SHOTS)) == probed_scores(shots, "--detect-scenes")
        assert video.scenes([(40, 120)]) == [[40, 80], [80, 120]]
        flags = ["--scene-sensitivity", "2", "--min-scene", "1", "--trim-transitions"]
        (record,) = records("probe", shots, *BOTH, *flags, "--fields", ",".join(["clips", *FIELDS]))
        assert video.analyse(sensitivity=2, min_scene=1, trim_transitions=True) == record


def test_one_decode_serves_scenes_scores_and_samplers(shots):
    file = io.BytesIO(shots.read_bytes())
    with framepick.Video(file) as video:
        found = video.scenes()
        file.close()
        assert video.scores(found)["clip_seconds"] == [3.2, 2.4, 0.8, 2.0]
        assert len(framepick.Sampler(detect_scenes=True).sample(video, key="a")) == len(SHOTS)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sensitivity": 0}, "bad_argument"),
        ({"sensitivity": "high"}, "bad_argument"),
        ({"min_scene": -1}, "bad_argument"),
        ({"clips": [0, 9]}, "bad_argument"),
        ({"clips": [(0.5, 9)]}, "bad_argument"),
        ({"clips": [(100, 109)]}, "bad_clip"),
    ],
)
def test_a_mistake_has_its_cause(options, cause):
    with framepick.Video("count.mp4") as video, pytest.raises(framepick.Error) as raised:
        video.scenes(**options)
    assert raised.value.cause == cause


def test_samplers_and_datasets_give_the_commands_records(shots):
    moving = "clip_motion>1"
    want = records("sample", shots, *BOTH, "-n", "2", "--where", moving)
    assert [record["clip_number"] for record in want] == [0, 2, 3]
    analysing = framepick.Sampler(num_frames=2, detect_scenes=True, scores=True, where=moving)
    assert analysing.sample(shots) == want
    run("probe", shots, *BOTH, "-o", "catalog.csv")
    run("sample", "--catalog", "catalog.csv", "-n", "2", "--where", moving, "-o", "manifest.csv")
    for dataset in (
        framepick.Dataset(shots, analysing),
        framepick.Dataset("catalog.csv", framepick.Sampler(num_frames=2), where=moving),
        framepick.Dataset("manifest.csv"),
    ):
        assert [dataset.record(i) for i in range(len(dataset))] == want
        assert dataset[1]["video"].shape == (2, 54, 96, 3)


def test_a_condition_on_a_score_needs_scores():
    with pytest.raises(framepick.Error, match="needs --scores"):
        framepick.Sampler(where="clip_motion>1").sample("count.mp4")
