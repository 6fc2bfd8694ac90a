"""Writes small clips whose headers change, or disagree with their container or their times.

usage: changing.py FOLDER        (needs ffmpeg)
"""

import dataclasses
import itertools
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

import mp4
from mp4 import Sample, Track

X264 = "-c:v libx264 -preset veryfast -g 10 -sc_threshold 0 -b_strategy 0"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:frame-threads=1"
X265 += ":keyint=12:min-keyint=12:scenecut=0:b-adapt=0"
AV1 = "-c:v libaom-av1 -cpu-used 8 -crf 50 -g 10"
VP8 = "-c:v libvpx -deadline realtime -g 10"
VP9 = "-c:v libvpx-vp9 -deadline realtime -g 10"
OUT = pathlib.Path(sys.argv[1]).resolve()


def ff(line, *outputs, level="error"):
    words = ["ffmpeg", "-nostdin", "-v", level, "-y", *shlex.split(line), *outputs]
    return subprocess.run(words, stderr=subprocess.PIPE, text=True, check=True).stderr


def encode(name, codec, size="96x64", frames=30):
    ff(f"-f lavfi -i testsrc2=s={size}:r=25 -frames:v {frames} {codec} -threads 1", name)
    return name


def track(codec, *shape):
    return mp4.read(encode("track.mov" if "jpeg" in codec else "track.mp4", codec, *shape))


def remux(source, name, *extensions, flags=""):
    for extension in extensions:
        ff(f"-i {shlex.quote(str(source))} -c copy {flags}", OUT / f"{name}.{extension}")


def write(name, made, *others, **options):
    """As an MP4, and in the other containers too."""
    mp4.write(OUT / f"{name}.mp4", made, **options)
    remux(OUT / f"{name}.mp4", name, *others)


def join(name, parts, *extensions):
    pathlib.Path("parts").write_text("".join(f"file {part}\n" for part in parts))
    for extension in extensions:
        ff("-f concat -i parts -c copy", OUT / f"{name}.{extension}")


def changes_of_size():
    for name, codec, first, *others in [
        ("h264", X264, "ts", "mp4", "mkv", "flv"),
        ("hevc", X265, "ts", "mp4", "mkv"),
        ("av1", AV1, "mkv", "mp4"),
        ("vp8", VP8, "webm"),
        ("vp9", VP9, "webm", "mp4"),
        ("mpeg1", "-c:v mpeg1video -bf 2", "ts"),
        ("mpeg2", "-c:v mpeg2video -bf 2", "ts", "mkv", "mpg"),
        ("mpeg4", "-c:v mpeg4", "avi"),
        ("mpeg4-b-frames", "-c:v mpeg4 -bf 2", "ts", "mkv"),
        ("h263", "-c:v h263", "3gp", "avi"),
        ("h263p", "-c:v h263p", "avi"),
        ("flv1", "-c:v flv1", "flv"),
        ("mjpeg", "-c:v mjpeg -q:v 30", "mov", "avi"),
        ("prores", "-c:v prores_ks -profile:v 0", "mov"),
    ]:
        sizes = ("128x96", "176x144") if name == "h263" else ("96x64", "64x48")
        parts = [encode(f"{size}.{first}", codec, size, 24) for size in sizes]
        join(f"size-changes-{name}", parts, first, *others)


