"""Includes point one way, as CONTRIBUTING.md's map has it."""

import graphlib
import pathlib
import re

from support import SOURCE

# What each part may include: these, and all that they may.
BELOW = {
    "python": ["dataset"],
    "cli": ["job"],
    "job": ["job/journal"],
    "job/journal": ["job/pool"],
    "job/pool": ["job/os", "dataset"],
    "job/os": ["text", "lib/io"],
    "dataset": ["dataset/input", "lib/api"],
    "dataset/input": ["table"],
    "table": ["text", "lib/analysis", "lib/sampler", "lib/remote", "lib/parquet"],
    "text": ["lib/util"],
    "lib/api": ["lib/analysis", "lib/sampler", "lib/remote"],
    "lib/analysis": ["lib/video"],
    "lib/video": ["lib/container"],
    "lib/container": ["lib/codec", "lib/io"],
    "lib/codec": ["lib/util"],
    "lib/remote": ["lib/io"],
    "lib/parquet": ["lib/io"],
    "lib/io": ["lib/util"],
    "lib/sampler": ["lib/util"],
    "lib/util": [],
}
USERS_OF_LIBAV = (
    "lib/container/",
    "lib/video/",
    "lib/remote/aws/sigv4",
    "cli/pictures/encode",
    "cli/copies/",
    "cli/help",
)


def includes(pattern):
    """Each module, such as lib/io/tar, with what its files include."""
    found = {}
    for path in (SOURCE / "src").rglob("*.[ch]"):
        module = str(path.relative_to(SOURCE / "src").with_suffix(""))
        names = re.findall(f"^#include {pattern}", path.read_text(), re.M)
        found.setdefault(module, set()).update(set(names) - {module})
    assert any(found.values())
    return found


OWN = includes(r'"(.*/.*)\.h"')


def part_of(module):
    return next(str(folder) for folder in pathlib.Path(module).parents if str(folder) in BELOW)


def reach(part):
    return {part}.union(*map(reach, BELOW[part]))


def test_includes_point_down():
    pairs = [(module, other) for module, others in OWN.items() for other in others]
    assert [(a, b) for a, b in pairs if part_of(b) not in reach(part_of(a))] == []


def test_no_modules_include_each_other():
    assert set(graphlib.TopologicalSorter(OWN).static_order()) == set(OWN)


def test_ffmpeg_stays_in_its_folders():
    users = [module for module, names in includes("<(libav|libsw)").items() if names]
    assert [module for module in users if not module.startswith(USERS_OF_LIBAV)] == []


def test_the_map_is_the_one_that_is_checked():
    mapped = {}
    for line in (SOURCE / "CONTRIBUTING.md").read_text().splitlines():
        if row := re.fullmatch(r"\| `([a-z/]+)/` \|.*\| `(\w+\.h)` \| (.*) \|", line):
            folder, header, below = row.groups()
            assert (SOURCE / "src" / folder / header).exists()
            mapped[folder] = re.findall(r"`([a-z/]+)/`", below)
    assert mapped == BELOW


def test_a_rows_way_names_real_files():
    text = (SOURCE / "CONTRIBUTING.md").read_text()
    way = text.split("## One row's way")[1].split("\n## ")[0]
    files = re.findall(r"`([\w/]+\.c)`", way)
    assert files
    assert [name for name in files if not (SOURCE / "src" / name).exists()] == []
