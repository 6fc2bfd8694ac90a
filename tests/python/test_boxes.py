"""The fast picture path, against Pillow's antialiased resize of the whole picture."""

import itertools

import framepick
import numpy as np
import pytest
from PIL import Image
from support import CHANGING, CLIPS, ffmpeg

FILTERS = {"bilinear": Image.BILINEAR, "bicubic": Image.BICUBIC}


def psnr(first, second):
    assert first.shape == second.shape
    return 10 * np.log10(255**2 / max(np.mean((first.astype(float) - second) ** 2), 1e-9))


def resized(picture, box, size, interpolation="bilinear"):
    left, top, width, height = box
    part = Image.fromarray(picture[top : top + height, left : left + width])
    return np.array(part.resize(size, FILTERS[interpolation]))


def noise(width, height, grain):
    """Random levels from 0 to 255, which change about once in `grain` pixels."""
    draws = np.random.default_rng(grain)
    coarse = draws.integers(0, 256, (height // grain, width // grain, 3), np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.BICUBIC))


def make_video(*options, size=(160, 120)):
    """One picture with fine detail in its brightness, and broad patches of colour."""
    picture = 0.4 * noise(*size, 2)[..., :1] + 0.4 * noise(*size, 40) + 25
    Image.fromarray(picture.astype(np.uint8)).save("source.png")
    ffmpeg("ffmpeg", "-y", "-i", "source.png", *options)
    return framepick.Video(options[-1])


def check_boxes(video, least=40):
    (whole,) = video.read([0])
    width, height = video.width, video.height
    boxes = [
        (0, 0, width, height),
        (7, 3, width - 12, height - 9),
        (width - 21, height - 17, 21, 17),
    ]
    for box, size, how in itertools.product(boxes, [(31, 17), (64, 96), (200, 200)], FILTERS):
        (picture,) = video.read([0], size, box=box, interpolation=how)
        assert psnr(picture, resized(whole, box, size, how)) > least, (box, size, how)


@pytest.mark.parametrize(
    "options",
    [
        "-c ffv1 -pix_fmt yuv420p",
        "-c ffv1 -pix_fmt yuv420p -s 161x119",
        "-c ffv1 -pix_fmt yuv420p -color_range pc",
        "-c ffv1 -pix_fmt yuv420p -colorspace bt709",
        "-c ffv1 -pix_fmt yuv420p10le -colorspace bt2020nc",
        "-c ffv1 -pix_fmt yuv422p12le",
        "-c ffv1 -pix_fmt yuv444p",
        "-c ffv1 -pix_fmt yuv444p16le -color_range pc",
        "-c ffv1 -pix_fmt yuv411p",
        "-c ffv1 -pix_fmt yuva420p",
        "-c ffv1 -pix_fmt gray",
        "-c ffv1 -pix_fmt gbrp10le",
        "-c mjpeg -pix_fmt yuvj420p",
        "-c rawvideo -pix_fmt nv12",
        "-c rawvideo -pix_fmt yuyv422",
        "-c png -pix_fmt rgb24",
        "-c png -pix_fmt pal8",
    ],
)
def test_a_box_is_a_resize_of_the_whole_picture_in_every_pixel_format(options):
    check_boxes(make_video(*options.split(), "a.mkv"))


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_box_lies_in_the_upright_picture(turns, is_mirrored):
    make_video("-c", "mpeg4", "-q:v", "2", "a.mp4").close()
    matrix = np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), turns) << 16
    matrix[0] *= -1 if is_mirrored else 1
    with open("a.mp4", "r+b") as file:
        file.seek(file.read().rindex(b"tkhd") + 44)
        file.write(np.array([*matrix[0], 0, *matrix[1]], ">i4").tobytes())
    video = framepick.Video("a.mp4")
    assert (video.width, "mirrored" in video.warnings) == ([160, 120][turns % 2], is_mirrored)
    check_boxes(video)


@pytest.mark.parametrize(
    ("place", "right", "down"), [("center", 0.5, 0.5), ("left", 0, 0.5), ("topleft", 0, 0)]
)
def test_chroma_is_taken_from_where_the_video_says_it_lies(place, right, down):
    """Blue grows steadily to the right and red downwards, so a quarter of a sample shows."""
    ramp = np.tile(np.arange(8) * 16 + 72, (8, 1))
    planes = [np.full((16, 16), 128), ramp, ramp.T]
    np.concatenate([plane.ravel() for plane in planes]).astype(np.uint8).tofile("a.yuv")
    tags = ["-color_range", "pc", "-chroma_sample_location", place]
    ffmpeg("ffmpeg", "-s", "16x16", *tags, "-i", "a.yuv", "-c", "ffv1", *tags, "a.mkv")
    (picture,) = framepick.Video("a.mkv").read([0], box=(0, 0, 16, 16))
    pixels = np.arange(2, 14)
    blue = 128 + 1.772 * ((pixels - right) * 8 - 56)
    red = 128 + 1.402 * ((pixels - down) * 8 - 56)
    assert picture[8, pixels, 2].mean() == pytest.approx(blue.mean(), abs=1)
    assert picture[pixels, 8, 0].mean() == pytest.approx(red.mean(), abs=1)


