"""Each step of a LeRobot v3 dataset, as two cameras saw it then and 0.2 s later. Needs only NumPy.

Many episodes share one MP4, and each starts at another time in each camera's file.
"""

import functools
import pathlib
from typing import Any

import framepick
import numpy as np

ROOT = pathlib.Path(__file__).parent / "inputs/lerobot"
FRONT = "videos/front/chunk-{videos/front/chunk_index:03d}/file-{videos/front/file_index:03d}.mp4"
WRIST = FRONT.replace("front", "wrist")
SIDE = 96

open_video = functools.lru_cache(maxsize=4)(framepick.Video)


def add_wrist(item: dict[str, Any]) -> dict[str, Any]:
    seconds = np.array(item["timestamps"]) - item["videos/front/from_timestamp"]
    video = open_video(ROOT / WRIST.format_map(item))
    indices = video.indices_at(item["videos/wrist/from_timestamp"] + seconds, tolerance=1e-4)
    return {
        "episode": item["episode_index"],
        "seconds": seconds,
        "front": item["video"],
        "wrist": video.read(indices, cover=SIDE),
    }


dataset = framepick.Dataset(
    ROOT / "episodes.parquet",
    framepick.Sampler("windows", num_frames=2, strides=5, hop=1, timestamps=True),
    root=ROOT,
    path_template=FRONT,
    start_column="videos/front/from_timestamp",
    end_column="videos/front/to_timestamp",
    clip_unit="seconds",
    cover=SIDE,
    transform=add_wrist,
)

if __name__ == "__main__":
    for keys in framepick.Batches(dataset, batch_size=30):
        batch = framepick.collate([dataset[key] for key in keys])
        print(batch["seconds"].shape, batch["front"].shape, batch["wrist"].shape)
