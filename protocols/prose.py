"""Reading what the user said, and showing evidence back to them in everyday words."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from epistemics.fsm.evidence import Evidence

_CODE = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)--?\w\S*", re.DOTALL)
_DENIED = re.compile(r"(?:\b(?:no|not|never|without)|n['\u2019]t)\s+(?:\w+\s+){0,2}$", re.IGNORECASE)
_SOURCES = {
    "action": "In the action",
    "said": "You said",
    "answer": "You answered",
    "result": "In the result",
    "context": "In the context",
}


def says(text: str, cue: re.Pattern[str]) -> bool:
    """Whether the user's own prose has the cue. Code, flags and denials ("no hurry") do not count."""
    prose = _CODE.sub(" ", text)
    return any(not _DENIED.search(prose[max(0, hit.start() - 40) : hit.start()]) for hit in cue.finditer(prose))


def one_line(text: str, width: int = 400) -> str:
    """Others' text stays on one line of ours, where it cannot pose as an option or a heading."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def code_line(text: str) -> str:
    """`one_line` for code, where a line's end means something."""
    return one_line(" \N{DOWNWARDS ARROW WITH CORNER LEFTWARDS} ".join(filter(str.strip, text.splitlines())))


def action_line(action: str) -> str:
    """A tool call reads as a call, with its short arguments first: `Write(file_path="api.py", content="…")`."""
    if action.startswith("{"):
        with suppress(ValueError, RecursionError):
            call = json.loads(action)
            name = next((key for key in ("tool_name", "tool") if isinstance(call.get(key), str)), None)
            tool, arguments = call.pop(name, ""), call
            if len(call) == 1 and (inner := call.get("tool_input", call.get("arguments"))) and isinstance(inner, dict):
                arguments = inner
            pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
            return one_line(f"{tool}({', '.join(sorted(pairs, key=len))})" if name else action)
    return code_line(action)


def untagged(subject: str) -> str:
    """A task's subject without its tag, which is for task lists."""
    return subject.partition("] ")[2]


def cite(evidence: Iterable[Evidence]) -> Iterator[str]:
    for source, items in groupby(evidence, key=lambda item: item.source):
        yield f"{_SOURCES.get(source) or 'From ' + one_line(source)}:"
        yield from (f"  {code_line(item.quote)}" for item in items)


def paragraphs(*blocks: str | Iterable[str]) -> str:
    return "\n\n".join(filter(None, [block if isinstance(block, str) else "\n".join(block) for block in blocks]))
