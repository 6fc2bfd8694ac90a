"""Where decord keeps its exceptions, which much code names by that path."""

from . import base as base
