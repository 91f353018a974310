"""What a check is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from epistemics.adapters.evaluators.gap.shell.command import Command
from epistemics.adapters.evaluators.gap.world import World

Risk = TypeVar("Risk")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A gap. `subject` names its target, and `fingerprint` changes whenever what is at risk does."""

    type: Literal["procedural", "consideration", "assumption", "alternative"]
    subject: str
    question: str
    rationale: str
    evidence: tuple[tuple[str, str], ...]  # (source, quote)
    fingerprint: str
    irreversible: bool = True
    high_impact: bool = False
    blocked_by: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Check(Generic[Risk]):
    """`looks` says, for each program, what one command puts at risk. `ask` words all of it, for the whole action.

    A look that cannot find out raises `CannotTell` or `GitError`.
    """

    name: str
    summary: str
    looks: Mapping[str, Callable[[Command, World], Iterable[Risk]]]
    ask: Callable[[Sequence[Risk], World], Iterable[Finding]]
