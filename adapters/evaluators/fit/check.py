"""What a check is, and the three things that it can say."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.facts import Citation
from epistemics.adapters.evaluators.fit.project import Project

CITED = 5


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A mismatch. `identity` holds a path and content, never a line number, so a dismissal survives lines moving."""

    identity: str
    aspect: str
    dimension: Literal["convention", "environment", "audience", "dependency"]
    description: str
    severity: Literal["critical", "significant", "minor"]
    impact: str = ""
    in_result: Sequence[Citation]
    in_context: Sequence[Citation]
    directions: Sequence[tuple[str, str]] = ()  # each with its effect

    def as_mismatch(self, key: str) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("aspect", "dimension", "description", "severity", "impact")}
        sides = {"in_result": self.in_result, "in_context": self.in_context}
        cited = {
            side: [{"source": path, "quote": quote} for path, quote in items[:CITED]] for side, items in sides.items()
        }
        return {"key": key, **fields, **cited}


@dataclass(frozen=True)
class Fit:
    aspect: str
    reason: str


@dataclass(frozen=True)
class Unchecked:
    note: str


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    summary: str
    run: Callable[[Sequence[Source], Project], Iterable[Finding | Fit | Unchecked]]
