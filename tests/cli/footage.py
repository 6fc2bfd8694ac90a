"""Made-up shots, the ways to join them, and their encoding. Frames are RGB, as floats."""

import subprocess

import numpy as np
from PIL import Image

WIDTH, HEIGHT, RATE = 160, 90, 25
H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"


def landscape(seed, width=8 * WIDTH, height=HEIGHT):
    """Coloured blobs of several sizes, with a tint of their own."""
    draw = np.random.default_rng(seed)
    picture = np.zeros((height, width, 3)) + draw.uniform(80, 170, 3)
    for cells, contrast in ((3, 35), (9, 22), (30, 10)):
        coarse = draw.normal(0, contrast, (cells, cells * width // height)).astype(np.float32)
        layer = np.asarray(Image.fromarray(coarse).resize((width, height), Image.BICUBIC))
        picture += layer[..., None] * draw.uniform(0.6, 1.2, 3)
    return picture.clip(0, 255)


def pan(seed, speeds, start=0):
    """A camera that moves over a landscape, by so many pixels in each frame."""
    picture = landscape(seed)
    lefts = start + np.cumsum(speeds).round().astype(int)
    return np.stack([picture[:, left : left + WIDTH] for left in lefts])


def shot(seed, frames=40, start=0):
    return pan(seed, [0.5] * frames, start)


def plain(colour, frames):
    return np.zeros((frames, HEIGHT, WIDTH, 3)) + colour


def dissolve(a, b, frames):
    """The end of one shot mixed with the start of the next."""
    shares = (np.arange(1, frames + 1) / (frames + 1))[:, None, None, None]
    mixed = a[-frames:] * (1 - shares) + b[:frames] * shares
    return np.concatenate([a[:-frames], mixed, b[frames:]])


def fade(a, b, frames, colour=0, pause=2):
    """Out over so many frames, a pause, and in over as many."""
    return dissolve(dissolve(a, plain(colour, 2 * frames + pause), frames), b, frames)


def flash(frames, at, strengths):
    lit = frames.copy()
    for number, strength in enumerate(strengths, at):
        lit[number] += (255 - lit[number]) * strength
    return lit


def encode(path, *parts, options=H264):
    """With the ffmpeg on the PATH, which has every encoder that the tests need."""
    frames = np.concatenate(parts).round().astype(np.uint8)
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    source = f"-v error -y -f rawvideo -pix_fmt rgb24 -s {size} -r {RATE} -i -"
    command = ["ffmpeg", *source.split(), *options.split(), "-threads", "1", str(path)]
    subprocess.run(command, input=frames.tobytes(), check=True)
    return str(path)
