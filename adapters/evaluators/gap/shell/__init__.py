"""Reads shell text into the commands that it would run, without running any."""

from epistemics.adapters.evaluators.gap.shell.reader import parses, read

__all__ = ["parses", "read"]
