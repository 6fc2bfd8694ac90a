"""Batches of clips and captions from Lance's Parquet, in buckets. Needs PyTorch.

It also runs on several ranks: torchrun --nproc-per-node 2 text_to_video.py
"""

import os
import pathlib

import framepick
from torch.utils.data import DataLoader

TABLE = pathlib.Path(__file__).parent / "inputs/lance.parquet"  # with caption and video_bytes


def main() -> None:
    dataset = framepick.Dataset(
        TABLE,
        framepick.Sampler("adaptive", lengths=[17, 33], strides=[1, 4], draws=8),
        buckets=framepick.buckets(128 * 128, ["16:9", "1:1", "9:16"], stride=16),
        layout="CTHW",
        fields=["caption"],
        on_error="replace",
    )
    rank, world_size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    batches = framepick.Batches(dataset, batch_size=2, rank=rank, world_size=world_size)
    loader = DataLoader(dataset, batch_sampler=batches, collate_fn=framepick.collate, num_workers=2)
    for epoch in range(2):
        for batch in loader:
            pixels = batch["video"] / 127.5 - 1  # the clips of a batch have one length and one size
            print(epoch, list(pixels.shape), batch["caption"])


if __name__ == "__main__":
    main()
