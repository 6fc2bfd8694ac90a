"""Videos cut, joined and truncated at random, in the containers that we read by their index."""

import functools
import pathlib
import random
import subprocess

GOPS = "keyint={gop}:bframes={b}:open-gop={open}"
X264 = "-c:v libx264 -preset veryfast -x264-params " + GOPS
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=0:" + GOPS
VPX = "-g {gop} -cpu-used 4 -auto-alt-ref {open} -lag-in-frames 16"
ENCODINGS = [
    ("mkv", X264),
    ("mkv", X265),
    ("mkv", "-c:v mpeg4 -g {gop} -bf {b}"),
    ("webm", "-c:v libvpx " + VPX),
    ("webm", "-c:v libvpx-vp9 " + VPX),
    ("webm", "-c:v libaom-av1 -cpu-used 8 -g {gop}"),
    ("mp4", "-c:v libvpx-vp9 " + VPX),
    ("mp4", "-c:v mpeg4 -g {gop} -bf {b}"),
    ("mp4", X264),
    ("avi", "-c:v mpeg4 -g {gop} -bf {b}"),
    ("avi", "-c:v libxvid -g {gop} -bf {b}"),
    ("avi", "-c:v mjpeg"),
]
SECONDS = 3
MKVMERGE_WARNED = 1  # its exit status


class Refused(Exception):
    """A muxer cannot write what a seed asks for, such as a join of pieces without frames."""


def ffmpeg(*words):
    command = ["ffmpeg", "-nostdin", "-v", "fatal", "-y", *map(str, words)]
    subprocess.run(command, check=True)


@functools.cache
def source(folder, encoding, gop, b, is_open, has_sound):
    extension, flags = ENCODINGS[encoding]
    path = folder / f"source-{encoding}-{gop}-{b}-{is_open}-{has_sound}.{extension}"
    picture = ["-f", "lavfi", "-i", f"testsrc2=s=64x48:r=25:d={SECONDS}"]
    sound = ["-f", "lavfi", "-i", f"sine=d={SECONDS}"] * has_sound
    words = [*picture, *sound, *flags.format(gop=gop, b=b, open=is_open).split()]
    if is_open and "libvpx" in flags:  # only a second pass makes hidden frames
        words += ["-passlogfile", path]
        ffmpeg(*words, "-pass", 1, path)
        words += ["-pass", 2]
    ffmpeg(*words, path)
    assert path.stat().st_size
    return path


def is_h264(path):
    encoding = int(path.name.partition("source-")[2].partition("-")[0])
    return ENCODINGS[encoding][1] == X264


def muxer_flags(draw, path):
    choices = {
        ".mp4": ["-movflags faststart", "-movflags frag_keyframe+empty_moov", "-use_editlist 0"],
        ".avi": [""],
    }
    return draw.choice(choices.get(path.suffix, ["", "-live 1", "-cluster_time_limit 200"])).split()


def cut(draw, video, out):
    start = ["-ss", f"{draw.uniform(0, SECONDS - 1):.3f}"]
    words = draw.choice([[*start, "-i", video], ["-i", video, *start, "-copyinkf"]])
    length = f"{draw.uniform(0.2, SECONDS):.3f}"
    ffmpeg(*words, "-t", length, "-c", "copy", *muxer_flags(draw, out), out)


def join(draw, video, out):
    pieces = [out.with_stem(f"piece{number}") for number in range(draw.randint(2, 3))]
    for piece in pieces:
        cut(draw, video, piece)
    if out.suffix in (".mkv", ".webm") and draw.random() < 0.4:
        words = ["mkvmerge", "-q", "-o", out, pieces[0], *(f"+{piece}" for piece in pieces[1:])]
        done = subprocess.run(words, stdout=subprocess.DEVNULL, check=False)
        if done.returncode != MKVMERGE_WARNED:
            done.check_returncode()
        return
    listing = out.with_name("pieces.txt")
    listing.write_text("".join(f"file {piece.name}\n" for piece in pieces))
    ffmpeg("-f", "concat", "-i", listing, "-c", "copy", *muxer_flags(draw, out), out)


def truncate(draw, video, out):
    ffmpeg("-i", video, "-c", "copy", *muxer_flags(draw, out), out)
    data = out.read_bytes()
    out.write_bytes(data[: draw.randrange(len(data) // 4, len(data))])


def make(seed, sources, folder):
    """One video, which may hold no frame. Raises Refused where a muxer refuses the edit."""
    draw = random.Random(seed)
    shape = draw.choice([(12, 0, 0, False), (12, 2, 1, True), (30, 3, 0, False), (30, 1, 1, True)])
    video = source(sources, draw.randrange(len(ENCODINGS)), *shape)
    edit = draw.choice([cut, join, truncate])
    out = pathlib.Path(folder, f"{seed}-{edit.__name__}-{video.name}")
    try:
        edit(draw, video, out)
    except subprocess.CalledProcessError as error:
        if error.returncode < 0:  # a signal
            raise
        raise Refused(error) from error
    return out