def changes_of_headers():
    cabac = [
        encode(f"{on}.mp4", f"{X264} -coder {on} -crf {20 + 9 * on}", frames=100) for on in (0, 1)
    ]
    join("sets-change-h264", cabac, "mp4", "mkv")
    first, second = map(mp4.read, cabac)
    joined = Track(first.entry, first.samples + mp4.with_sets_in_band(second))
    write("sets-change-h264-unannounced", joined)
    sets = Sample(mp4.with_lengths(*mp4.parameter_sets(second)), first.samples[0].shift)
    write(
        "sets-change-h264-own-sample", Track(first.entry, [*first.samples, sets, *second.samples])
    )

    first, second = (track(f"{X265}:sao={on}:signhide={on}", "96x64", 96) for on in (0, 1))
    write(
        "sets-change-hevc", Track(first.entry, first.samples + mp4.with_sets_in_band(second)), "mkv"
    )

    # The same pictures, whose sequence parameter set changes at an open keyframe.
    for name, codec in ("hevc", f"{X265}:open-gop=1"), ("h264", f"{X264} -x264-params open-gop=1"):
        first, second = (track(f"-vf setsar={sar} {codec}", "96x64", 48) for sar in (1, 2))
        key = [i for i, sample in enumerate(first.samples) if sample.key][2]
        samples = mp4.with_sets_in_band(first)[:key] + mp4.with_sets_in_band(second, key)
        write(f"restarts-at-open-key-{name}", Track(first.entry, samples), "mkv")
    remux(OUT / "restarts-at-open-key-h264.mp4", "restarts-at-open-key-h264", "ts")

    for name, *options in [
        ("aspect", "-aspect 4:3", "-aspect 16:9"),
        ("matrices", "", "-intra_matrix 8" + ",40" * 63),
    ]:
        parts = [encode(f"{i}.ts", f"-c:v mpeg2video -bf 2 {o}") for i, o in enumerate(options)]
        join(f"{name}-change-mpeg2", parts, "ts", "mkv")


def state_that_decoders_carry():
    """A picture of these comes out otherwise if the decoder has not had the ones before it."""
    bt709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
    for name, codec, tags, *extensions in [
        ("matrix-h264", X264, bt709, "mp4", "ts"),
        ("range-h264", X264, "-pix_fmt yuvj420p", "mp4", "mkv"),
        ("matrix-av1", AV1, bt709, "mp4"),
        ("range-mjpeg", "-c:v mjpeg -q:v 20", "-pix_fmt yuv420p -strict -1", "mov", "mkv"),
    ]:
        plain = encode(f"plain.{extensions[0]}", codec, frames=12)
        tagged = encode(f"tagged.{extensions[0]}", f"{codec} {tags}", frames=12)
        join(f"carried-{name}", [plain, tagged, plain], *extensions)
    moving = "-vf scroll=h=0.01:v=0.013"
    fields = f"{moving},interlace -c:v mpeg4 -flags +ilme+ildct -bf 2 -g 12 -q:v 3"
    encode(OUT / "carried-fields-mpeg4.mp4", fields, "176x144")
    overlapped = f"{moving},noise=alls=6:allf=t -c:v h263 -g 7 -obmc 1 -flags +mv4"
    encode(OUT / "carried-motion-h263.3gp", overlapped, "176x144")


def pictures_shown_twice():
    """VP9 shows a hidden picture again by show_existing_frame, and an edit hides its packet."""
    source = "-f lavfi -i smptebars=s=176x144:r=25,noise=alls=3:allf=t -frames:v 60"
    codec = "-c:v libvpx-vp9 -b:v 100k -auto-alt-ref 6 -lag-in-frames 25 -cpu-used 4 -g 40"
    ff(f"{source} {codec} -threads 1 -pass 1 -f null -")
    ff(f"{source} {codec} -threads 1 -pass 2 layered.mp4")
    ff("-ss 0.1 -i layered.mp4 -c copy", OUT / "shown-twice-edit-vp9.mp4")


def without_stated_delay(options):
    """An H.264 track whose SPS, in band too, ends before bitstream_restriction_flag."""
    made = track(f"{X264} {options}")
    trace = ff("-i track.mp4 -c copy -bsf:v trace_headers -f null -", level="info")
    end = int(re.search(r"(\d+) +bitstream_restriction_flag", trace)[1])
    old = mp4.parameter_sets(made)[0]
    bits = "".join(f"{byte:08b}" for byte in old.replace(b"\0\0\3", b"\0\0"))[:end] + "01"
    bits += "0" * (-len(bits) % 8)
    new = re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", int(bits, 2).to_bytes(len(bits) // 8))
    made.entry = made.entry.replace(old, new.ljust(len(old), b"\0"))
    return made


def reordering_grows():
    first, second = (without_stated_delay(options) for options in ("-bf 1", "-bf 3"))
    for sample in first.samples:
        sample.shift += mp4.PERIOD
    joined = Track(first.entry, first.samples + mp4.with_sets_in_band(second))
    write("reordering-grows", joined, "mkv", "ts", "flv", "h264")
    source = OUT / "reordering-grows.mp4"
    remux(source, "reordering-grows-fragmented", "mp4", flags="-movflags frag_keyframe+empty_moov")
    write("reordering-unstated", second, "mkv")

    # Times that a muxer has nudged no longer show how far the pictures are reordered.
    for before, sample in itertools.pairwise(joined.samples[len(first.samples) :]):
        if not sample.shift:
            sample.shift = before.shift - mp4.PERIOD + 1
    mp4.write("nudged.mp4", joined)
    remux(
        "nudged.mp4", "reordering-grows-nudged", "mp4", flags="-movflags frag_keyframe+empty_moov"
    )


