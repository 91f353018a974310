"""Runs checks over an action, and gathers what the user has not accepted into the reply to a scan."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from epistemics.adapters.evaluators.gap.check import ANY_PROGRAM, Check, Finding, Risk
from epistemics.adapters.evaluators.gap.probes.world import World
from epistemics.adapters.evaluators.gap.shell.command import CannotTell, Command, Script, Sweeping
from epistemics.adapters.evaluators.gap.unfamiliar import hints_at
from epistemics.adapters.evaluators.team import Team
from epistemics.adapters.workspace.git import GitError
from epistemics.fsm.memory import digest

_FIELDS = ("type", "subject", "question", "irreversible", "blocked_by")


@dataclass
class Reply:
    world: World
    answered: World | None  # in which the user has also given their answers so far
    team: Team
    source: str = "action"  # what the evidence calls the text that was read
    gaps: list[dict[str, Any]] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    high_impact: bool = False

    def apply(self, check: Check[Any], script: Script) -> None:
        risks: list[tuple[Command, Risk]] = []
        blind_spots = []
        for command in (*script.commands, *(script.launchers if check.sees_launchers else ())):
            if look := check.looks.get(command.program) or check.looks.get(ANY_PROGRAM):
                try:
                    for risk in look(command, self.world):
                        risks.append((command, risk))
                except (CannotTell, GitError, OSError) as error:
                    # A script is full of values that we cannot know, and its author has thought about them.
                    if not (command.origin and isinstance(error, CannotTell)):
                        blind_spots.append(could_not_check(command.text, str(error), isinstance(error, Sweeping)))
        # A script that we could read says more than its name does.
        if check.guess and not any(command.origin for command, _ in risks):
            others = (
                item for item in script.commands if item.program not in check.looks and hints_at(item, check.hints)
            )
            risks += [(command, risk) for command in others for risk in self._guessed(check.guess, command)]
        risks = [(command, risk) for command, risk in risks if not self.team.ignores(check.name, risk.target.path)]
        findings = self._unaccepted(check, risks, self.world)
        still_open = self._unaccepted(check, risks, self.answered) if self.answered else findings
        self.add(check.name, findings, settled={item.subject for item in findings} - {i.subject for i in still_open})
        self.add(check.name, blind_spots)
        if not blind_spots:
            self.checked.append(check.name)

    def add(self, check: str, findings: Iterable[Finding], settled: Iterable[str] = ()) -> None:
        for finding in findings:
            gap = {name: getattr(finding, name) for name in _FIELDS}
            gap["rationale"] = " ".join([finding.rationale, *self._misspelt.get(check, ())]).strip()
            gap["evidence"] = [
                {"source": self.source if source == "action" else source, "quote": quote}
                for source, quote in dict.fromkeys(finding.evidence)
            ]
            gap["fingerprint"] = finding.fingerprint or digest(finding.evidence)
            self.gaps.append(gap | {"check": check, "settled": finding.subject in settled})
            self.high_impact |= finding.high_impact

    @cached_property
    def _misspelt(self) -> dict[str, list[str]]:
        """An `ignore` entry with a typo is pointed out where it matters: in the question that it was meant to stop."""
        if not self.team.ignore:
            return {}
        from epistemics.adapters.evaluators import ignores

        return {check: [f"Note: {problem}"] for check, problem in ignores.misspelt(self.team)}

    def _guessed(self, guess: Callable[[Command, World], Iterable[Risk]], command: Command) -> list[Risk]:
        """What may not be a risk at all is not worth a question when it cannot be checked."""
        try:
            return list(guess(command, self.world))
        except (CannotTell, GitError, OSError):
            return []

    def _unaccepted(self, check: Check[Any], risks: Sequence[tuple[Command, Risk]], world: World) -> list[Finding]:
        commands = {command for command, _ in risks if check.is_evident and not command.origin}
        dictated = {command for command in commands if world.said.dictates(command.text)}
        left = [risk for command, risk in risks if not world.said.allows(risk.target, dictated=command in dictated)]
        return list(check.ask(left, self.world)) if left else []


def could_not_check(text: str, reason: str, high_impact: bool = False) -> Finding:
    """A probe that fails is a question, never a pass."""
    shown = " ".join(text.split())[:200]
    return Finding(
        type="assumption",
        subject=f"unchecked: {shown}",
        question=f'Is it safe to run "{shown}" unchecked?',
        rationale="What it would put at risk could not be checked.",
        evidence=(("action", text.strip()[:400]), ("the check", reason)),
        fingerprint=digest(text, reason),
        high_impact=high_impact,
    )
