"""Puts the hook and two skills into Claude Code's settings, and takes them out again. All else there is left alone."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from epistemics.adapters.hosts.prompts import PURPOSES, prompt
from epistemics.adapters.workspace.git import Repository
from epistemics.adapters.workspace.text import read_text, text_or_none
from epistemics.fsm.errors import BadInput

Scope = Literal["user", "project"]

TIMEOUT = 30  # seconds
_CALLS = "Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*"
EVENTS = {
    "PreToolUse": f"{_CALLS}|ExitPlanMode|AskUserQuestion",
    "PostToolUse": f"{_CALLS}|AskUserQuestion",
    "PostToolUseFailure": _CALLS,
    "UserPromptSubmit": None,
    "SessionStart": None,
    "Stop": None,
}
_OURS = "<!-- Written by `epistemics install`, which will replace it. -->"
_STARTS = {
    "gap": "gap {flags} --said 'WHAT THE USER ASKED FOR' -- 'THE ACTION'\n\nor, for a plan, with `--plan FILE` last",
    "contextualize": "contextualize {flags}\n\nwhich takes the uncommitted change; or with `--result FILE --context FILE`",
}


def executable() -> str:
    """This installation's command, quoted for a shell. It need not be on the host's PATH."""
    beside = Path(sys.executable).with_name("epistemics")
    return shlex.quote(str(beside) if beside.exists() else shutil.which("epistemics") or "epistemics")


def folder(scope: Scope) -> Path:
    if scope == "user":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    repository = Repository.around(Path.cwd())
    return (repository.root if repository else Path.cwd()) / ".claude"


def install(scope: Scope) -> Iterator[str]:
    """Yields a line for each thing that it changes or leaves."""
    file = folder(scope) / "settings.json"
    settings = read_settings(file)
    handler = {"type": "command", "command": f"{executable()} hook claude-code", "timeout": TIMEOUT}
    hooks = dict(settings.get("hooks", {}))
    for event, matcher in EVENTS.items():
        ours = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        if ours not in hooks.get(event, []):
            hooks[event] = [*_without_ours(hooks.get(event, [])), ours]
    yield from _save(file, settings, settings | {"hooks": hooks})
    for name in PURPOSES:
        skill = folder(scope) / "skills" / name / "SKILL.md"
        old = text_or_none(skill)
        if old is not None and _OURS not in old:
            yield f"Left {skill} alone: it is not ours, so /{name} is not set up."
        elif old != _skill(name):
            _write(skill, _skill(name))
            yield f"Wrote {skill}"


def uninstall(scope: Scope) -> Iterator[str]:
    file = folder(scope) / "settings.json"
    settings = read_settings(file)
    hooks = {event: _without_ours(groups) for event, groups in settings.get("hooks", {}).items()}
    if hooks != settings.get("hooks", {}):
        hooks = {event: groups for event, groups in hooks.items() if groups or not settings["hooks"][event]}
        yield from _save(
            file, settings, {k: hooks if k == "hooks" else v for k, v in settings.items() if k != "hooks" or hooks}
        )
    for skill in (folder(scope) / "skills" / name / "SKILL.md" for name in PURPOSES):
        if _OURS in (text_or_none(skill) or ""):
            skill.unlink()
            if not any(skill.parent.iterdir()):
                skill.parent.rmdir()
            yield f"Removed {skill}"


def read_settings(file: Path) -> dict[str, Any]:
    text = read_text(file) if os.path.lexists(file) else ""
    try:
        settings = json.loads(text.strip() or "{}")
        for groups in settings.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError("its hooks are not lists of groups")
    except (ValueError, AttributeError, RecursionError) as error:
        reason = "it is not in the form of Claude Code's settings" if isinstance(error, AttributeError) else error
        raise BadInput(
            f"{file} was left as it is, because it cannot be read: {reason}; correct it, then retry"
        ) from None
    return dict(settings)


def our_commands(settings: dict[str, Any], event: str) -> list[str]:
    groups = settings.get("hooks", {}).get(event, [])
    return [handler["command"] for group in groups for handler in group.get("hooks", []) if _is_ours(handler)]


def _is_ours(handler: object) -> bool:
    command = str(handler.get("command")) if isinstance(handler, dict) else ""
    return command.replace("'", "").endswith("epistemics hook claude-code")


def _without_ours(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept = []
    for group in groups:
        others = [handler for handler in group.get("hooks", []) if not _is_ours(handler)]
        if others == group.get("hooks", []):
            kept.append(group)
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def _skill(name: str) -> str:
    flags = "--claude-code --evaluator embedded,host --session ${CLAUDE_SESSION_ID}"
    means = (
        f"It is about: $ARGUMENTS (if that is empty, the work at hand). Start with\n\n"
        f"    {executable()} {_STARTS[name].format(flags=flags)}. Each command prints a step as JSON; exit status 3 "
        f"only means that it waits. Reply to a request with\n\n"
        f"    {executable()} reply RUN REQUEST --claude-code --data 'JSON'\n\n"
        "For an `ask`, call AskUserQuestion with exactly the step's `ask_user_question`. You are then told what is next."
    )
    return f"---\nname: {name}\ndescription: {PURPOSES[name]}\n---\n{_OURS}\n\n{prompt(name, means)}"


def _save(file: Path, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    if new != old:
        _write(file, json.dumps(new, indent=2, ensure_ascii=False) + "\n")
        yield f"Updated {file}"


def _write(file: Path, text: str) -> None:
    """Whole or not at all, through a link if it is one, and with the permissions that it had."""
    file = Path(os.path.realpath(file))
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=file.stat().st_mode & 0o777 if file.exists() else 0o644)
        draft.write_text(text, "utf-8", "backslashreplace")
        draft.replace(file)
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}; fix that, then retry") from None
