"""Which lines a sed script would leave, as far as it deletes or selects whole lines."""

import re
from collections.abc import Sequence


def kept_lines(lines: Sequence[str], scripts: Sequence[str], *, quiet: bool) -> list[str]:
    kept = set() if quiet else set(range(len(lines)))
    for script in ";".join(scripts).split(";"):
        cut = re.fullmatch(r"\s*(?:(\d+|\$|/[^/]*/)(?:,(\d+|\$|/[^/]*/))?)?\s*(!?)\s*([dpqQ])\s*", script)
        if re.fullmatch(r"s(.)\^?\.\*\$?\1\1g?", script):
            kept = set()
        elif cut:
            first, last, negated, verb = cut.groups()
            starts = _addressed(lines, first) if first else list(range(len(lines)))
            if starts and (last or verb in "qQ"):
                ends = [n for n in _addressed(lines, last or "$") if n >= starts[0]]
                starts = list(range(starts[0] + (verb == "q"), (ends[0] if ends else len(lines)) + 1))
            chosen = set(range(len(lines))) - set(starts) if negated else set(starts)
            kept = kept | chosen if verb == "p" else kept - chosen
    return [line for number, line in enumerate(lines) if number in kept]


def _addressed(lines: Sequence[str], address: str) -> list[int]:
    """A pattern is taken for its plain text, give or take its anchors."""
    if address.startswith("/"):
        text = address[1:-1].strip("^$").replace("\\", "")
        return [n for n, line in enumerate(lines) if (text in (".", ".*") or text in line) and (text or not line)]
    return [len(lines) - 1 if address == "$" else int(address) - 1]
