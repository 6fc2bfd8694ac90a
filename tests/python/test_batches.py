"""framepick.Batches: what each rank gets in each epoch. test_training.py has it in a DataLoader."""

import collections
import itertools
import pathlib
import pickle
import random
import tracemalloc

import framepick
import pytest
from framepick import Batches, Dataset, RandomCrop, Sampler
from support import jsonl, records, run

VIDEOS = ["count.mp4", "ntsc.mov", "old.avi", "portrait.mkv", "web.webm"]
BUCKETS = [(32, 16), (24, 18), (16, 24)]
pytestmark = pytest.mark.filterwarnings("ignore:only .* items fill batches")


def clips(**options):
    """Items of two lengths. With buckets, they have three sizes too."""
    run("probe", *VIDEOS, "-o", "c.jsonl")
    sampler = Sampler("adaptive", lengths=[3, 30], strides=[1, 4], draws=6, seed=7)
    return Dataset("c.jsonl", sampler, **(options or {"buckets": BUCKETS}))


def plain(item):
    return {**item, "video": (item["video"].shape, item["video"].tobytes())}


def read(dataset, batches):
    return [list(map(plain, dataset.__getitems__(batch))) for batch in batches]


@pytest.mark.parametrize("seed", range(40))
def test_the_ranks_share_the_items_evenly_and_once(seed):
    draws = random.Random(seed)
    sizes = [(draws.choice([32, 48]), 24) for _ in range(draws.randint(1, 60))]
    rows = [
        {"path": f"{i}.mp4", "frames": draws.randint(1, 3), "fps": 1, "width": w, "height": h}
        for i, (w, h) in enumerate(sizes)
    ]
    dataset = Dataset(rows, Sampler("all"))
    size, world, drops = draws.randint(1, 5), draws.randint(1, 6), seed % 2
    options = {"world_size": world, "drop_last": drops, "shuffle": seed % 3, "seed": seed}
    ranks = [list(Batches(dataset, size, rank=rank, **options)) for rank in range(world)]

    shapes = [(row["frames"], row["width"]) for row in rows]
    assert len({len(batches) for batches in ranks}) == 1
    for batch in itertools.chain(*ranks):
        assert len(batch) == size
        assert len({shapes[key] for key in batch}) == 1
    given = sorted(key for batch in itertools.chain(*ranks) for key in batch if not key.is_repeat)
    assert len(set(given)) == len(given)
    full = sum(count // size for count in collections.Counter(shapes).values())
    assert len(given) == (full // world * world * size if drops else len(rows))


def test_each_pass_has_the_commands_records_of_the_next_epoch():
    dataset = clips()
    batches = Batches(dataset, 1, shuffle=False)
    job = "sample --catalog c.jsonl -s adaptive --lengths 3,30 --strides 1,4 --draws 6 --seed 7"
    for epoch in (0, 1, 9, 10):
        if epoch == 9:
            batches.set_epoch(9)
        assert batches.epoch == epoch
        found = [dataset.record(key) for (key,) in batches]
        assert found == records(*job.split(), "--epoch", epoch)
    assert dataset.epoch == 0


def test_the_order_follows_the_seed_and_the_epoch():
    dataset = Dataset("count.mp4", Sampler("windows", num_frames=2, hop=2))
    first, again, other = (Batches(dataset, 5, seed=seed) for seed in (1, 1, 2))
    passes = [list(first), list(first)]
    assert passes == [list(again), list(again)]
    assert passes[0] != passes[1]
    assert passes[0] != list(other)
    assert list(Batches(dataset, 25, shuffle=False)) == [list(range(25)), list(range(25, 50))]


def test_the_latest_set_epoch_of_either_holds_for_the_next_pass():
    dataset = Dataset("count.mp4", Sampler(draws=2))
    batches = Batches(dataset, 1)

    def epochs_of(running):
        return [key.place.epoch for (key,) in running]

    dataset.set_epoch(4)
    assert (batches.epoch, epochs_of(batches), epochs_of(batches)) == (4, [4, 4], [5, 5])
    dataset.set_epoch(1)
    batches.set_epoch(7)
    running = iter(batches)
    next(running)
    batches.set_epoch(8)
    assert batches.epoch == 8
    batches.set_epoch(2)
    assert (epochs_of(running), epochs_of(batches)) == ([7], [2, 2])


def test_a_video_that_goes_missing_between_epochs_is_named():
    batches = Batches(Dataset(VIDEOS, Sampler(), cover=8), 1)
    assert len(list(batches)) == 5
    pathlib.Path("old.avi").unlink()
    with pytest.warns(UserWarning, match=r"rejected rows: 1.*old\.avi: not_found"):
        assert len(list(batches)) == 4


def test_a_length_that_changes_with_the_epoch_is_followed():
    sampler = Sampler("windows", num_frames=2, clip="uniform", draws=40)
    dataset = Dataset("count.mp4", sampler, where="start_frame<50", size=8)
    batches = Batches(dataset, 1)
    lengths = []
    for _ in range(4):
        lengths.append(len(batches))
        starts = [dataset[key]["start_frame"] for (key,) in batches]
        assert len(starts) == lengths[-1]
        assert max(starts) < 50
    assert len(set(lengths)) > 1


@pytest.mark.parametrize(
    "options",
    [
        {"buckets": BUCKETS},
        {"size": 12},
        {"max_pixels": 600, "size_multiple": 4},
        {"size": 8, "size_multiple": 8, "random_crop": RandomCrop(ratio=(0.5, 2))},
        {"layout": "CTHW"},
    ],
)
def test_a_batch_has_one_shape_and_the_items_of_its_epoch(options):
    dataset = clips(**options, epoch=2)
    found = read(dataset, batches := list(Batches(dataset, 2)))
    assert len({batch[0]["video"][0] for batch in found}) > 2
    assert all(first["video"][0] == second["video"][0] for first, second in found)
    assert found == [[plain(dataset[int(key)]) for key in batch] for batch in batches]


def test_a_manifest_without_sizes_is_batched_by_its_videos():
    pathlib.Path("m.jsonl").write_text(jsonl({"path": v, "indices": [0]} for v in VIDEOS * 2))
    dataset = Dataset("m.jsonl", size=12)
    found = read(dataset, Batches(dataset, 2))
    assert len(found) == 5
    assert all(first["video"][0] == second["video"][0] for first, second in found)


def test_padding_is_marked():
    dataset = Dataset(VIDEOS, Sampler(num_frames=1), cover=8, fields="path")
    ranks = [Batches(dataset, 2, rank=r, world_size=2, drop_last=False) for r in range(2)]
    items = [item for batches in ranks for batch in read(dataset, batches) for item in batch]
    assert sorted(item["path"] for item in items if not item["repeated"]) == VIDEOS
    assert len(items) == 8
    assert "repeated" not in dataset[next(iter(Batches(dataset, 2)))[0]]


def test_keys_carry_their_epoch_to_a_copy_of_the_dataset():
    dataset = clips(cover=8, random_crop=RandomCrop(flip=0.5))
    copy = pickle.loads(pickle.dumps(dataset))
    batches = Batches(dataset, 3)
    batches.set_epoch(5)
    keys = pickle.loads(pickle.dumps(list(batches)))
    dataset.set_epoch(5)
    assert read(copy, keys) == read(dataset, [list(map(int, batch)) for batch in keys])


@pytest.mark.parametrize("stop", [0, 1, 4, 5, 7])
def test_a_state_resumes_anywhere(stop):
    def start():
        sampler = Sampler("segments", num_frames=2, pick="random", draws=4)
        dataset = Dataset(VIDEOS, sampler, size=(8, 8), random_crop=RandomCrop(flip=0.5))
        batches = Batches(dataset, 2, rank=1, world_size=2)
        return dataset, batches, itertools.chain.from_iterable(itertools.repeat(batches))

    dataset, batches, endless = start()
    list(itertools.islice(endless, stop))
    state = batches.state_dict()
    rest = read(dataset, itertools.islice(endless, 8))
    dataset, batches, endless = start()
    batches.load_state_dict(state)
    batches.set_epoch(stop // 5)  # as a loop does that counts its epochs
    assert read(dataset, itertools.islice(endless, 8)) == rest


def test_a_state_of_other_batches_is_refused_in_mid_epoch():
    dataset = clips(cover=8)
    batches = Batches(dataset, 2)
    running = iter(batches)
    next(running)
    state = batches.state_dict()
    with pytest.raises(framepick.Error, match="other batch_size, world_size"):
        Batches(dataset, 3, world_size=2).load_state_dict(state)
    with pytest.raises(framepick.Error, match="other rows"):
        Batches(Dataset("count.mp4", Sampler()), 2).load_state_dict(state)
    with pytest.raises(framepick.Error, match="other items"):
        Batches(clips(cover=8, where="fps>20"), 2).load_state_dict(state)
    with pytest.raises(ValueError, match="no state of Batches"):
        batches.load_state_dict({"step": 3})

    assert batches.state_dict(done=0)["batch"] == 0
    list(running)
    larger = Batches(dataset, 3, world_size=2)
    larger.load_state_dict(batches.state_dict())
    assert larger.epoch == 1


def test_mistakes_are_named():
    dataset = Dataset(VIDEOS, Sampler(), cover=8)
    for arguments, text in [
        ({"batch_size": 0}, "batch_size is 0"),
        ({"batch_size": 1, "rank": 2, "world_size": 2}, "not below world_size"),
        ({"batch_size": 1, "seed": -1}, "seed is -1"),
    ]:
        with pytest.raises(ValueError, match=text):
            Batches(dataset, **arguments)
    with pytest.raises(TypeError, match="not a list"):
        Batches([dataset[0]], 1)
    with pytest.warns(UserWarning, match="only 0 of 5 items"):
        assert not list(Batches(dataset, 6))
    with pytest.warns(UserWarning, match="leave out shard="):
        Batches(Dataset(VIDEOS, Sampler(), shard=(0, 2)), 1, world_size=2)


def test_python_holds_no_object_for_each_row():
    count = 50_000
    row = {"frames": 99, "fps": 9, "width": 64, "height": 48}
    pathlib.Path("c.jsonl").write_text(jsonl({"path": f"{i}.mp4", **row} for i in range(count)))
    tracemalloc.start()
    batches = Batches(Dataset("c.jsonl", Sampler(), buckets=BUCKETS), 4)
    running = iter(batches)
    assert len(next(running)) == 4
    blocks = len(tracemalloc.take_snapshot().traces)
    tracemalloc.stop()
    assert blocks < count / 20
