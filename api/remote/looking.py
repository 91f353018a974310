"""Checks a reply beside the agent's files, which the service cannot see."""

from collections.abc import Sequence
from typing import Any

from epistemics.fsm.errors import BadInput, Fault
from epistemics.fsm.intake import EVALUATED, Intake, metered
from epistemics.fsm.ledger import Draft
from epistemics.fsm.log import Usage
from epistemics.fsm.loops import Work
from epistemics.fsm.masking import take_json
from epistemics.fsm.table import Offer


class Looking(Intake):
    """The first half of letting a reply in: pooled, and its quotes checked. Its ledger is scratch."""

    def look(self, draft: Draft, names: Sequence[str], reply: object = None) -> Work[dict[str, Any]]:
        """The attestation for the draft's open request: the evaluators' findings, with the caller's `reply` if any."""
        assert draft.waiting is not None
        exchange, what = draft.waiting.exchange, f"the reply to {draft.run.request}"
        spent: list[Usage] = []
        own = [] if reply is None else [Offer(exchange.reply.parse(take_json(metered(reply, spent)), what))]
        offers = yield from self._gather(draft, exchange, names if exchange.kind in EVALUATED else (), spent)
        if offers is None:
            raise Fault(f"{draft.run.fault}; nothing is cleared")
        verdict = self._admit(draft, exchange, [*offers, *own])
        if verdict.refusal and own:
            raise BadInput(f"the reply was refused and {draft.run.request} stays open: {verdict.refusal}")
        if verdict.refusal:
            raise Fault(f"could not check: the reply of {','.join(names)} was refused: {verdict.refusal}")
        return {
            "trigger": verdict.trigger,
            "input": verdict.input.model_dump(mode="json"),
            "rejected": [rejection.model_dump() for rejection in verdict.rejected],
            "usage": [usage.model_dump() for usage in spent],
        }
