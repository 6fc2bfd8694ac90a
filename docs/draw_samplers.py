"""Rewrites the pictures in samplers.md from framepick's own output.

Usage: draw_samplers.py FRAMEPICK        Each picture is a command line, and the lines below it.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

PAGE = Path(__file__).with_name("samplers.md")
VIDEO = "samples/portrait.mkv"


def draw(program: str, flags: str) -> str:
    command = [program, "sample", "-q", *flags.split(), VIDEO]
    lines = subprocess.check_output(command, cwd=PAGE.parents[1]).splitlines()
    picture = ""
    for record in map(json.loads, lines):
        picks = Counter(record["indices"])
        picture += "".join(".|#"[min(picks[frame], 2)] for frame in range(record["frames"])) + "\n"
    return picture


def redrawn(program: str) -> str:
    pattern = r"^\$ framepick sample (.*)\n(?:[.|#]+\n)*"
    page = PAGE.read_text()
    return re.sub(
        pattern, lambda m: f"$ framepick sample {m[1]}\n{draw(program, m[1])}", page, flags=re.M
    )


if __name__ == "__main__":
    PAGE.write_text(redrawn(str(Path(sys.argv[1]).resolve())))
