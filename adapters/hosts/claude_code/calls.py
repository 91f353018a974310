"""Tool calls, before and after. Most have nothing to ask, and are through before the machines are even loaded."""

import re
from contextlib import suppress

from epistemics.adapters.evaluators import gap
from epistemics.adapters.hosts.claude_code.event import Decision, Event
from epistemics.fsm.errors import EpistemicsError
from epistemics.fsm.masking import mask
from epistemics.session import glance

FOR_PEOPLE = ("answer", "inbox", "pause", "uninstall")


def before(event: Event) -> Decision:
    if event.tool == "ExitPlanMode" and event.is_on:
        return event.dialogue.plan()
    if (action := event.action) is None:
        return None
    if _speaks_for_the_user(event, action) and not event.settings.shadow:
        return event.deny(
            "epistemics: only the user may answer, pause or uninstall. Put the question to them with "
            "AskUserQuestion, exactly as it was given, or tell them to run that command in a terminal of their own."
        )
    if not event.is_on:
        return None
    session = event.session
    scan = glance(action, event.cwd, event.settings.team, session.said, session.own_files)
    if not session.is_quiet(action, event.cwd, scan) and (decision := event.dialogue.check(action)):
        return decision
    session.creating(gap.written(action, event.cwd))
    return None


def after(event: Event) -> Decision:
    if event.action:
        created = event.fields("tool_response").get("type") == "create"
        event.session.wrote(gap.written(event.action, event.cwd), created=created)
    return None


def unchecked(event: Event, error: Exception) -> Decision:
    """When the store or a check fails, a call goes on only if it can be seen to risk nothing for good."""
    if event.name != "PreToolUse" or event.action is None or event.settings.shadow:
        return None
    with suppress(Exception):
        if isinstance(error, TimeoutError):
            if gap.only_reads(event.action, event.cwd):
                return None
        elif not any(item["irreversible"] for item in glance(event.action, event.cwd, event.settings.team)["gaps"]):
            return None
    reason = str(error) if isinstance(error, EpistemicsError | TimeoutError) else f"{type(error).__name__}: {error}"
    return event.deny(
        f"epistemics could not check this call, so it is held: {mask(reason)}. Tell the user; "
        "`epistemics doctor` helps to find the cause."
    )


def _speaks_for_the_user(event: Event, action: str) -> bool:
    if re.fullmatch(r"mcp__\w*epistemics\w*__answer", event.tool):
        return not event.settings.trust_relayed
    commands = gap.commands(action, event.cwd) if "epistemics" in action else ()
    verbs = (command.arguments("--store").operands[:1] for command in commands if command.program == "epistemics")
    return any(verb in FOR_PEOPLE for first in verbs for verb in first)
