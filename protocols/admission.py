"""Rules for letting replies in that hold for both protocols."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from epistemics.fsm.errors import BadInput
from epistemics.fsm.evidence import Rejection
from epistemics.fsm.step import Answer
from epistemics.fsm.table import EXIT

F = TypeVar("F")


def sift(
    findings: Sequence[F], objection: Callable[[F], Rejection | None], grave: Callable[[F], bool]
) -> tuple[list[F], list[Rejection], str | None]:
    """The findings that hold, the rejections, and why the whole reply is refused, if it is.

    A reply whose findings all fall, or whose grave one does, must not pass for "nothing found".
    """
    judged = [(finding, objection(finding)) for finding in findings]
    kept = [finding for finding, rejection in judged if rejection is None]
    fallen = [(finding, rejection) for finding, rejection in judged if rejection]
    fatal = next((rejection for finding, rejection in fallen if grave(finding) or not kept), None)
    refusal = f"{fatal.subject!r} is rejected, as {fatal.reason}; quote the source exactly" if fatal else None
    return kept, [rejection for _, rejection in fallen], refusal


def choose(answer: Answer, options: Sequence[str], *, for_text: str) -> Answer:
    """The answer with a valid option: the one given, or the one that text alone stands for."""
    option = answer.option or for_text
    if option not in options:
        raise BadInput(f"{option!r} does not answer this question; choose one of {', '.join([*options, EXIT])}")
    return answer if answer.option else answer.model_copy(update={"option": option})
