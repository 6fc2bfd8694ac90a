"""The examples in the package's docstrings run, and give what they show."""

import doctest
import importlib

import framepick
import pytest
from framepick import decord

MODULES = ["batches", "dataset", "errors", "framing", "items", "sampler", "video"]
MODULES += ["decord.video_loader", "decord.video_reader"]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_are_true(name):
    module = importlib.import_module(f"framepick.{name}")
    result = doctest.testmod(module, extraglobs={**vars(decord), **vars(framepick)})
    assert result.attempted
    assert not result.failed
