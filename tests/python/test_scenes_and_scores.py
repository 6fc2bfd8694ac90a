"""Scenes and scores in Python, against an edit's known cuts and the command's records."""

import io

import framepick
import numpy as np
import pytest
from support import SHOTS, ffmpeg, make_shots, records, run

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


def test_parts_and_boxes_are_the_commands(shots):
    flags = ["--detect-scenes", "--max-scene", 1, "--add", "clip_box"]
    (record,) = records("probe", *flags, shots)
    found = framepick.Video(shots).analyse(max_scene=1, clip_box=True)
    assert found == {name: record[name] for name in found}
    assert len(found["clip_box"]) == 10


def test_aspect_and_audio_are_the_commands():
    inputs = [
        "-f",
        "lavfi",
        "-i",
        "testsrc2=s=96x72:d=1,setsar=4/3",
        "-f",
        "lavfi",
        "-i",
        "sine=d=1",
    ]
    ffmpeg("ffmpeg", *inputs, "-c:v", "mpeg4", "wide.mp4")
    wide, plain = framepick.Video("wide.mp4"), framepick.Video("count.mp4")
    assert (wide.aspect, wide.pixel_aspect, wide.has_audio) == (1.777778, 4 / 3, True)
    assert (plain.aspect, plain.pixel_aspect, plain.has_audio) == (1.777778, 1, False)


BOXES = [[0, 20, 192, 60], [70, 0, 50, 108]]
BARRED = {"path": "count.mp4", "frames": 100, "fps": 25, "width": 192, "height": 108}
BARRED |= {"clips": [[0, 50], [50, 100]], "clip_box": BOXES, "caption": ["wide", "tall"]}


def test_a_dataset_gives_each_clip_its_box_its_bucket_and_its_caption():
    sampler, video = framepick.Sampler(num_frames=2), framepick.Video("count.mp4")
    sizes = {"wide": (64, 32), "tall": (32, 64)}
    dataset = framepick.Dataset(
        [BARRED], sampler, per_clip=["caption"], crop_bars=True, buckets=sizes.values()
    )
    items = [dataset[key] for (key,) in framepick.Batches(dataset, 1, shuffle=False)]
    assert sorted(item["caption"] for item in items) == ["tall", "wide"]
    for item in items:
        box, size = BOXES[item["clip_number"]], sizes[item["caption"]]
        assert np.array_equal(item["video"], video.read(item["indices"], box=box, cover=size))


def test_a_random_crop_stays_inside_the_bars():
    sampler, crop = framepick.Sampler(num_frames=1, draws=20), framepick.RandomCrop()
    for item in framepick.Dataset([BARRED], sampler, crop_bars=True, random_crop=crop, size=(8, 8)):
        box, inside = np.array(item["box"]), np.array(BOXES[item["clip_number"]])
        assert (box[:2] >= inside[:2]).all() and (
            box[:2] + box[2:] <= inside[:2] + inside[2:]
        ).all()


def test_crop_bars_needs_a_box():
    dataset = framepick.Dataset("count.mp4", framepick.Sampler(), crop_bars=True)
    with pytest.raises(framepick.Error, match="--add clip_box"):
        dataset[0]
