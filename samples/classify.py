"""Trains a tiny classifier on random clips, and evaluates it on nine views of each video.

Needs PyTorch.
"""

import collections
import pathlib
from typing import Any

import framepick
import numpy as np
import torch
from torch.utils.data import DataLoader

SAMPLES = pathlib.Path(__file__).parent
LABELS = SAMPLES / "inputs/labels.txt"  # as for mmaction2: a path and a class on each line
CLASSES = 16
SIDE = 64


def train(model: torch.nn.Module) -> None:
    dataset = framepick.Dataset(
        LABELS,
        framepick.Sampler("windows", num_frames=8, rate=8, clip="uniform", short="repeat-last"),
        root=SAMPLES,
        size=(SIDE, SIDE),
        random_crop=framepick.RandomCrop(scale=(0.3, 1), flip=0.5),
        layout="CTHW",
        on_error="replace",
    )
    batches = framepick.Batches(dataset, batch_size=3)
    loader = DataLoader(dataset, batch_sampler=batches, collate_fn=framepick.collate)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _epoch in range(60):
        for batch in loader:
            optimizer.zero_grad()
            scores = model(batch["video"] / 255)
            torch.nn.functional.cross_entropy(scores, batch["label"]).backward()
            optimizer.step()


def three_crops(item: dict[str, Any]) -> dict[str, Any]:
    """Squares from the start, the middle and the end of the long side."""
    height, width = item["video"].shape[-2:]
    corners = [((height - SIDE) * i // 2, (width - SIDE) * i // 2) for i in range(3)]
    crops = [item["video"][..., top : top + SIDE, left : left + SIDE] for top, left in corners]
    return {**item, "video": np.stack(crops)}


def evaluate(model: torch.nn.Module) -> None:
    dataset = framepick.Dataset(
        LABELS,
        framepick.Sampler("windows", num_frames=8, rate=8, windows=3, short="repeat-last"),
        root=SAMPLES,
        size=SIDE,
        interpolation="bilinear",
        layout="CTHW",
        transform=three_crops,
    )
    # In order, a video's windows share a batch, and so one decode.
    batches = framepick.Batches(dataset, batch_size=6, shuffle=False, drop_last=False)
    views = collections.defaultdict(list)
    for batch in DataLoader(dataset, batch_sampler=batches, collate_fn=framepick.collate):
        for i in torch.where(~batch["repeated"])[0]:
            chances = model(batch["video"][i] / 255).softmax(1)
            views[batch["path"][i], int(batch["label"][i])].extend(chances)
    for (path, label), chances in views.items():
        guess = torch.stack(chances).mean(0).argmax()
        print(f"{path}: class {label}, guessed {guess} from {len(chances)} views")


if __name__ == "__main__":
    torch.manual_seed(0)
    colours = [torch.nn.AdaptiveAvgPool3d(1), torch.nn.Flatten()]
    classifier = torch.nn.Sequential(*colours, torch.nn.Linear(3, CLASSES))
    train(classifier)
    with torch.no_grad():
        evaluate(classifier)