@pytest.mark.parametrize(
    ("size", "aspect", "scaled"),
    [
        ((160, 120), 1, (83, 62)),
        ((120, 160), 1, (83, 111)),
        ((40, 40), 1, (83, 83)),
        ((160, 120), 2, (128, 48)),
    ],
)
def test_a_cover_is_the_centre_at_square_pixels(size, aspect, scaled):
    video = make_video("-vf", f"setsar={aspect}", "-c", "png", "a.mkv", size=size)
    covering = resized(video.read([0])[0], (0, 0, *size), scaled)
    left, top = (scaled[0] - 83) // 2, (scaled[1] - 48) // 2
    (picture,) = video.read([0], cover=(83, 48))
    assert psnr(picture, covering[top : top + 48, left : left + 83]) > 48


def test_bilinear_scaling_can_be_asked_of_any_shape():
    video = make_video("-c", "png", "a.mkv")
    wanted = resized(video.read([0])[0], (0, 0, 160, 120), (80, 60))[6:54, 16:64]
    assert psnr(video.read([0], 60, 48, interpolation="bilinear")[0], wanted) > 48
    assert np.array_equal(video.read([0], 60, 48, interpolation="bicubic"), video.read([0], 60, 48))


@pytest.mark.parametrize("path", ["count.mp4", CLIPS / "rotated-90.mp4"])
@pytest.mark.parametrize(
    "shape", [{}, {"size": 40, "crop": 33}, {"cover": (37, 21)}, {"box": (3, 5, 31, 18)}]
)
def test_flips_and_layouts_only_rearrange_the_pixels(path, shape):
    video = framepick.Video(path)
    plain = video.read([4, 0, 4], **shape)
    for layout, flip in itertools.product(["THWC", "TCHW", "CTHW"], [False, True]):
        pictures = video.read([4, 0, 4], **shape, layout=layout, flip=flip)
        wanted = plain[:, :, ::-1] if flip else plain
        assert np.array_equal(pictures, np.einsum(f"THWC->{layout}", wanted))
        assert pictures.flags.c_contiguous


def test_a_box_keeps_its_share_of_a_picture_that_changes_size():
    make_video("-c", "png", "0.png").close()
    Image.open("0.png").resize((320, 360), Image.BICUBIC).save("1.png")
    ffmpeg("ffmpeg", "-i", "%d.png", "-c", "copy", "b.mov")
    first, second = framepick.Video("b.mov").read([0, 1], (32, 32), box=(21, 9, 101, 77))
    assert psnr(first, second) > 40


def test_a_box_follows_colours_that_change_in_mid_video():
    path = next(CHANGING.glob("carried-range-h264*"))
    video = framepick.Video(path)
    indices = [0, len(video) - 1]
    shape = {"box": (0, 0, video.width, video.height), "size": (8, 8)}
    alone = [framepick.Video(path).read([index], **shape)[0] for index in indices]
    assert np.array_equal(video.read(indices, **shape), alone)


# The sizes are those of smart_resize in qwen-vl-utils.
@pytest.mark.parametrize(
    ("least", "most", "size"),
    [(100352, None, (448, 252)), (100352, 200704, (448, 252)), (3136, 200704, (196, 112))],
)
def test_min_pixels_enlarges_as_qwen_vl_does(least, most, size):
    video = framepick.Video("count.mp4")
    pictures = video.read([0], min_pixels=least, max_pixels=most, size_multiple=28)
    assert np.array_equal(pictures, video.read([0], size))


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ({"box": (100, 0, 93, 9)}, "reaches outside pictures of 192x108"),
        ({"box": (0, 2**31 - 1, 9, 9)}, "reaches outside"),
        ({"box": (-1, 0, 9, 9)}, "left"),
        ({"box": (0, 0, 0, 9)}, "width"),
        ({"box": (0, 0, 9.5, 9)}, "left, top, width, height"),
        ({"box": (0, 0, 9, 9), "crop": 10}, "a crop of 10x10"),
        ({"cover": 9, "size": 9}, "cover"),
        ({"cover": 9, "crop": 9}, "cover"),
        ({"min_pixels": 9, "size": 9}, "not both"),
        ({"min_pixels": 99, "max_pixels": 98}, "above the most"),
        ({"min_pixels": 1e5}, "min_pixels is 100000.0, not a whole number"),
        ({"interpolation": "nearest"}, "bilinear, bicubic"),
        ({"layout": "HWC"}, "THWC, TCHW, CTHW"),
    ],
)
def test_a_wrong_shape_says_why(shape, words):
    with pytest.raises(framepick.Error, match=words) as raised:
        framepick.Video("count.mp4").read([0], **shape)
    assert raised.value.cause == "bad_argument"
