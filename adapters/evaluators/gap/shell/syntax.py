"""Shell text as a syntax tree. Nothing can interrupt the parser, so it is kept from text that would hold it up."""

import re
from itertools import count

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from epistemics.adapters.evaluators.gap.shell.command import TooMuch

MOST_STAGES = 500  # of a pipeline: a mistake after one costs the square of its length, in memory too

_BASH = Language(tree_sitter_bash.language())
_SHORT = 2_000  # bytes, which are quick to parse whatever they are
_CHUNK = 256
_GOES_ON = re.compile(rb"(?<=[|\\])\s++(?!\|)")  # The rows of a table end with a bar too, and begin with one.
_PIPE = re.compile(rb"(?<!\|)\|(?!\|)")


def parse(text: str) -> Node:
    """Raises `TooMuch`."""
    data = text.encode(errors="replace") + b"\n"
    if len(data) > _SHORT:
        if any(len(_PIPE.findall(line)) > MOST_STAGES for line in _GOES_ON.sub(b" ", data).split(b"\n")):
            raise TooMuch(f"it has a pipeline of more than {MOST_STAGES} commands")
        if _is_tangled(data):
            raise TooMuch("it is too tangled to read")
    return Parser(_BASH).parse(data).root_node


def parses(text: str) -> bool:
    try:
        return not parse(text).has_error
    except TooMuch:
        return False


def _is_tangled(data: bytes) -> bool:
    """Whether the parser goes back over the text again and again. In this trial, the text then ends."""
    reads, most = count(), _SHORT + len(data) // 4
    Parser(_BASH).parse(lambda start, _: data[start : start + _CHUNK] if next(reads) < most else b"")
    return next(reads) > most
