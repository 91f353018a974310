"""Reads shell text into the commands that it would run, without running any."""

from epistemics.adapters.evaluators.gap.shell.reader import read

__all__ = ["read"]
