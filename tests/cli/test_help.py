"""-h is one screen with the common options, and --help has them all."""

import re

import pytest
from support import run

COMMANDS = ["sample", "probe", "status", "merge", "verify", "extract", "pack", "report"]


def printed(*args):
    done = run(*args)
    assert not done.err
    return done.stdout.decode()


def options_in(text):
    return set(re.findall(r"^  (?:-\w, |    )(--[a-z-]+)", text, re.M))


def test_the_overview_names_every_command_and_scenes():
    text = printed("-h")
    assert text == printed("--help") == printed("help") == run(status=2).err
    assert re.findall(r"^  (\w+)  ", text, re.M) == COMMANDS
    assert "--detect-scenes" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_short_help_fits_a_screen_and_points_to_the_full_one(command):
    short, full = printed(command, "-h"), printed(command, "--help")
    lines = short.splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 80
    assert f"'framepick {command} --help'" in lines[-1]
    assert short.split("\n\n")[:2] == full.split("\n\n")[:2]  # the usage and the examples
    assert set() < options_in(short) < options_in(full)
    required = re.findall(r"(--[a-z-]+) .*\(required\)", full.split("\n-s ")[0])
    assert options_in(short) >= set(required)


def test_short_help_has_what_a_first_run_needs():
    short = printed("sample", "-h")
    assert options_in(short) >= {"--num-frames", "--sampler", "--output", "--detect-scenes"}
    samplers = re.findall(r"^-s (\S+):", printed("sample", "--help"), re.M)
    assert re.findall(r"[a-z-]+", short.split("Samplers:")[1].split("'")[0]) == samplers


def test_every_way_to_ask():
    short, full = printed("probe", "-h"), printed("probe", "--help")
    assert printed("-h", "probe") == printed("probe", "-qh", "-j", "many", "a.mp4") == short
    assert printed("help", "probe") == printed("--help", "probe") == full
    assert printed("probe", "-h", "--help") == printed("probe", "--help", "-h") == full
