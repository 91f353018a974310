"""Reads shell text into the commands that it would run, without running any.

The reader is loaded on first use, since a host's write or edit has no need of it.
"""

from pathlib import Path

from epistemics.adapters.evaluators.gap.shell.command import Script


def read(text: str, cwd: Path) -> Script:
    from epistemics.adapters.evaluators.gap.shell import reader

    return reader.read(text, cwd)


def parses(text: str) -> bool:
    from epistemics.adapters.evaluators.gap.shell import syntax

    return syntax.parses(text)