def samples_without_pictures():
    h264, hevc = track(f"{X264} -bf 0"), track(f"{X265}:bframes=0:open-gop=0")
    for name, made, end, key in ("h264", h264, b"\x0b", 10), ("hevc", hevc, b"\x4a\x01", 12):
        marker = Sample(mp4.with_lengths(end))
        sets = Sample(mp4.with_lengths(*mp4.parameter_sets(made)))
        before, after = made.samples[:key], made.samples[key:]
        write(f"no-picture-at-end-{name}", Track(made.entry, [*made.samples, marker]), "mkv")
        write(f"no-picture-marker-{name}", Track(made.entry, [*before, marker, *after]))
        write(f"no-picture-sets-{name}", Track(made.entry, [*before, sets, *after]), "mkv")
        write(f"no-picture-first-{name}", Track(made.entry, [sets, *made.samples]))


def containers_that_disagree():
    for name, codec in ("av1", AV1), ("vp9", VP9), ("h264", X264), ("hevc", X265):
        write(f"container-size-{name}", mp4.resized(track(codec, "96x66", 10), 96, 64), "mkv")
    write("container-size-mpeg4", mp4.resized(track("-c:v mpeg4"), 64, 48), "avi")
    fields = mp4.resized(track("-c:v mjpeg -q:v 20", "96x64", 10), 96, 128)
    write("container-size-mjpeg", mp4.resized(fields, 64, 48), "avi")
    write("one-field-a-sample", fields, "avi")
    pairs = zip(fields.samples[::2], fields.samples[1::2], strict=True)
    write(
        "two-fields-a-sample",
        Track(fields.entry, [Sample(a.data + b.data, key=True) for a, b in pairs]),
    )

    plain = track(X264, "96x64", 50)
    for kind in "free", "skip", "prfl":
        write(f"{kind}-box-first", plain, first_box=kind, edits=[(5, 12), (29, 15)])
    # This colour box lacks its last byte, so libav reads on past the end of the sample entry.
    short_colours = mp4.box("colr", b"nclx", bytes([0, 1] * 3))
    write("short-colour-box", Track(mp4.box("avc1", plain.entry[8:], short_colours), plain.samples))
    # Without their recovery points, the I pictures of an open GOP are no keyframes to a decoder.
    forced = track(f"{X264} -bf 0 -x264-params open-gop=1")
    samples = [dataclasses.replace(s, data=without_sei(s.data)) for s in forced.samples]
    write("no-sync-table", Track(forced.entry, samples), sync_table=False)
    write("false-sync-table", Track(forced.entry, samples))
    write("no-sync-table-h263", track("-c:v h263 -f 3gp", "128x96"), sync_table=False)

    for name, turn in [
        ("0", (1, 0, 0, -1)),
        ("90", (0, 1, 1, 0)),
        ("180", (-1, 0, 0, 1)),
        ("270", (0, -1, -1, 0)),
    ]:
        write(f"mirrored-{name}", plain, turn=turn)


def without_sei(data):
    units = []
    while data:
        size = int.from_bytes(data[:4])
        units.append(data[4 : 4 + size])
        data = data[4 + size :]
    return mp4.with_lengths(*(unit for unit in units if unit[0] & 31 != 6))


