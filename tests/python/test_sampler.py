"""framepick.Sampler against `framepick sample`."""

import pathlib
import pickle

import framepick
import pytest
from support import CLIPS, records
from test_library import PLANS

VIDEOS = ["count.mp4", "./web.webm", "ntsc.mov", str(CLIPS / "variable-rate.mkv")]


def options_of(plan):
    options = {}
    for name, value in (word.split("=") for word in plan.split()):
        name = name.replace("-", "_")
        options[name] = [*options.get(name, []), value] if name == "strategy" else value
    return options


@pytest.mark.parametrize("plan", PLANS)
def test_records_equal_the_commands(plan):
    options = options_of(plan)
    sampler = framepick.Sampler(options.pop("sampler", None), seed=7, draws=2, **options)
    flags = [f"--{word}" for word in f"{plan} seed=7 draws=2 epoch=3".split()]
    for more, more_flags in [
        ({}, ""),
        ({"clips": [(0, 20), (25, 999)], "timestamps": True}, "--clips 0:20,25:999 --timestamps"),
    ]:
        expected = records("sample", *flags, *more_flags.split(), *VIDEOS, status=None)
        assert expected
        for path in {record["path"] for record in expected}:
            got = sampler.sample(path, epoch=3, **more)
            assert got == [record for record in expected if record["path"] == path]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"config": pathlib.Path("inputs/lance.yaml")}, "--config inputs/lance.yaml"),
        (
            {"name": "adaptive", "lengths": [17, 33], "strides": range(1, 3), "seed": None},
            "-s adaptive --lengths 17,33 --strides 1,2",
        ),
        (
            {"name": "advanced-adaptive", "strategy": [(1, 0.25, [5, 9]), "2:0.75:4"]},
            "-s advanced-adaptive --strategy 1:0.25:5,9 --strategy 2:0.75:4",
        ),
    ],
)
def test_python_values_stand_for_the_flags(options, flags):
    sampler = pickle.loads(pickle.dumps(framepick.Sampler(**options)))
    video = framepick.Video(pathlib.Path("count.mp4").read_bytes())
    assert sampler.sample(video, key="count.mp4") == records("sample", *flags.split(), "count.mp4")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "adaptiv"}, "adaptive"),
        ({"num_frame": 3}, "num-frames"),
        ({"name": "first", "hop": 3}, "hop"),
        ({"seed": -1}, "seed"),
        ({"output": "x"}, "command only"),
        ({"config": "no.yaml"}, "no.yaml"),
    ],
)
def test_a_wrong_setting_is_named(options, words):
    with pytest.raises(framepick.Error, match=words) as raised:
        framepick.Sampler(**options)
    assert raised.value.cause == "bad_argument"


def test_only_a_video_with_a_path_has_a_version():
    sampler = framepick.Sampler(add="version")
    for path in VIDEOS:
        (record,) = sampler.sample(path)
        assert record["version"].startswith(f"{pathlib.Path(path).stat().st_size}@")
        assert [record] == records("sample", "--add", "version", path)
    with pytest.raises(framepick.Error, match="opened by its path") as raised:
        sampler.sample(pathlib.Path("count.mp4").read_bytes(), key="count.mp4")
    assert raised.value.cause == "bad_argument"


def test_a_video_without_records_is_an_error_unless_it_is_filtered():
    with pytest.raises(framepick.Error, match=r"count\.mp4: too_short") as raised:
        framepick.Sampler("adaptive", lengths=[999]).sample("count.mp4")
    assert raised.value.cause == "too_short"
    assert framepick.Sampler(where="frames>100").sample("count.mp4") == []
    with pytest.raises(framepick.Error, match="needs a key"):
        framepick.Sampler().sample(pathlib.Path("count.mp4").read_bytes())
