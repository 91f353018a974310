"""One event in, and a decision or nothing out. We only ever add questions: the decision is never "allow".

Claude Code runs a call whose hook crashes or is late, and locks every tool on exit status 2. So this has its own
deadline, catches everything, and always exits 0.
"""

import json
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import pairwise
from typing import TypeVar

from epistemics.adapters.hosts.claude_code import calls
from epistemics.adapters.hosts.claude_code.event import Decision, Event
from epistemics.fsm.errors import EpistemicsError
from epistemics.fsm.masking import mask

DEADLINE = 20.0  # seconds, and a quarter more for a second look if that fails; `install` gives the hook 30
LARGEST_EVENT = 64_000_000  # bytes

T = TypeVar("T")


def flags(argv: Sequence[str]) -> dict[str, str]:
    """Those that we do not know are ignored: they may be another version's."""
    return dict(pairwise(part for word in argv for part in word.split("=", word.startswith("--"))))


def main(argv: Sequence[str]) -> None:
    store, server = (flags(argv).get(name, "") for name in ("--store", "--server"))
    with suppress(Exception):
        data = json.loads(sys.stdin.buffer.read(LARGEST_EVENT).decode("utf-8-sig", "replace"))
        if decision := decide(Event(data, store=store, server=server)):
            print(json.dumps(decision), flush=True)


def decide(event: Event) -> Decision:
    try:
        return _within(DEADLINE, lambda: _handle(event))
    except Exception as error:
        return _unchecked(event, error)


def _handle(event: Event) -> Decision:
    with closing(event):
        match event.name:
            case "PreToolUse":
                return event.dialogue.before_question() if event.is_our_question else calls.before(event)
            case "PostToolUse" if event.is_our_question:
                return event.dialogue.after_question()
            case "PostToolUse" | "PostToolUseFailure":
                calls.after(event)
            case "UserPromptSubmit" if _is_from_the_user(event):
                event.session.heard(event.text("prompt"))
            case "SessionStart" if event.session.deferred or event.session.is_waiting or event.session.is_open_remotely:
                return event.dialogue.on_resume()
            # A turn that a hook has already prolonged is left to end, so this can never loop.
            case "Stop" if event.settings.auto_contextualize and not event.is_prolonged and not event.is_paused:
                return event.dialogue.end_of_turn(files) if (files := event.session.take_changed()) else None
        return None


def _is_from_the_user(event: Event) -> bool:
    return not event.is_sub_agent and not event.text("prompt").lstrip().startswith("<task-notification>")


def _unchecked(event: Event, error: Exception) -> Decision:
    """Could not check is neither a question nor consent. A call goes on only if it risks nothing for good."""
    known = isinstance(error, EpistemicsError | TimeoutError)
    cause = mask(str(error) if known else f"{type(error).__name__}: {error}")
    advice = "Tell the user; `epistemics doctor` helps to find the cause."
    if event.name == "PostToolUse" and event.is_our_question:
        return event.tell(f"epistemics could not take the answer, so nothing is released: {cause}. {advice}")
    if event.name == "Stop":
        return {"systemMessage": f"epistemics could not check whether the work fits: {cause}."}
    if event.name != "PreToolUse" or event.action is None:
        return None
    with suppress(Exception):
        if _within(DEADLINE / 4, lambda: calls.may_go_unchecked(event)):
            return None
    return event.deny(f"epistemics could not check this call, so it is held: {cause}. {advice}")


def _within(seconds: float, work: Callable[[], T]) -> T:
    """Work that is late is left behind, and ends with the process."""
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(seconds)
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError(f"it took more than {seconds:g} seconds")