def colours():
    hlg = "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc"
    pq = hlg.replace("arib-std-b67", "smpte2084")
    for name, codec in [
        ("h264", f"{pq} {X264}"),
        ("hevc", f"{hlg} {X265}:scaling-list=default"),
        ("hevc-sei", f"{X265}:transfer=bt2020-10:atc-sei=18"),
        ("av1", f"{pq} {AV1}"),
    ]:
        made = track(codec, "96x64", 5)
        write(f"hdr-{name}", Track(made.entry.replace(b"colr", b"free"), made.samples), "mkv")
    encode(OUT / "hdr-vp9.webm", f"{pq} {VP9}", frames=5)
    encode(OUT / "hdr-prores.mov", f"{hlg} -c:v prores", frames=2)
    remux(encode("plain.mp4", X264, frames=5), "hdr-container", "mp4", "mkv", flags=pq)
    encode(
        OUT / "matrix-tag-zero.m2v", "-c:v mpeg2video -bsf:v mpeg2_metadata=matrix_coefficients=1"
    )
    path = OUT / "matrix-tag-zero.m2v"
    path.write_bytes(
        re.sub(b"(\0\0\1\xb5[\x20-\x2f]..)\1", b"\\1\0", path.read_bytes(), flags=re.S)
    )


def set_block_times(source, name, times):
    """Rewrites a one-cluster WebM's times, in milliseconds, which no muxer lets fall."""
    words = ["ffprobe", "-v", "error", "-show_entries", "packet=pos", "-of", "csv=p=0", source]
    places = subprocess.run(words, capture_output=True, check=True).stdout.split()
    data = bytearray(pathlib.Path(source).read_bytes())
    for place, time in zip(map(int, places), times, strict=True):
        data[place + 1 : place + 3] = time.to_bytes(2)
    (OUT / name).write_bytes(data)


def bad_times():
    """As a browser records a screen: steadily, and then a frame a second."""
    good = [40 * i for i in range(30)] + [2000 + 1000 * i for i in range(10)]
    for codec, options in ("vp8", VP8), ("h264", f"{X264} -bf 0"):
        source = encode("steady.mkv", f"{options} -g 99", "32x32", len(good))
        for name, wrong in [
            ("repeated", {5: 160}),
            ("burst", {5: 160, 6: 160, 7: 161}),
            ("early", {5: 0}),
            ("late", {5: 30000}),
        ]:
            times = [wrong.get(i, time) for i, time in enumerate(good)]
            set_block_times(source, f"time-{name}-{codec}.mkv", times)


def damage():
    source = encode("whole.mkv", X264, "96x64", 100)
    ff(f"-i {source} -c copy -cluster_time_limit 300 clusters.mkv")
    ff(f"-i {source} -c copy -cluster_time_limit 300 -live 1 live.mkv")
    for name, place in ("first", 0), ("middle", 4), ("last", -1):
        for kind in "clusters", "live":
            data = bytearray(pathlib.Path(f"{kind}.mkv").read_bytes())
            at = [found.start() for found in re.finditer(b"\x1f\x43\xb6\x75", data)][place]
            data[at : at + 24] = bytes(24)
            (OUT / f"damaged-{name}-of-{kind}.mkv").write_bytes(data)
    for extension in "flv", "ts":
        ff(f"-i {source} -c copy whole.{extension}")
        data = pathlib.Path(f"whole.{extension}").read_bytes()
        for name, at in ("early", 4000), ("middle", len(data) // 2):
            (OUT / f"damaged-{name}.{extension}").write_bytes(data[:at] + data[at + 1000 :])

    # Zeros over whole pictures, of which neither the demuxer nor the decoder says anything.
    ff(f"-i {source} -c copy -movflags frag_keyframe+empty_moov fragmented.mp4")
    ff(f"-i {source} -c copy -bsf:v h264_mp4toannexb whole.avi")
    for name, mark, size in [
        ("fragmented.mp4", b"moof", 24),
        ("whole.avi", b"00dc", 24),
        ("whole.ts", b"\x47\x41\0", 188 * 4),
    ]:
        data = bytearray(pathlib.Path(name).read_bytes())
        at = data.index(mark, len(data) // 2) - (4 if mark == b"moof" else 0)
        data[at : at + size] = bytes(size)
        (OUT / f"damaged-zeros-in-{name}").write_bytes(data)
    av1 = track(AV1)
    av1.samples[19].data = bytes(len(av1.samples[19].data))
    mp4.write("av1.mp4", av1)
    remux("av1.mp4", "damaged-zeros-in-av1", "mkv")


OUT.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    changes_of_size()
    changes_of_headers()
    state_that_decoders_carry()
    pictures_shown_twice()
    reordering_grows()
    samples_without_pictures()
    containers_that_disagree()
    colours()
    bad_times()
    damage()
