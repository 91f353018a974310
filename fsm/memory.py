"""What outlives a run. Notes reach a machine as part of an input, and changes leave it as part of a record."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

_encode = json.JSONEncoder(sort_keys=True, check_circular=False).encode
_quote: Callable[[Any], str] = json.encoder.encode_basestring_ascii


@dataclass(frozen=True)
class Note:
    """One remembered value. A topic is recalled whole, and holds one note for each key."""

    topic: str
    key: str = ""
    value: str = ""


@dataclass(frozen=True)
class Change:
    """`keep` writes a note and `forget` removes it. The other two may fail the whole commit: `claim` removes exactly
    this note, which must be there, and `create` writes one whose topic and key are not."""

    verb: Literal["keep", "forget", "claim", "create"]
    note: Note


@dataclass(frozen=True)
class Memory:
    """A run's view of the memory while it handles one input."""

    recalled: tuple[Note, ...] = ()
    changes: tuple[Change, ...] = ()

    def about(self, topic: str) -> tuple[Note, ...]:
        return tuple([note for note in self.recalled if note.topic == topic])

    def keep(self, *notes: Note) -> "Memory":
        return self._with("keep", notes)

    def forget(self, *notes: Note) -> "Memory":
        return self._with("forget", notes)

    def claim(self, *notes: Note) -> "Memory":
        return self._with("claim", notes)

    def _with(self, verb: Literal["keep", "forget", "claim"], notes: tuple[Note, ...]) -> "Memory":
        return Memory(self.recalled, self.changes + tuple([Change(verb, note) for note in notes])) if notes else self


def digest(*parts: object) -> str:
    """A short, stable name for some JSON values."""
    try:
        text = f"[{', '.join(map(_quote, parts))}]"  # the same JSON for strings, without starting an encoder
    except TypeError:
        text = _encode(parts)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@lru_cache(maxsize=256)  # A move names the same few topics again and again.
def topic(kind: str, *owner: str) -> str:
    return f"{kind}:{digest(*owner)}"
