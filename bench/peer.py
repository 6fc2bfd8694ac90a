"""Does a peer's share of the benchmark, on the lines of standard input.

Usage: peer.py pyav|opencv|torchcodec|torchcodec-approximate    prints each video's frame count
       peer.py torchcodec-frames                                fetches each record's frames
       peer.py reference FRAME_SAMPLERS_PY                      samples each catalog row

The last line on standard error is the CPU time that the lines took, without the imports.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any


def pyav() -> Callable[[str], Any]:
    av = importlib.import_module("av")

    def count(path: str) -> Any:
        with av.open(path) as container:
            return container.streams.video[0].frames

    return count


def opencv() -> Callable[[str], Any]:
    cv2 = importlib.import_module("cv2")
    return lambda path: int(cv2.VideoCapture(path).get(cv2.CAP_PROP_FRAME_COUNT))


def torchcodec(kind: str) -> Callable[[str], Any]:
    importlib.import_module("torch").set_num_threads(1)
    decoder = importlib.import_module("torchcodec.decoders").VideoDecoder

    def fetch(line: str) -> Any:
        record = json.loads(line)
        video = decoder(record["path"], num_ffmpeg_threads=1, dimension_order="NHWC")
        return len(video.get_frames_at(record["indices"]))

    if kind == "frames":
        return fetch
    return lambda path: len(decoder(path, seek_mode=kind or "exact", num_ffmpeg_threads=1))


def reference(source: str) -> Callable[[str], Any]:
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.path.dirname(source))
    module = importlib.import_module(os.path.basename(source).removesuffix(".py"))
    sampler = module.AdaptiveFrameSampler([17, 33], [1, 2])

    def sample(line: str) -> str:
        row = json.loads(line)
        indices, info = sampler(row["frames"])
        return json.dumps({**row, **info, "indices": indices}, default=int)

    return sample


def main() -> None:
    name, _, kind = sys.argv[1].partition("-")
    makers: dict[str, Callable[[], Callable[[str], Any]]] = {
        "pyav": pyav,
        "opencv": opencv,
        "torchcodec": lambda: torchcodec(kind),
        "reference": lambda: reference(sys.argv[2]),
    }
    work = makers[name]()
    start = time.process_time()
    for line in sys.stdin:
        try:
            print(work(line.rstrip("\n")))
        except Exception:  # noqa: BLE001  (each peer has its own; a failure is a wrong count)
            print(-1)
    print(time.process_time() - start, file=sys.stderr)


if __name__ == "__main__":
    main()
