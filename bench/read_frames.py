"""Opens a video and reads frames for each line of standard input, as a data loader would.

Usage: read_frames.py framepick|exact|approximate    the last two are torchcodec's modes

A line is a JSON object with `path` and `indices`. The answer is a line with the CPU time and the
wall time that it took, and the shape of the pictures. A line may also have:

    size      [width, height] to scale to
    box       with `size`: [left, top, width, height] to cut first
    crop      the short side is scaled to this, and a square is cut from the centre
    threads   for framepick's decoder
    manifest, items    framepick reads these items of a Dataset, and torchcodec keeps its decoder
    cover     for that Dataset
"""

import functools
import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

Reader = Callable[[dict[str, Any]], Any]


def framepick() -> Reader:
    package = importlib.import_module("framepick")
    dataset_of = functools.cache(package.Dataset)

    def read(work: dict[str, Any]) -> Any:
        if "manifest" in work:
            dataset = dataset_of(work["manifest"], cover=work.get("cover"))
            return dataset.__getitems__(work["items"])[0]["video"]
        crop = work.get("crop")
        with package.Video(work["path"], threads=work.get("threads", 1)) as video:
            return video.read(work["indices"], work.get("size", crop), crop, box=work.get("box"))

    return read


def torchcodec(mode: str) -> Reader:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    decoder = importlib.import_module("torchcodec.decoders").VideoDecoder
    kept_decoder = functools.cache(decoder)

    def resize(pictures: Any, height: int, width: int) -> Any:
        """As torchvision's Resize does it, which costs less than the decoder's own transform."""
        interpolate = torch.nn.functional.interpolate
        return interpolate(pictures, (height, width), mode="bilinear", antialias=True)

    def crop(pictures: Any, side: int) -> Any:
        sides = pictures.shape[2:]
        height, width = (round(each * side / min(sides)) for each in sides)
        top, left = (height - side) // 2, (width - side) // 2
        return resize(pictures, height, width)[..., top : top + side, left : left + side]

    def read(work: dict[str, Any]) -> Any:
        opener = kept_decoder if "manifest" in work else decoder
        video = opener(work["path"], seek_mode=mode, num_ffmpeg_threads=1)
        pictures = video.get_frames_at(work["indices"]).data
        if "box" in work:
            left, top, width, height = work["box"]
            pictures = pictures[..., top : top + height, left : left + width]
        if "size" in work:
            pictures = resize(pictures, work["size"][1], work["size"][0])
        elif "crop" in work:
            pictures = crop(pictures, work["crop"])
        return pictures.permute(0, 2, 3, 1)

    return read


def main() -> None:
    read = framepick() if sys.argv[1] == "framepick" else torchcodec(sys.argv[1])
    for line in sys.stdin:
        work = json.loads(line)
        cpu, wall = time.process_time(), time.perf_counter()
        shape = list(read(work).shape)
        print(
            json.dumps([time.process_time() - cpu, time.perf_counter() - wall, shape]), flush=True
        )


if __name__ == "__main__":
    main()
