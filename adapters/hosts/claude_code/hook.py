"""One event in, and a decision or nothing out. We only ever add questions: the decision is never "allow".

Claude Code runs a call whose hook crashes or is late, and locks every tool on exit status 2. So this has its own
deadline, catches everything, and always exits 0.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from epistemics.adapters.hosts.claude_code import calls
from epistemics.adapters.hosts.claude_code.event import Decision, Event

DEADLINE = 20.0  # seconds; `install` gives the hook 30
LARGEST_EVENT = 64_000_000  # bytes


def main() -> int:
    with suppress(Exception):
        if (event := Event.read(sys.stdin.buffer.read(LARGEST_EVENT))) and (decision := decide(event)):
            print(json.dumps(decision), flush=True)
    if threading.active_count() > 1:
        os._exit(0)  # A probe is still out, and we must not wait for it.
    return 0


def decide(event: Event) -> Decision:
    outcome: list[Decision] = []

    def work() -> None:
        try:
            with closing(event):
                outcome.append(_HANDLERS.get(event.name, lambda event: None)(event))
        except Exception as error:
            outcome.append(calls.unchecked(event, error))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(DEADLINE)
    return outcome[0] if outcome else calls.unchecked(event, TimeoutError(f"it took more than {DEADLINE:g} seconds"))


def _prompt(event: Event) -> Decision:
    prompt = event.text("prompt")
    if not prompt.lstrip().startswith("<task-notification>") and not event.is_sub_agent:
        event.session.heard(prompt)
    return None


def _before(event: Event) -> Decision:
    return event.dialogue.before_question() if event.is_our_question else calls.before(event)


def _after(event: Event) -> Decision:
    return event.dialogue.after_question() if event.is_our_question else calls.after(event)


def _stop(event: Event) -> Decision:
    """A turn that we have already prolonged is left to end, so this can never loop."""
    wanted = event.settings.auto_contextualize and not event.data.get("stop_hook_active")
    return event.dialogue.end_of_turn() if wanted and event.is_on and event.session.changed_files else None


def _start(event: Event) -> Decision:
    session = event.session
    is_open = session.deferred or session.store.runs(session=session.id, waiting=True, limit=1)
    return event.dialogue.on_resume() if is_open else None


_HANDLERS: dict[str, Callable[[Event], Decision]] = {
    "PreToolUse": _before,
    "PostToolUse": _after,
    "PostToolUseFailure": calls.after,
    "SessionStart": _start,
    "Stop": _stop,
    "UserPromptSubmit": _prompt,
}
