"""Reads shell text into the commands that it would run, without running any."""

from epistemics.adapters.evaluators.gap.shell.reader import read
from epistemics.adapters.evaluators.gap.shell.syntax import parses

__all__ = ["parses", "read"]
