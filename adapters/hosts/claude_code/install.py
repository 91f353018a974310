"""Puts the hook and two skills into Claude Code's settings, and takes them out again. All else there is left alone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from epistemics.adapters.hosts.claude_code import files, skills
from epistemics.adapters.hosts.claude_code.program import command
from epistemics.adapters.hosts.prompts import PURPOSES
from epistemics.adapters.workspace.text import text_or_none

TIMEOUT = 30  # seconds

_CALLS = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*"
EVENTS = {
    "PreToolUse": {"matcher": f"{_CALLS}|ExitPlanMode|AskUserQuestion"},
    "PostToolUse": {"matcher": f"{_CALLS}|AskUserQuestion"},
    "PostToolUseFailure": {"matcher": _CALLS},
    "UserPromptSubmit": {},
    "SessionStart": {},
    "Stop": {},
}


def install(scope: files.Scope, server: str = "") -> Iterator[str]:
    """Yields a line for each thing that it changes or leaves."""
    file = files.folder(scope) / "settings.json"
    settings = files.read_settings(file)
    handler = {"type": "command", "command": command("hook", "claude-code", server=server), "timeout": TIMEOUT}
    hooks = dict(settings.get("hooks", {}))
    for event, matcher in EVENTS.items():
        if (ours := {**matcher, "hooks": [handler]}) not in hooks.get(event, []):
            hooks[event] = [*_without_ours(hooks.get(event, [])), ours]
    if hooks != settings.get("hooks"):
        files.write_settings(file, settings | {"hooks": hooks})
        yield f"Updated {file}"
    for name in PURPOSES:
        skill = files.folder(scope) / "skills" / name / "SKILL.md"
        old, new = text_or_none(skill) or "", skills.skill(name, server)
        if os.path.lexists(skill) and skills.MARK not in old:
            yield f"Left {skill} alone: it is not ours, so /{name} is not set up."
        elif old != new:
            files.write(skill, new)
            yield f"Wrote {skill}"


def uninstall(scope: files.Scope) -> Iterator[str]:
    file = files.folder(scope) / "settings.json"
    settings = files.read_settings(file)
    if events := [event for event in settings.get("hooks", {}) if our_commands(settings, event)]:
        hooks = settings["hooks"]
        for event in events:
            hooks[event] = _without_ours(hooks[event])
            if not hooks[event]:
                del hooks[event]
        if not hooks:
            del settings["hooks"]
        files.write_settings(file, settings)
        yield f"Updated {file}"
    for skill in (files.folder(scope) / "skills" / name / "SKILL.md" for name in PURPOSES):
        if skills.MARK in (text_or_none(skill) or ""):
            skill.unlink()
            with suppress(OSError):  # A folder that holds anything else stays.
                skill.parent.rmdir()
                skill.parent.parent.rmdir()
            yield f"Removed {skill}"


def our_commands(settings: dict[str, Any], event: str) -> list[str]:
    groups = settings.get("hooks", {}).get(event, [])
    return [handler["command"] for group in groups for handler in group.get("hooks", []) if _is_ours(handler)]


def _is_ours(handler: object) -> bool:
    text = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(text, str) and bool(re.search(r"""(?i)\bepistemics(\.exe)?['"]? +hook +claude-code\b""", text))


def _without_ours(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept = []
    for group in groups:
        others = [handler for handler in group.get("hooks", []) if not _is_ours(handler)]
        if others == group.get("hooks", []):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept
