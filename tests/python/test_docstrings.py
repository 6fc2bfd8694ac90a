"""The examples in the package's docstrings run, and give what they show."""

import doctest
import importlib

import framepick
import pytest


@pytest.mark.parametrize("name", ["dataset", "decord", "errors", "sampler", "video"])
def test_the_examples_are_true(name):
    module = importlib.import_module(f"framepick.{name}")
    result = doctest.testmod(module, extraglobs={"Video": framepick.Video})
    assert result.attempted
    assert not result.failed
