"""Training as it is really done: a DataLoader's workers, DDP, Lightning and the sample programs."""

import functools
import itertools
import json
import os
import pathlib
import shutil
import subprocess
import sys

import framepick
import numpy as np
import pytest
from framepick import Batches, Dataset, RandomCrop, Sampler

if not os.environ.get("FRAMEPICK_NEEDS_TORCH"):
    pytest.skip("only .ci/run has PyTorch and its libraries", allow_module_level=True)

import lightning
import torch
import torchvision
import transformers
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

torch.set_num_threads(1)
VIDEOS = ["count.mp4", "ntsc.mov", "old.avi", "portrait.mkv", "web.webm"]


def make_batches(source=VIDEOS, **options):
    """Alone, a rank has ten batches in an epoch."""
    sampler = Sampler("windows", num_frames=2, clip="uniform", draws=4)
    crop = RandomCrop(flip=0.5)
    dataset = Dataset(source, sampler, size=(8, 8), random_crop=crop, on_error="replace")
    return dataset, Batches(dataset, 2, **options)


def make_loader(kind=DataLoader, **options):
    dataset, batches = make_batches()
    return kind(dataset, batch_sampler=batches, collate_fn=framepick.collate, **options)


def summary(batch):
    return [batch["path"], batch["indices"], batch["box"], int(batch["video"].sum())]


def endless(loader):
    while True:
        yield from map(summary, loader)


def take(loader, count):
    return list(itertools.islice(endless(loader), count))


@pytest.mark.parametrize(
    ("start", "persistent", "stops"),
    [("fork", False, [0, 3, 9, 10, 13]), ("fork", True, [3, 10, 17]), ("spawn", True, [13])],
)
def test_a_resumed_run_sees_the_batches_of_an_unbroken_one(start, persistent, stops):
    unbroken = take(make_loader(), 30)
    assert unbroken[:10] != unbroken[10:20]
    options = {"num_workers": 2, "multiprocessing_context": start, "persistent_workers": persistent}
    for stop in stops:
        first, second = make_loader(**options), make_loader(**options)
        before = take(first, stop)
        torch.save(first.batch_sampler.state_dict(), "state.pt")
        second.batch_sampler.load_state_dict(torch.load("state.pt"))
        assert before + take(second, 30 - stop) == unbroken


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("stop", [3, 10, 19])
def test_torchdatas_loader_resumes_by_its_own_state(workers, stop):
    first, second = (make_loader(StatefulDataLoader, num_workers=workers) for _ in range(2))
    before = take(first, stop)
    second.load_state_dict(first.state_dict())
    assert before + take(second, 30 - stop) == take(make_loader(), 30)


@pytest.mark.parametrize("persistent", [False, True])
def test_torchdatas_loader_resumes_after_a_whole_pass(persistent):
    options = {"num_workers": 2, "persistent_workers": persistent}
    first, second = (make_loader(StatefulDataLoader, **options) for _ in range(2))
    before = list(map(summary, first))
    second.load_state_dict(first.state_dict())
    assert before + list(map(summary, second)) == take(make_loader(), 20)


def train_one_rank(rank, catalog):
    store = pathlib.Path("store").resolve().as_uri()
    torch.distributed.init_process_group("gloo", store, rank=rank, world_size=2)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
    dataset, batches = make_batches(catalog, rank=rank, world_size=2)
    options = {"num_workers": 1, "multiprocessing_context": "fork"}
    loader = DataLoader(dataset, batch_sampler=batches, collate_fn=framepick.collate, **options)
    seen = []
    for epoch in range(3):
        for batch in loader:
            optimizer.zero_grad()
            model(batch["video"].float()).mean().backward()
            optimizer.step()
            fields = (batch[name] for name in ("path", "draw", "replaced", "replaced_cause"))
            seen += [
                [epoch, path, int(draw), *rest] for path, draw, *rest in zip(*fields, strict=True)
            ]
    pathlib.Path(f"{rank}.json").write_text(json.dumps([model.module.weight.tolist(), seen]))
    torch.distributed.destroy_process_group()


