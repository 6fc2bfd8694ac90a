"""libframepick against the command, and as a program that links it finds it."""

import os
import pathlib
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import (
    BUILD,
    CHANGING,
    CLIPS,
    SAMPLES,
    SOURCE,
    extracted,
    faults,
    jsonl,
    parse,
    records,
    refusal,
    run,
    with_rejects,
)

LIBRARY = BUILD / "libframepick.so.1"
VIDEOS = [
    "a.mp4",
    "./b.webm",
    SAMPLES / "ntsc.mov",
    CLIPS / "variable-rate.mkv",
    CLIPS / "one-frame.mp4",
]
HARD = [*sorted(CLIPS.iterdir()), *sorted(CHANGING.iterdir())]


def output(*words, **options):
    return subprocess.run(words, stdout=subprocess.PIPE, check=True, text=True, **options).stdout


def client(words, paths, **options):
    """The records and the failures that tests/library/client.c prints."""
    lines = parse(output(BUILD / "tests/library/client", *words.split(), "--", *paths, **options))
    for line in lines:
        if "timestamps" in line:
            line["duration"] = round(line["duration"], 6)
            line["timestamps"] = [round(time, 6) for time in line["timestamps"]]
    return [line for line in lines if "cause" not in line], [
        line for line in lines if "cause" in line
    ]


def command(flags, paths):
    added = ["--timestamps", "--add", "slow_reason,bytes"]
    return with_rejects("sample", *flags.split(), *added, *paths, status=None)


def as_flags(words):
    return " ".join(f"--{word}" for word in words.split())


PLANS = [
    "",
    "sampler=all",
    "sampler=first",
    "sampler=fixed rate=2.5 min-frames=3 round=floor",
    "sampler=consecutive strides=1,2,3 clip=center jitter=1.5",
    "sampler=adaptive lengths=5,9,95 strides=1,2",
    "sampler=advanced-adaptive strategy=1:0.25:5,9 strategy=2:0.75:4,40:0.5,0.5",
    "sampler=multi-clip sample-fps=8",
    "sampler=segments num-frames=5 pick=random",
    "sampler=windows num-frames=4 hop=9",
    "sampler=windows num-frames=8 rate=7.5 clip=uniform windows=2 short=repeat-last",
    "sampler=fps rate=30000/1001",
    "sampler=keyframes",
    "preset=qwen-vl num-frames=4",
    *(f"preset={name}" for name in "llava pytorchvideo qwen-vl qwen3-vl hf videochat tsn".split()),
]


def test_the_plans_cover_every_sampler_and_preset():
    samplers = refusal("sample", "-s", "none").split("there are: ")[1].strip().split(", ")
    presets = refusal("sample", "--preset", "none").split("one of ")[1].split()[0].split("|")
    wanted = {f"sampler={name}" for name in samplers} | {f"preset={name}" for name in presets}
    assert wanted <= set(" ".join(PLANS).split())


@pytest.mark.parametrize("plan", PLANS)
def test_draws_equal_the_commands(plan):
    for words, flags in [
        ("", ""),
        ("clip=0:20 clip=25:999", "--clips 0:20,25:999"),
        ("clip=500000:2000000 unit=microseconds", "--clips 0.5:2 --clip-unit seconds"),
    ]:
        seeded = f"{plan} seed=7 epoch=3 draws=2"
        got = client(f"{seeded} {words}", VIDEOS)
        assert got == command(f"{as_flags(seeded)} {flags}", VIDEOS)
        assert got[0]


def without_tier(answers):
    """--timestamps can take the command a tier further than the video's info, which stays."""
    kept = ("path", "frames", "indices", "timestamps", "width", "height", "codec", "rotation")
    return [{name: record[name] for name in kept} for record in answers[0]], answers[1]


@pytest.mark.parametrize("origin", ["path", "memory", "callbacks"])
def test_hard_clips_give_the_commands_facts_and_times(origin):
    paths = HARD if origin == "path" else [p for p in sorted(CLIPS.iterdir()) if p.stat().st_size]
    got = client(f"from={origin} log=captured sampler=all", paths)
    assert without_tier(got) == without_tier(command("-s all", paths))
    catalog = records("probe", "--add", "slow_reason,bytes", *paths, status=1)
    assert [{name: a[name] for name in b} for a, b in zip(got[0], catalog, strict=True)] == catalog


def test_damage_is_found_without_the_log():
    heard = client("log=captured strict=yes sampler=first", HARD)
    assert client("strict=yes sampler=first", HARD, stderr=subprocess.DEVNULL) == heard
    assert heard[1] == command("-s first --strict", HARD)[1]


@pytest.mark.parametrize("size", ["", "40", "48x20"])
def test_pictures_equal_those_of_extract(size):
    names = "anamorphic.mp4 rotated-90.mp4 long.mkv open-gop-cut-hevc.ts mpeg4-packed-b-frames.avi"
    members = [
        "shard.tar/000000001.mp4",
        "videos.zip/clips/web.webm",
        "lance.parquet/video_bytes/1",
    ]
    paths = [CLIPS / name for name in names.split()] + [
        SAMPLES / "inputs" / name for name in members
    ]
    words = "log=captured pictures=-1,30,0,30,7,-2" + (f" size={size}" if size else "")
    got, failures = client(words, paths)
    assert (len(got), failures) == (len(paths), [])
    for record in got:
        pictures = np.fromfile(record["file"], np.uint8).reshape(-1, *record["shape"], 3)
        row = {"path": record["path"], "indices": record["indices"]}
        assert np.array_equal(pictures, extracted([row], *(["--size", size] if size else [])))


