"""The events that need a machine, each as a call to the Python API."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from epistemics import BadInput, Client, Question, Step, UnknownRun
from epistemics.adapters.channels.person import user_name
from epistemics.adapters.hosts.claude_code import questions
from epistemics.adapters.hosts.claude_code.event import Decision, Event
from epistemics.adapters.hosts.claude_code.instructions import Instructions
from epistemics.adapters.workspace.git import Repository
from epistemics.fsm.memory import digest


class Dialogue:
    def __init__(self, event: Event) -> None:
        self._event, self._session = event, event.session
        # A hook never waits on a model. A run of `/gap` remembers its own evaluators, and Claude is the editor.
        store = None if event.server else self._session.store
        self._client = Client(store, server=event.server, evaluator="embedded", editor="none")
        self._tell = Instructions(is_sub_agent=event.is_sub_agent, server=event.server)
        self._who: dict[str, Any] = {
            "said": self._session.said,
            "session": self._session.id,
            "agent": event.text("agent_type") if event.is_sub_agent else None,
        }

    def check(self, action: str, findings: list[dict[str, Any]]) -> Decision:
        """Installed for both the user and the project, the hook gets each call twice. They share one release."""
        call = f"{self._event.call} {digest([finding['fingerprint'] for finding in findings])}"
        if not self._session.take_call(call):
            return None
        spent = False
        try:
            step = self._client.gap(action, own_files=self._session.own_files, cwd=self._event.cwd, **self._who)
            spent = step.proceed and step.stakes == "high"
        finally:
            self._session.leave_call(call, released=spent)
        if self._event.server:  # The retry of a call does not take up what that call deferred; the next call does.
            self._session.note_remote(is_open=bool(findings or step.tasks or self._waiting()))
        return self._hold(step)

    def plan(self) -> Decision:
        plan = self._event.fields().get("plan")
        if not isinstance(plan, str) or not plan.strip():
            return None
        at: dict[str, Any] = {"boundary": "implementation", "host_approves_plan": True, "cwd": self._event.cwd}
        return self._hold(self._client.gap(plan, **at, **self._who))

    def before_question(self) -> Decision:
        """Catch a question that could release nothing before the user spends time on it."""
        for item, step, question in self._ours():
            if question is None or self._event.server:
                return self._event.deny(f"epistemics: that question cannot be answered here. {self._tell.next(step)}")
            filled_in = self._event.fields().get("answers") or self._event.fields().get("annotations")
            if filled_in or not questions.is_faithful(item, question):
                return self._event.deny(f"epistemics: ask it unchanged, and with no answers. {self._tell.next(step)}")
        return None

    def after_question(self) -> Decision:
        told = [self._take_answer(*asked) for asked in self._ours()]
        return self._event.tell("epistemics: " + "\n\n".join(told)) if told else None

    def end_of_turn(self, written: list[Path]) -> Decision:
        """A fit check of the files that the agent wrote. What it raised before is not raised again."""
        repository, base = Repository.around(self._event.cwd), self._session.base
        self._session.note_base("")
        files = [path for path in written if path.exists() and Repository.around(path.resolve()) == repository]
        if repository is None or not files:
            return None
        work: dict[str, Any] = {"base": repository.commit(base) if base else None, "cwd": self._event.cwd}
        step = self._client.contextualize(*files, auto=True, already_raised=self._session.raised, **work, **self._who)
        self._session.note_raised(task.key for task in step.tasks if task.key)
        if step.question is None or not self._stands(step):
            return None
        return {"decision": "block", "reason": f"epistemics: the work may not fit here. {self._tell.next(step)}"}

    def on_resume(self) -> Decision:
        waiting, deferred = self._waiting(), self._session.deferred
        return self._event.tell(self._tell.still_open(waiting, deferred)) if waiting or deferred else None

    def close(self) -> None:
        self._client.close()

    def _waiting(self) -> list[Question]:
        return [step.question for step in self._client.runs(session=self._session.id, waiting=True) if step.question]

    def _hold(self, step: Step) -> Decision:
        if step.proceed or not self._stands(step):
            return None
        until = " until the user has answered" if step.request else ""
        return self._event.deny(f"epistemics holds this call{until}. {self._tell.next(step)}")

    def _stands(self, step: Step) -> bool:
        """Whether the model is to hear of it. In shadow mode it stays on record, and its run is closed at once."""
        if self._event.server:
            self._session.note_remote(is_open=True)
        if self._event.settings.shadow and step.request:
            self._client.answer(step.run, step.request.id, "exit", by="shadow", channel="shadow")
        return not self._event.settings.shadow

    def _ours(self) -> Iterator[tuple[dict[str, Any], Step, Question | None]]:
        """Each question of the call that bears our tag, with its run, and the open question if it is still that one."""
        items = self._event.fields().get("questions")
        for item in items if isinstance(items, list) else ():
            if address := questions.address(item):
                with suppress(UnknownRun):
                    step = self._client.step(address[0])
                    yield item, step, step.question if step.question and step.question.id == address[1] else None

    def _take_answer(self, item: dict[str, Any], step: Step, question: Question | None) -> str:
        if question is None:
            return self._tell.next(step)
        given = questions.answer(item, question, self._event.fields("tool_response"))
        if given is None:
            return self._tell.unanswered(question)
        try:
            step = self._client.answer(
                step.run, question.id, given.option, text=given.text, by=user_name(), channel="claude-code"
            )
        except BadInput as error:
            return f"That answer was not taken: {error}. {self._tell.next(self._client.step(step.run))}"
        return self._tell.next(step)
