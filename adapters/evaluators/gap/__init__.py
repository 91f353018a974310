"""The embedded gap evaluator. `shell` reads an action into commands, `checks` set them against the live state that
`probes` report, and `said` takes out what the user has already accepted.

Nothing here runs the action, and nothing here loads pydantic: a scan is plain data.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.gap import plan, tool_calls
from epistemics.adapters.evaluators.gap.check import ANY_PROGRAM, Check, Finding, Risk
from epistemics.adapters.evaluators.gap.checks import CHECKS, own
from epistemics.adapters.evaluators.gap.probes.world import World
from epistemics.adapters.evaluators.gap.read_only import is_read_only
from epistemics.adapters.evaluators.gap.said import Said
from epistemics.adapters.evaluators.gap.shell import read
from epistemics.adapters.evaluators.gap.shell.command import APPENDS, EDITS, WRITES, CannotTell, Command
from epistemics.adapters.evaluators.gap.shell.reader import Script
from epistemics.adapters.evaluators.team import Team
from epistemics.adapters.workspace.git import GitError
from epistemics.fsm.memory import digest

_FIELDS = ("type", "subject", "question", "rationale", "irreversible", "blocked_by")


def scan(
    action: str,
    cwd: Path,
    *,
    said: str = "",
    answer: str = "",
    boundary: str | None = None,
    team: Team | None = None,
    own_files: Iterable[str] = (),
) -> dict[str, Any]:
    """The reply to a scan request. With a `boundary`, the action is a plan."""
    world = World(cwd, Said(said), frozenset(map(Path, own_files)))
    reply = _Reply(world, Said(f"{said}\n{answer}") if answer else None, team or Team())
    script = plan.commands(action, cwd) if boundary else _script(action, cwd)
    if script.problem:
        reply.add("unreadable", [_could_not_check(action, script.problem)])
    if boundary and not reply.team.ignores(plan.NAME):
        reply.add(plan.NAME, plan.loose_ends(action, boundary))
    for check in (*CHECKS, *own.checks(reply.team)):
        if not reply.team.ignores(check.name):
            reply.apply(check, script.commands)
    return {
        "committed": bool(reply.gaps) or not all(map(is_read_only, script.commands)),
        "high_impact": reply.high_impact,
        "gaps": reply.gaps,
        "checked": reply.checked,
    }


def commands(action: str, cwd: Path) -> Sequence[Command]:
    return _script(action, cwd).commands


def only_reads(action: str, cwd: Path) -> bool:
    script = _script(action, cwd)
    return not script.problem and all(map(is_read_only, script.commands))


def written(action: str, cwd: Path) -> list[Path]:
    """The files that an action plainly writes."""
    paths = []
    for command in commands(action, cwd):
        with suppress(CannotTell):
            if command.program in (WRITES, APPENDS, EDITS, "tee", "touch"):
                paths += [command.path(word) for word in command.arguments().operands]
    return paths


def _script(action: str, cwd: Path) -> Script:
    return tool_calls.read(action, cwd) or read(action, cwd)


@dataclass
class _Reply:
    world: World
    answered: Said | None  # all that the user has said, with their answers so far
    team: Team
    gaps: list[dict[str, Any]] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    high_impact: bool = False

    def apply(self, check: Check[Any], commands: Sequence[Command]) -> None:
        risks: list[Risk] = []
        blind_spots = []
        for command in commands:
            if look := check.looks.get(command.program) or check.looks.get(ANY_PROGRAM):
                try:
                    for risk in look(command, self.world):
                        risks.append(risk)
                except (CannotTell, GitError, OSError) as error:
                    # A script is full of values that we cannot know, and its author has thought about them.
                    if not (command.origin and isinstance(error, CannotTell)):
                        blind_spots.append(_could_not_check(command.text, str(error)))
        risks = [risk for risk in risks if not self.team.ignores(check.name, risk.target.path)]
        findings = self._unaccepted(check, risks, self.world.said)
        still_open = self._unaccepted(check, risks, self.answered) if self.answered else findings
        self.add(check.name, findings, settled={item.subject for item in findings} - {i.subject for i in still_open})
        self.add(check.name, blind_spots)
        if not blind_spots:
            self.checked.append(check.name)

    def add(self, check: str, findings: Iterable[Finding], settled: Iterable[str] = ()) -> None:
        for finding in findings:
            gap = {name: getattr(finding, name) for name in _FIELDS}
            gap["evidence"] = [{"source": source, "quote": quote} for source, quote in dict.fromkeys(finding.evidence)]
            gap["fingerprint"] = finding.fingerprint or digest(finding.evidence)
            self.gaps.append(gap | {"check": check, "settled": finding.subject in settled})
            self.high_impact |= finding.high_impact

    def _unaccepted(self, check: Check[Any], risks: Sequence[Risk], said: Said) -> list[Finding]:
        left = [risk for risk in risks if not said.allows(risk.target)]
        return list(check.ask(left, self.world)) if left else []


def _could_not_check(text: str, reason: str) -> Finding:
    """A probe that fails is a question, never a pass."""
    shown = " ".join(text.split())[:200]
    return Finding(
        type="assumption",
        subject=f"unchecked: {shown}",
        question=f'Is it safe to run "{shown}" unchecked?',
        rationale="What it would put at risk could not be checked.",
        evidence=(("action", text.strip()[:400]), ("the check", reason)),
        fingerprint=digest(text, reason),
    )
