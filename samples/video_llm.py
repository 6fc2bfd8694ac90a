"""Gives videos to the processor of a video LLM, Qwen3-VL. Needs transformers and torchvision."""

import pathlib
from typing import Any

import framepick
from transformers import Qwen3VLVideoProcessor

SAMPLES = pathlib.Path(__file__).parent
QUESTIONS = [
    {"path": "count.mp4", "question": "What is the last number?"},
    {"path": "portrait.mkv", "question": "When does 48 appear?"},
]

# A model's own processor, from AutoProcessor.from_pretrained, takes the same arguments and text=.
processor = Qwen3VLVideoProcessor()


def to_inputs(item: dict[str, Any]) -> dict[str, Any]:
    inputs = processor(
        videos=[item["video"]],
        video_metadata=[framepick.metadata(item)],
        do_sample_frames=False,
        return_metadata=True,
    )
    return {"question": item["question"], **inputs}


if __name__ == "__main__":
    dataset = framepick.Dataset(
        QUESTIONS,
        framepick.Sampler(preset="qwen3-vl"),
        root=SAMPLES,
        max_pixels=128 * 32 * 32,
        size_multiple=32,
        interpolation="bilinear",
        transform=to_inputs,
    )
    for inputs in dataset:
        times = [round(seconds, 2) for seconds in inputs["video_metadata"][0].timestamps]
        print(inputs["question"], inputs["video_grid_thw"][0].tolist(), times)
