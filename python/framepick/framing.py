"""What gives each item of a dataset a shape of its own: random crops, and buckets."""

import dataclasses
import re
from collections.abc import Iterable, Sequence

from ._library import MAX_BUCKETS, Crop, Framing, Shape, Sides, lib
from ._pictures import Size, sides_of
from .errors import call, error, to_c_double


@dataclasses.dataclass(frozen=True)
class RandomCrop:
    """Draws one box and flip for each clip, as torchvision's RandomResizedCrop does for a picture.

    Args:
        scale: The least and the most of the picture's area that the box covers.
        ratio: The least and the most of the box's width over its height.
        flip: The chance that left and right are swapped, from 0 to 1.

    Example:
        >>> crop = RandomCrop(scale=(0.3, 1), flip=0.5)
        >>> item = Dataset("count.mp4", Sampler(), size=(224, 224), random_crop=crop)[0]
        >>> item["video"].shape, len(item["box"]), item["flipped"] in (False, True)
        ((16, 224, 224, 3), 4, True)
    """

    scale: Sequence[float] = (0.08, 1.0)
    ratio: Sequence[float] = (3 / 4, 4 / 3)
    flip: float = 0.0

    def __post_init__(self) -> None:
        call(lib.fp_py_check_random_crop, _crop_of(self))


def _crop_of(crop: RandomCrop) -> Crop:
    ranges = (*_range("scale", crop.scale), *_range("ratio", crop.ratio))
    return Crop(*ranges, to_c_double("flip", crop.flip))


def _range(name: str, given: Sequence[float]) -> list[float]:
    if not isinstance(given, Iterable) or len(given) != 2:
        raise error("bad_argument", f"{name} is {given!r}, not (least, most)")
    return [to_c_double(name, end) for end in given]


def buckets(max_area: float, aspect_ratios: Iterable[str], stride: Size) -> list[tuple[int, int]]:
    """A (width, height) for each aspect ratio, for `Dataset`: the sizes of Lance's BucketResize.

    Args:
        max_area: The pixels of each size. As in Lance, rounding to the stride can go above it.
        aspect_ratios: Texts such as "16:9".
        stride: Each side is a multiple of this. As in Lance, a pair is (height, width).

    Example:
        >>> buckets(480 * 832, ["16:9", "1:1"], 16)
        [(848, 480), (624, 624)]
    """
    area = to_c_double("max_area", max_area)
    multiples = Sides(*reversed(sides_of("stride", stride)))
    sizes = []
    for text in [aspect_ratios] if isinstance(aspect_ratios, str) else aspect_ratios:
        sides = re.fullmatch(r"\s*([1-9]\d*)\s*:\s*([1-9]\d*)\s*", str(text))
        if not sides:
            raise error("bad_argument", f"{text!r} is not an aspect ratio, such as '16:9'")
        size = Sides()
        call(lib.fp_py_size_of_bucket, area, int(sides[1]) / int(sides[2]), multiples, size)
        sizes.append((size.width, size.height))
    return sizes


def framing_of(
    shape: Shape, crops_bars: bool, crop: RandomCrop | None, sizes: Iterable[Size] | None
) -> Framing:
    """The arguments of `Dataset` as C's fp_framing."""
    framing = Framing(shape, bool(crops_bars))
    if crop is not None:
        if not isinstance(crop, RandomCrop):
            raise error("bad_argument", f"random_crop is {crop!r}, not a framepick.RandomCrop")
        framing.crops_at_random, framing.crop = True, _crop_of(crop)
    if sizes is not None:
        listed = list(sizes) if isinstance(sizes, Iterable) else []
        are_pairs = all(isinstance(size, Iterable) for size in listed)
        if not (are_pairs and 1 <= len(listed) <= MAX_BUCKETS):
            raise error(
                "bad_argument", f"buckets is not a list of 1 to {MAX_BUCKETS} (width, height)"
            )
        framing.bucket_count = len(listed)
        framing.buckets[: len(listed)] = [Sides(*sides_of("a bucket", size)) for size in listed]
    call(lib.fp_py_check_framing, framing)
    return framing
