"""What stands in for the checks and the workspace on the service, which never looks at a disk for a client."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from epistemics.adapters.evaluators.gap.read_only import READ_ONLY
from epistemics.fsm.errors import BadInput
from epistemics.fsm.memory import digest
from epistemics.fsm.ports import Reply
from epistemics.fsm.step import AssessRequest, ScanRequest
from epistemics.protocols.epharmoge.types import FitMap, Review

UNSEEN = "The service cannot see the agent's files, so it looked at none."

_PLAIN_WORDS = re.compile(r"[\w ./=:,@%+*-]+")  # One command, with nothing that a shell would run or redirect.


@dataclass(frozen=True)
class Blind:
    """Judges from text alone. It withdraws nothing, and says what it could not check."""

    stored: Callable[[str], Review | None]
    name = "service"

    def scan(self, request: ScanRequest) -> Reply:
        if request.protocol == "epharmoge":
            review = self.stored(request.run) if request.tasks else None
            return {"unchecked": review.unchecked if review else [UNSEEN]}
        if request.tasks:
            return {}
        action = request.sources["action"].strip()
        return {"committed": False} if _only_reads(action) and not request.boundary else _unchecked(action)

    def assess(self, request: AssessRequest) -> Reply:
        """What the agent last said of the mismatches that are still open, so that they keep their directions."""
        review = self.stored(request.run)
        last, open_ids = review.fit_map if review else FitMap(), {mismatch["id"] for mismatch in request.mismatches}
        aimed: dict[str, Any] = last.model_dump(exclude={"fits", "conflicts"})
        return {
            "fits": [fit.model_dump() for fit in last.fits],
            "conflicts": [id for id in last.conflicts if id in open_ids],
            **{name: [entry for entry in entries if entry["target"] in open_ids] for name, entries in aimed.items()},
        }


class NoFiles:
    def __init__(self, cwd: str) -> None:
        self._refusal = BadInput("this result is in the agent's files; reply from there, with `epistemics --server`")

    def quotable(self, name: str) -> None:
        return None

    def read(self, path: str) -> str:
        raise self._refusal

    def changed(self, base: str) -> Mapping[str, str]:
        raise self._refusal

    def diff(self, base: str, files: Sequence[str]) -> str:
        raise self._refusal


def _only_reads(action: str) -> bool:
    words = action.split()
    return bool(_PLAIN_WORDS.fullmatch(action)) and not READ_ONLY.isdisjoint([words[0], " ".join(words[:2])])


def _unchecked(action: str) -> Reply:
    """Nothing is known to be safe, so the stakes are High, and no deadline lets it through."""
    gap = {
        "type": "assumption",
        "subject": "live state, which nobody checked",
        "question": "Is it safe to go ahead unchecked?",
        "rationale": "The agent sent no check of what this would put at risk.",
        "evidence": [{"source": "action", "quote": action[:400]}, {"source": "the service", "quote": UNSEEN}],
        "irreversible": True,
        "fingerprint": digest(action),
    }
    return {"high_impact": True, "gaps": [gap]}
