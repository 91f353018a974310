"""Drives a run as far as its adapters go, and returns it suspended where none serves the request.

A turn is one commit: an input, the scans that follow it, and everything up to the next wait. Only then is a person
or an editor called, so nobody ever sees a request that is not yet in the store.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from epistemics.fsm.errors import Conflict, Fault
from epistemics.fsm.intake import EDITOR, Intake, describe
from epistemics.fsm.ledger import Draft, Ledger
from epistemics.fsm.log import RESUME, Input
from epistemics.fsm.loops import Call, Work
from epistemics.fsm.model import Model
from epistemics.fsm.ports import Channel, Editor
from epistemics.fsm.run import Scope
from epistemics.fsm.step import AdaptRequest, Answer, Question, Step

ATTEMPTS = 20  # a turn is lost only to another that was won, so this many means a very busy run

Move = Callable[[Draft], Work[None]]


@dataclass(frozen=True)
class Driver:
    ledger: Ledger
    intake: Intake
    channel: Channel | None = None
    editor: Editor | None = None

    def start(self, protocol: str, scope: Scope, subject: Model) -> Work[Step]:
        return self._drive(partial(self.ledger.begin, protocol, scope, subject), self._carry_on, stays=True)

    def resume(self, run: str) -> Work[Step]:
        return self._drive(partial(self.ledger.open, run), self._carry_on, stays=True)

    def answer(self, run: str, request: str, answer: Answer) -> Work[Step]:
        move = partial(self.intake.answer, request=request, answer=answer)
        return self._drive(partial(self.ledger.open, run), move, stays=False)

    def reply(self, run: str, request: str, data: object, by: str) -> Work[Step]:
        move = partial(self.intake.reply, request=request, data=data, by=by)
        return self._drive(partial(self.ledger.open, run), move, stays=False)

    def _drive(self, load: Callable[[], Draft], move: Move, *, stays: bool) -> Work[Step]:
        """A caller that `stays` with the run will act on its end, so it claims a release that is good only once."""
        while True:
            step, moved = yield from self._turn(load, move, stays)
            if step.error:
                raise Fault(f"{step.error}; nothing is cleared, and `epistemics resume {step.run}` goes on", step)
            following = (yield from self._attend(step)) if moved or stays else None
            if following is None:
                return step
            load, move = partial(self.ledger.open, step.run), following

    def _turn(self, load: Callable[[], Draft], move: Move, stays: bool) -> Work[tuple[Step, bool]]:
        for _ in range(ATTEMPTS):
            draft = load()
            with suppress(Conflict):  # Another commit came first. The same move is now stale, a repeat, or still good.
                yield from move(draft)
                if stays and not draft.records and draft.engine.table.key(draft.run.case) and draft.step().proceed:
                    # It ended without us. The world may have moved since, and its release may be spent.
                    draft = self.ledger.again(draft)
                    yield from self._carry_on(draft)
                step = draft.step()
                self.ledger.commit(draft, claim=stays)
                return step, bool(draft.records)
        raise Fault(f"the run changed under us {ATTEMPTS} times, so nothing was saved; try again")

    def _carry_on(self, draft: Draft) -> Work[None]:
        """Take a run up from wherever it stands, which for a new one is its first scan."""
        is_new = bool(draft.records)
        if draft.run.fault:
            self.ledger.feed(draft, RESUME, Input(by="caller"))
        if not is_new:
            yield from self.intake.recheck(draft)
        yield from self.intake.evaluate(draft)

    def _attend(self, step: Step) -> Work[Move | None]:
        """Take the request to the person or the editor. Their reply is the next move."""
        request = step.request
        if isinstance(request, Question) and self.channel:
            try:
                answer = yield Call(self.channel.ask, request)
                if answer is not None and not isinstance(answer, Answer):
                    raise TypeError(f"ask must return an Answer or None, not {type(answer).__name__}")
            except Exception as error:
                raise Fault(f"could not ask: {describe(error)}; run {step.run} still waits", step) from error
            return None if answer is None else partial(self.intake.answer, request=request.id, answer=answer)
        if isinstance(request, AdaptRequest) and self.editor:
            try:
                data = yield Call(self.editor.adapt, request)
            except Exception as error:
                data = {"error": describe(error)}
            return None if data is None else partial(self.intake.reply, request=request.id, data=data, by=EDITOR)
        return None
