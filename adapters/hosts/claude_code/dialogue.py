"""The events that need a machine, each as a call to the Python API, and what the model is told of the step."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from epistemics import AdaptRequest, BadInput, Client, Question, Step
from epistemics.adapters.channels.person import user_name
from epistemics.adapters.hosts.claude_code import questions
from epistemics.adapters.hosts.claude_code.event import Decision, Event
from epistemics.adapters.hosts.claude_code.install import executable
from epistemics.adapters.workspace.git import Repository

SHADOW = "shadow:"  # the sessions of shadow mode, which share no memory with real ones


class Dialogue:
    def __init__(self, event: Event) -> None:
        self._event, self._session = event, event.session
        self._client = Client(self._session.store, evaluator="embedded")
        self._id = SHADOW * event.settings.shadow + self._session.id

    def check(self, action: str) -> Decision:
        return self._hold(self._gap(action, own_files=self._session.own_files))

    def plan(self) -> Decision:
        plan = self._event.fields().get("plan")
        if not isinstance(plan, str) or not plan.strip():
            return None
        return self._hold(self._gap(plan, boundary="implementation", host_approves_plan=True))

    def before_question(self) -> Decision:
        """Catch a question that could release nothing before the user spends time on it."""
        for item, step, question in self._ours():
            if question is None:
                return self._event.deny(f"epistemics: that question is no longer open. {self._next(step)}")
            if self._event.fields().get("answers") or not questions.is_faithful(item, question):
                return self._event.deny(f"epistemics: ask it unchanged, and with no answers. {self._next(step)}")
        return None

    def after_question(self) -> Decision:
        told = []
        for item, step, question in self._ours():
            faithful = question and questions.is_faithful(item, question)
            given = (
                questions.answer(item, question, self._event.fields("tool_response")) if question and faithful else None
            )
            try:
                if question and given:
                    by = {"by": user_name(), "channel": "claude-code"}
                    step = self._client.answer(step.run, question.id, given.option, text=given.text, **by)
                told.append(self._next(step) if given or not question else self._unanswered(step))
            except BadInput as error:
                told.append(f"That answer was not taken: {error}. {self._next(self._client.step(step.run))}")
        return self._event.tell("epistemics: " + "\n\n".join(told)) if told else None

    def end_of_turn(self) -> Decision:
        """A fit check of the files that this session wrote. What it raised before is not raised again."""
        session, repository = self._session, Repository.around(self._event.cwd)
        files = [
            path for path in map(Path, session.changed_files) if path.exists() and Repository.around(path) == repository
        ]
        if repository is None or not files:
            return None
        step = self._client.contextualize(
            *files, said=session.said, auto=True, already_raised=session.raised, session=self._id, cwd=repository.root
        )
        session.note_raised(task.key for task in step.tasks if task.key)
        if step.question is None or self._only_recorded(step):
            return None
        return {"decision": "block", "reason": f"epistemics: the work may not fit this project. {self._next(step)}"}

    def on_resume(self) -> Decision:
        waiting = [step for step in self._client.runs(session=self._id, waiting=True, limit=5) if step.question]
        lines = [f"- Still waiting, in run {step.run}: {step.question.question}" for step in waiting if step.question]
        lines += [f"- Put off, and due at the next committed action: {text}" for text in self._session.deferred[:5]]
        advice = "Tell the user, who can answer what waits with `epistemics inbox`."
        return (
            self._event.tell("\n".join(["epistemics has questions open from earlier.", *lines, advice]))
            if lines
            else None
        )

    def _gap(self, action: str, **options: Any) -> Step:
        return self._client.gap(action, said=self._session.said, session=self._id, cwd=self._event.cwd, **options)

    def _hold(self, step: Step) -> Decision:
        if step.proceed or self._only_recorded(step):
            return None
        return self._event.deny(f"epistemics holds this call until the user has answered. {self._next(step)}")

    def _only_recorded(self, step: Step) -> bool:
        """In shadow mode the question stays on record, and its run is closed at once."""
        if self._event.settings.shadow and step.request:
            self._client.answer(step.run, step.request.id, "exit", by="shadow", channel="shadow")
        return self._event.settings.shadow

    def _ours(self) -> Iterator[tuple[dict[str, Any], Step, Question | None]]:
        """Each question of the call that bears our tag, with its run, and the open question if it is still that one."""
        items = self._event.fields().get("questions")
        for item in items if isinstance(items, list) else ():
            with suppress(BadInput):
                if address := questions.address(item):
                    step = self._client.step(address[0])
                    yield item, step, step.question if step.question and step.question.id == address[1] else None

    def _next(self, step: Step) -> str:
        """What the model is to do now."""
        request = step.request
        if isinstance(request, Question):
            return self._ask(step, request)
        if request:
            reply = f"{executable()} reply {step.run} {request.id} --claude-code --data"
            if isinstance(request, AdaptRequest):
                how = request.direction or "in the way that fits best"
                return f"""The user wants this changed: {request.task.subject} How: {how}\nEdit, then run: {reply} '{{"summary": "..."}}'"""
            return f"Run {step.run} needs your {request.kind}. Read {request.model_dump_json()[:6000]}\nThen run: {reply} JSON"
        if step.protocol == "epharmoge":
            return (
                f"{step.summary} Show the user this trace: {json.dumps([entry.model_dump() for entry in step.trace])}"
            )
        words = f" The user said: {' / '.join(step.clarifications)}" if step.clarifications else ""
        if step.proceed:
            return f"The user lets it go ahead. Make the same call again, unchanged.{words}"
        return f"The user did not clear it. Do not make that call, or reach the same end another way.{words}"

    def _ask(self, step: Step, question: Question) -> str:
        if self._event.is_sub_agent:
            return f"You cannot ask from here. Stop, and report this to whoever started you.\n\n{self._by_terminal(question)}"
        exact = json.dumps({"questions": [questions.payload(question)]}, ensure_ascii=False)
        return (
            f"Do not work around it. Call AskUserQuestion with exactly this input:\n{exact}\n\n"
            f"If you have no such tool, stop and tell the user the following.\n{self._by_terminal(question)}"
        )

    def _unanswered(self, step: Step) -> str:
        assert step.question is not None
        return f"No answer to our question came, so nothing is released. Tell the user:\n{self._by_terminal(step.question)}"

    def _by_terminal(self, question: Question) -> str:
        options = "|".join(option.id for option in question.options)
        return (
            f"{question.question}\nA person answers in a terminal, with `epistemics inbox` or "
            f"`epistemics answer {question.run} {question.id} {options}`. After that, try again."
        )
