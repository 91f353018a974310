"""The types of Syneidesis: the decision, its gaps, and the audit that a run keeps of them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import StrictBool

from epistemics.fsm.evidence import Evidence, squeeze
from epistemics.fsm.memory import digest
from epistemics.fsm.model import AnyCase, Model, Words
from epistemics.fsm.run import Case, Tracked
from epistemics.fsm.step import Answer

GapType = Literal["procedural", "consideration", "assumption", "alternative"]
Stakes = Literal["low", "medium", "high"]
Boundary = Literal["implementation", "phase", "commit"]


class Decision(Model):
    """An action about to be taken, or a plan at one of its boundaries."""

    action: str
    identity: str  # a keyed hash of the raw action, which tells apart actions that look alike once masked
    said: str = ""
    relayed: bool = False  # only a model vouches for `said`
    own_files: tuple[str, ...] = ()
    boundary: Boundary | None = None
    host_approves_plan: bool = False


class Gap(Model):
    type: Annotated[GapType, AnyCase]
    subject: Words
    question: Words
    rationale: str = ""
    evidence: tuple[Evidence, ...] = ()
    irreversible: StrictBool = False
    blocked_by: tuple[str, ...] = ()
    fingerprint: str | None = None
    check: str | None = None  # the embedded check that raised it
    settled: StrictBool = False  # that check read the user's answers, and they accept this gap too

    @property
    def key(self) -> tuple[str, str]:
        """Which gap this is."""
        return self.type, self.subject

    @property
    def mark(self) -> str:
        """Which gap this is, and on what evidence. Consent is given to a mark."""
        return digest(
            *self.key, self.irreversible, self.fingerprint or sorted(squeeze(item.quote) for item in self.evidence)
        )


class Scan(Model):
    committed: StrictBool = True
    mechanical: StrictBool = False
    irreversible: StrictBool = False
    high_impact: StrictBool = False
    gaps: tuple[Gap, ...] = ()
    checked: tuple[str, ...] = ()  # the embedded checks that ran to their end


@dataclass(frozen=True, kw_only=True)
class GapTask(Tracked):
    """Its `resolution` is a judgment, or `closed` (with its type), `settled` (by another answer) or `withdrawn`."""

    gap: Gap
    carried_from: str | None = None  # the earlier action that deferred it; such a gap does not hold this one
    objection: str | None = None  # the words, if any, with which an earlier run was stopped at this gap

    @property
    def subject(self) -> str:
        return f"[Gap:{self.gap.type.title()}] {self.gap.question}"


@dataclass(frozen=True)
class Judgment:
    task: str
    answer: Answer
    binding: bool  # false for a gap that was carried over


@dataclass(frozen=True, kw_only=True)
class Audit(Case[GapTask]):
    subject: Decision
    tasks: tuple[GapTask, ...] = ()
    judgments: tuple[Judgment, ...] = ()
    reviewed: tuple[GapType, ...] = ()
    blocked: str | None = None  # the task on which silence fell at High stakes
    muted: tuple[Gap, ...] = ()  # seen, and left unregistered because of an earlier judgment

    # The stakes, as facts that only ever turn true.
    weighed: bool = False
    irreversible: bool = False
    high_impact: bool = False
    hurried: bool = False

    # Handed from one transition to the next, and empty while the run waits.
    scan: Scan | None = None
    found: tuple[GapTask, ...] = ()
    heard: Answer | None = None

    @property
    def own_tasks(self) -> tuple[GapTask, ...]:
        return tuple([task for task in self.tasks if task.carried_from is None])