def test_without_a_scan_hard_clips_give_extracts_pictures():
    got, _ = client("log=captured pictures=-1,0,-9,20 size=24x16", HARD)
    rows = [{"path": record["path"], "indices": record["indices"]} for record in got]
    want = extracted(rows, "--size", "24x16", apart=False).reshape(len(got), -1)
    for record, pictures in zip(got, want, strict=True):
        assert np.array_equal(np.fromfile(record["file"], np.uint8), pictures), record["path"]


def test_calls_that_go_on_from_the_last_give_extracts_pictures():
    indices = [*range(14), 16, 19, 20, 20, 21, 5, 6, 7, *range(-8, 3), 4, 5, 9, 30]
    words = f"log=captured size=20 alone={len(indices) - 3} pictures={','.join(map(str, indices))}"
    got, _ = client(words, HARD)
    assert len(got) == len(records("probe", *HARD, status=1))
    rows = [{"path": record["path"], "indices": record["indices"]} for record in got]
    flags = ["-d", "out", "--as", "npy", "--size", "20", "-"]
    for record, want in zip(got, records("extract", *flags, stdin=jsonl(rows)), strict=True):
        pictures = np.fromfile(record["file"], np.uint8).reshape(-1, *record["shape"], 3)
        assert np.array_equal(pictures, np.load(want["files"][0])), record["path"]


def test_a_picture_costs_the_index_and_its_gop():
    log = pathlib.Path("reads").resolve()
    assert client("pictures=-1", [CLIPS / "long.mp4"], env=faults(log=log))[0]
    size = sum(int(line.split()[0]) for line in log.read_text().splitlines())
    assert size < (CLIPS / "long.mp4").stat().st_size / 3


def test_nothing_leaks_on_the_way_to_pictures():
    """A worker leaves by _exit, so this is where LeakSanitizer sees extraction."""
    got, _ = client("log=captured pictures=-1,0,9 size=16", HARD)
    rows = run("sample", "-n", "3", *HARD, status=1).stdout
    assert len(got) == len(parse(rows))
    for kind in ("png", "jpg", "npy", "sheet"):
        some = rows if kind == "npy" else b"".join(rows.splitlines(True)[::20])
        flags = ["--in-process", "-d", kind, "--as", kind, "--size", "16", "-"]
        assert len(records("extract", *flags, stdin=some)) == len(some.splitlines())


@pytest.mark.skipif(not os.path.exists("/usr/share/i18n/locales/de_DE"), reason="no locales")
def test_a_german_locale_changes_no_number():
    output("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    german = {**os.environ, "LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    pathlib.Path("leaks").write_text("leak:__argz_add_sep\n")  # glibc's newlocale loses LOCPATH
    german["LSAN_OPTIONS"] = "suppressions=leaks:print_suppressions=0"
    assert output("locale", "decimal_point", env=german) == ",\n"
    for words in [
        "sampler=fixed rate=2.5000000000000001e0",
        "sampler=advanced-adaptive strategy=1:2.5e-1:5 strategy=2:7.5e-1:4 draws=9",
        "clip=99500000:99750000 unit=microseconds",
    ]:
        assert client(words, VIDEOS, env=german) == client(words, VIDEOS)


def symbols(*flags):
    lines = output("nm", "-D", *flags, LIBRARY).splitlines()
    return {line.split()[-1].split("@")[0] for line in lines}


def test_it_exports_only_its_headers_names():
    header = (SOURCE / "include/framepick.h").read_text()
    declared = set(re.findall(r"^FP_API [^(]*?(\w+)\(", header, re.M))
    assert (
        symbols("--defined-only") - {"_init", "_fini", "_end", "_edata", "__bss_start"} == declared
    )
    assert "[libframepick.so.1]" in output("readelf", "-d", LIBRARY)


def test_it_never_prints_exits_forks_or_handles_signals():
    imported = {re.sub("^_+|_chk$", "", name) for name in symbols("--undefined-only")}
    forbidden = "exit abort fork signal sigaction printf fprintf puts fputs perror write setlocale"
    assert "calloc" in imported
    assert not imported & set(forbidden.split())


def test_the_sample_builds_against_the_installed_copy():
    stage = os.path.abspath("stage")
    output(
        "make",
        "-C",
        BUILD,
        "install",
        f"DESTDIR={stage}",
        "prefix=/p",
        env={**os.environ, "MAKEFLAGS": ""},
    )
    env = {
        **os.environ,
        "PKG_CONFIG_PATH": f"{stage}/p/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{stage}/p/lib",
    }
    flags = output(
        "pkg-config", "--define-prefix", "--cflags", "--libs", "framepick", env=env
    ).split()
    assert f"-I{stage}/p/include" in flags
    sanitizers = re.findall(
        r"-fsanitize=\S+", re.search("^CFLAGS =.*", (BUILD / "Makefile").read_text(), re.M)[0]
    )
    output(
        "cc",
        "-std=c99",
        "-Wall",
        "-Werror",
        *sanitizers,
        SAMPLES / "frames.c",
        *flags,
        "-o",
        "frames",
    )

    (record,) = records("sample", "-n", "8", "a.mp4")
    lines = output("./frames", "a.mp4", "strip.ppm", env=env).splitlines()
    assert lines == [f"frame {index} of 100 at {index / 25:.3f} s" for index in record["indices"]]
    assert np.array_equal(np.array(Image.open("strip.ppm")), np.vstack(extracted([record])))

    shutil.rmtree(f"{stage}/p/lib")
    assert parse(output(f"{stage}/p/bin/framepick", "sample", "-q", "-n", "8", "a.mp4")) == [record]