def test_two_ranks_of_ddp_finish_three_epochs_with_a_damaged_video(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    shutil.copy("count.mp4", "damaged.mp4")
    paths = [*VIDEOS, "damaged.mp4"]
    catalog = [{"path": path, "frames": len(framepick.Video(path))} for path in paths]
    with open("damaged.mp4", "r+b") as file:
        file.seek(file.read().index(b"mdat") + 4)
        file.write(bytes(17_000))
    torch.multiprocessing.spawn(train_one_rank, (catalog,), nprocs=2)

    (weights, first), (others, second) = (
        json.loads(pathlib.Path(f"{r}.json").read_text()) for r in range(2)
    )
    assert weights == others
    assert len(first) == len(second) == 3 * 12
    sound = sorted(item[:3] for item in first + second if not item[3])
    assert sound == sorted(map(list, itertools.product(range(3), VIDEOS, range(4))))
    assert {tuple(item[3:]) for item in first + second} == {("", ""), ("damaged.mp4", "corrupt")}


class Recorder(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.seen = torch.nn.Linear(3, 1), []

    def training_step(self, batch):
        self.seen.append(summary(batch))
        return self.layer(batch["video"].float()).mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1e-6)


class Clips(lightning.LightningDataModule):
    def __init__(self, loader):
        super().__init__()
        self.loader, self.batches = loader, loader.batch_sampler

    def train_dataloader(self):
        return self.loader

    def state_dict(self):
        done = len(self.batches) if self.trainer.is_last_batch else None
        return self.batches.state_dict(done)

    def load_state_dict(self, state):
        self.batches.load_state_dict(state)


def fit(data, epochs, checkpoint=None, **options):
    """Saves 13.ckpt in the second epoch, and 20.ckpt after it."""
    model = Recorder()
    save = functools.partial(ModelCheckpoint, ".", "{step}", auto_insert_metric_name=False)
    savers = [save(every_n_train_steps=13, save_top_k=-1), save(save_top_k=-1)]
    options |= {"logger": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(accelerator="cpu", max_epochs=epochs, callbacks=savers, **options)
    trainer.fit(model, data, ckpt_path=checkpoint)
    return model.seen


@pytest.mark.parametrize("workers", [{}, {"num_workers": 2, "persistent_workers": True}])
def test_lightning_gets_new_clips_in_each_epoch(workers):
    assert fit(make_loader(**workers), 3) == take(make_loader(), 30)


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("step", [13, 20])
def test_lightning_resumes_exactly_with_a_data_module(workers, step):
    unbroken = fit(Clips(make_loader(num_workers=workers)), 4)
    assert fit(Clips(make_loader(num_workers=workers)), 4, f"{step}.ckpt") == unbroken[step:]


def test_lightning_resumes_after_an_epoch_that_it_cut_short():
    unbroken = fit(Clips(make_loader(num_workers=2)), 3, limit_train_batches=3)
    assert (
        fit(Clips(make_loader(num_workers=2)), 3, "3.ckpt", limit_train_batches=3) == unbroken[3:]
    )


def test_lightning_follows_a_length_that_changes():
    def make(workers):
        sampler = Sampler("windows", num_frames=2, clip="uniform", draws=30)
        options = {"size": (8, 8), "random_crop": RandomCrop(), "where": "start_frame<50"}
        dataset = Dataset("count.mp4", sampler, **options)
        options = {"collate_fn": framepick.collate, "num_workers": workers}
        return DataLoader(dataset, batch_sampler=Batches(dataset, 1), **options)

    loader = make(0)
    epochs = [list(map(summary, loader)) for _ in range(3)]
    assert len(epochs[1]) > len(epochs[0])
    assert fit(make(2), 3, reload_dataloaders_every_n_epochs=1) == list(itertools.chain(*epochs))


def test_lightning_resumes_unaided_but_for_what_its_workers_had_begun():
    unbroken = fit(make_loader(), 4)
    assert fit(make_loader(), 4, "20.ckpt") == unbroken[20:]
    with pytest.warns(UserWarning, match="epoch 2 was set, so its first 4 batches"):
        assert fit(make_loader(num_workers=2), 4, "20.ckpt")[4:] == unbroken[24:]


@pytest.mark.parametrize(("scale", "ratio"), [((0.08, 1), (3 / 4, 4 / 3)), ((0.7, 1), (0.5, 1.6))])
def test_random_crops_have_torchvisions_distribution(scale, ratio):
    """By Kolmogorov and Smirnov's distance. Equal distributions pass 0.05 once in 10,000 tries."""
    count = 4000
    sampler = Sampler("first", draws=count)
    dataset = Dataset("count.mp4", sampler, size=(2, 2), random_crop=RandomCrop(scale, ratio, 0.25))
    items = dataset.__getitems__(range(count))
    torch.manual_seed(0)
    picture = torch.empty(108, 192)
    draw = torchvision.transforms.RandomResizedCrop.get_params
    theirs = np.array([draw(picture, scale, ratio) for _ in range(count)])
    ours = np.array([item["box"] for item in items])[:, [1, 0, 3, 2]]

    def measures(boxes):
        top, left, height, width = boxes.T
        return np.sort([top, left, height, width, width * height, width / height])

    for a, b in zip(measures(ours), measures(theirs), strict=True):
        values = np.concatenate([a, b])
        assert np.abs(a.searchsorted(values) - b.searchsorted(values)).max() / count < 0.05
    assert np.mean([item["flipped"] for item in items]) == pytest.approx(0.25, abs=0.03)


def test_the_preset_picks_the_frames_of_qwen3_vls_processor():
    draws = np.random.default_rng(0)
    rates = [10, 24, 25, 30000 / 1001, 60]
    lengths = (2 ** draws.uniform(0, 16, 500)).astype(int).tolist()
    rows = [{"path": "a", "frames": frames, "fps": draws.choice(rates)} for frames in lengths]
    dataset = Dataset(rows, Sampler(preset="qwen3-vl"))
    processor = transformers.Qwen3VLVideoProcessor()
    for record in map(dataset.record, range(len(rows))):
        metadata = transformers.video_utils.VideoMetadata(**framepick.metadata(record))
        assert record["indices"] == processor.sample_frames(metadata).tolist()


def run_sample(name, **variables):
    env = {**os.environ, "HF_HUB_OFFLINE": "1", **variables}
    return subprocess.check_output([sys.executable, name], env=env, text=True).splitlines()


def test_the_sample_classifier_learns():
    classes = {"count.mp4": 12, "ntsc.mov": 3, "web.webm": 7}
    wanted = [f"{path}: class {c}, guessed {c} from 9 views" for path, c in classes.items()]
    assert run_sample("classify.py") == wanted


def test_the_sample_for_text_to_video_gives_buckets_with_captions():
    lines = run_sample("text_to_video.py", RANK="1", WORLD_SIZE="2")
    assert {line[0] for line in lines} == {"0", "1"}
    assert all("96, 176] ['Counting to " in line for line in lines)


def test_the_sample_for_a_video_llm_keeps_every_frame_and_its_time():
    assert run_sample("video_llm.py") == [
        "What is the last number? [4, 6, 12] [0.0, 0.56, 1.12, 1.68, 2.28, 2.84, 3.4, 3.96]",
        "When does 48 appear? [3, 12, 8] [0.0, 0.58, 1.17, 1.79, 2.38, 2.96]",
    ]
