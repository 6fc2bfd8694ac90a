"""Random crops and buckets. test_training.py has the crops beside torchvision's."""

import warnings

import framepick
import numpy as np
import pytest
from framepick import Batches, Dataset, RandomCrop, Sampler, Video
from support import ffmpeg, records, run

CROP = RandomCrop(scale=(0.3, 1), flip=0.5)
BUCKETS = [(32, 18), (24, 24), (18, 32)]


def crops(dataset):
    return [(*item["box"], item["flipped"]) for item in dataset]


def test_the_item_names_its_box_and_keeps_its_indices():
    sampler = Sampler("windows", num_frames=3, clip="uniform", draws=12)
    dataset = Dataset("count.mp4", sampler, size=(32, 24), layout="CTHW", random_crop=CROP)
    video = Video("count.mp4")
    for item, record in zip(dataset, sampler.sample(video), strict=True):
        pictures, box, flip = item.pop("video"), item.pop("box"), item.pop("flipped")
        assert item == record
        wanted = video.read(record["indices"], (32, 24), box=box, flip=flip, layout="CTHW")
        assert np.array_equal(pictures, wanted)
    assert len(set(crops(dataset))) == 12
    assert {crop[-1] for crop in crops(dataset)} == {False, True}


def test_a_crop_follows_seed_epoch_and_path_alone():
    def last_crop(paths, seed=0, epoch=0):
        return crops(Dataset(paths, Sampler(seed=seed), cover=8, random_crop=CROP, epoch=epoch))[-1]

    wanted = last_crop(["count.mp4"])
    assert last_crop(["web.webm", "old.avi", "count.mp4"]) == wanted
    assert last_crop(["count.mp4"], seed=1) != wanted
    assert last_crop(["count.mp4"], epoch=1) != wanted
    assert last_crop(["ntsc.mov"]) != wanted


def test_a_manifest_is_cropped_as_its_samplers_records_are():
    run("sample", "count.mp4", "old.avi", "--draws=2", "-o", "m.csv")
    options = {"cover": 8, "random_crop": CROP, "epoch": 4}
    sampled = Dataset(["count.mp4", "old.avi"], Sampler(draws=2, seed=3), **options)
    assert crops(Dataset("m.csv", seed=3, **options)) == crops(sampled)


def test_a_box_that_never_fits_is_the_centre():
    crop = RandomCrop(scale=(1, 1), ratio=(1, 1))
    dataset = Dataset(["count.mp4", "portrait.mkv"], Sampler(), cover=8, random_crop=crop)
    assert crops(dataset) == [(42, 0, 108, 108, False), (0, 32, 128, 128, False)]


def test_a_users_columns_of_the_same_names_stay():
    row = {"path": "count.mp4", "box": "red", "input_box": "blue"}
    (item,) = Dataset([row], Sampler(), cover=8, random_crop=CROP)
    assert (len(item["box"]), item["input_box"], item["input_input_box"]) == (4, "red", "blue")


@pytest.mark.parametrize(
    ("area", "stride", "sizes"),
    [
        (480 * 832, 16, [(976, 416), (848, 480), (720, 544), (624, 624), (544, 720), (480, 848)]),
        (
            409600,
            (32, 16),
            [(976, 416), (848, 480), (720, 544), (640, 640), (560, 736), (480, 864)],
        ),
        (128 * 128, 16, [(192, 80), (176, 96), (144, 112), (128, 128), (112, 144), (96, 176)]),
    ],
)
def test_buckets_are_those_that_lances_bucket_resize_gives(area, stride, sizes):
    assert framepick.buckets(area, ["21:9", "16:9", "4:3", "1:1", "3:4", "9:16"], stride) == sizes


@pytest.fixture
def shown():
    """Videos whose stored size misleads, and the bucket of each."""
    ffmpeg("ffmpeg", "-i", "old.avi", "-vf", "scale=120:120,setsar=16/9", "wide.mp4")
    ffmpeg("ffmpeg", "-i", "wide.mp4", "-c", "copy", "turned.mp4")
    with open("turned.mp4", "r+b") as file:
        file.seek(file.read().rindex(b"tkhd") + 44)
        file.write(np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes())
    return {"wide.mp4": 0, "old.avi": 1, "turned.mp4": 2, "count.mp4": 0, "portrait.mkv": 2}


@pytest.mark.parametrize("is_catalog", [False, True])
def test_each_item_covers_the_bucket_of_its_shown_aspect(shown, is_catalog):
    source = records("probe", *shown, "--add=pixel_aspect") if is_catalog else list(shown)
    dataset = Dataset(source, Sampler(num_frames=1), buckets=BUCKETS)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        items = [dataset[key] for (key,) in Batches(dataset, 1)]
    for item in [*items, *dataset]:
        wanted = Video(item["path"]).read(item["indices"], cover=BUCKETS[shown[item["path"]]])
        assert np.array_equal(item["video"], wanted)


def test_a_catalog_without_the_pixel_aspect_keeps_its_batches_whole(shown):
    dataset = Dataset(records("probe", "wide.mp4", "old.avi"), Sampler(), buckets=BUCKETS)
    (batch,) = Batches(dataset, 2)
    with pytest.warns(UserWarning, match="wide.mp4 .* --add pixel_aspect"):
        assert framepick.collate(dataset.__getitems__(batch))["video"].shape == (2, 16, 24, 24, 3)


def test_the_pixel_aspect_is_of_the_upright_picture_and_can_be_reused(shown):
    job = ["probe", "wide.mp4", "turned.mp4", "old.avi", "--add=pixel_aspect,version"]
    found = records(*job)
    assert [record["pixel_aspect"] for record in found] == pytest.approx([16 / 9, 9 / 16, 1])
    for catalog in ("c.csv", "c.parquet"):
        run(*job, "-o", catalog)
        assert records(*job, "--reuse", catalog) == found
    run(*job[:-1], "--add=version", "-o", "without.jsonl")
    assert records(*job, "--reuse=without.jsonl") == found


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda: RandomCrop(scale=(1, 0.5)), "scale is not"),
        (lambda: RandomCrop(scale=0.5), "scale is 0.5"),
        (lambda: RandomCrop(ratio=(0, 1)), "ratio is not"),
        (lambda: RandomCrop(flip=2), "flip is not a chance"),
        (lambda: framepick.buckets(1000, ["16x9"], 16), "not an aspect ratio"),
        (lambda: framepick.buckets(1e30, ["1:1"], 16), "past the limit"),
        (lambda: Dataset(".", Sampler(), random_crop=CROP, flip=True), "give neither"),
        (lambda: Dataset(".", Sampler(), random_crop=True), "not a framepick.RandomCrop"),
        (lambda: Dataset(".", Sampler(), buckets=BUCKETS, size=9), "no other size"),
        (lambda: Dataset(".", Sampler(), buckets=(32, 18)), "not a list of"),
    ],
)
def test_mistakes_are_named(make, text):
    with pytest.raises(ValueError, match=text):
        make()
