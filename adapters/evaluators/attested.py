"""Stands in for a caller that scanned for itself, where the live state is: a gate, or an agent far from the service."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from epistemics.fsm.errors import Fault
from epistemics.fsm.ports import Reply

if TYPE_CHECKING:
    from epistemics.fsm.step import AssessRequest, ScanRequest


@dataclass(frozen=True)
class Attested:
    """With no `scanned`, the caller is away. Nothing is then new or withdrawn, so a person can answer on without it."""

    scanned: Reply | None = None
    assessed: Reply | None = None
    name = "attested"

    def scan(self, request: "ScanRequest") -> Reply:
        if self.scanned is not None:
            return self.scanned
        if not request.tasks and not request.sources["answer"]:
            raise Fault("only the caller that started this run can see what it is about, so it has to check again")
        return {}

    def assess(self, request: "AssessRequest") -> Reply:
        return self.assessed or {}
