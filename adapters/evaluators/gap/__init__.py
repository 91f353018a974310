"""The embedded gap evaluator: `shell` reads an action into commands, and `checks` set them against the live `world`.

Nothing here runs the action, and nothing here loads pydantic: a scan is plain data.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.gap.check import Check, Finding
from epistemics.adapters.evaluators.gap.checks import CHECKS
from epistemics.adapters.evaluators.gap.read_only import is_read_only
from epistemics.adapters.evaluators.gap.shell import read
from epistemics.adapters.evaluators.gap.shell.command import CannotTell, Command
from epistemics.adapters.evaluators.gap.world import World
from epistemics.adapters.workspace.git import GitError
from epistemics.fsm.memory import digest

UNREADABLE = "unreadable"


def scan(action: str, cwd: Path) -> dict[str, Any]:
    """The reply to a scan request."""
    script, world = read(action, cwd), World(cwd)
    found: list[tuple[str, Finding]] = []
    checked = []
    if script.problem:
        found.append((UNREADABLE, _could_not_check(action, script.problem)))
    for check in CHECKS:
        findings, blind_spots = _apply(check, script.commands, world)
        found += [(check.name, finding) for finding in (*findings, *blind_spots)]
        if not blind_spots:
            checked.append(check.name)
    return {
        "committed": bool(found) or not all(map(is_read_only, script.commands)),
        "high_impact": any(finding.high_impact for _, finding in found),
        "gaps": list(_gaps(found)),
        "checked": checked,
    }


def _apply(check: Check[Any], commands: Sequence[Command], world: World) -> tuple[list[Finding], list[Finding]]:
    """What the check found, and where it could not look. A failed probe is a question, never a pass."""
    risks, blind_spots = [], []
    for command in commands:
        if look := check.looks.get(command.program):
            try:
                risks += list(look(command, world))
            except (CannotTell, GitError, OSError) as error:
                blind_spots.append(_could_not_check(command.text, str(error)))
    return list(check.ask(risks, world)) if risks else [], blind_spots


def _could_not_check(text: str, reason: str) -> Finding:
    shown = " ".join(text.split())[:200]
    return Finding(
        type="assumption",
        subject=f"unchecked: {shown}",
        question=f"Is it safe to run `{shown}` unchecked?",
        rationale=f"What it would put at risk could not be checked: {reason}.",
        evidence=(("action", text.strip()[:400]), ("the check", reason)),
        fingerprint=digest(text, reason),
    )


def _gaps(found: Sequence[tuple[str, Finding]]) -> Iterator[dict[str, Any]]:
    for check, finding in found:
        gap = asdict(finding)
        del gap["high_impact"]
        yield gap | {
            "check": check,
            "evidence": [{"source": source, "quote": quote} for source, quote in gap["evidence"]],
        }
