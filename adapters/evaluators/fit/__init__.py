"""The embedded fit evaluator: a language reports facts about a file, and `checks` set the new ones against the project.

Only the change is judged, and none of the project's code is imported or run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.fit.change import read_change
from epistemics.adapters.evaluators.fit.check import Finding, Fit, Unchecked
from epistemics.adapters.evaluators.fit.checks import CHECKS
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.workspace.git import Repository
from epistemics.protocols.counting import listing

ELSEWHERE = "use --evaluator host"


@dataclass
class Report:
    findings: dict[str, Finding] = field(default_factory=dict)  # by key
    fits: list[Fit] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    complete: set[str] = field(default_factory=set)  # the checks that saw all that they needed to

    def scan_reply(self, open_keys: Mapping[str, str | None]) -> dict[str, Any]:
        """A task of ours is resolved when its check, having seen everything, no longer finds it."""
        resolved = [
            {"task": task, "evidence": [{"source": "the check", "quote": "A new scan no longer finds it."}]}
            for task, key in open_keys.items()
            if key and key not in self.findings and key.partition(":")[0] in self.complete
        ]
        mismatches = [finding.as_mismatch(key) for key, finding in self.findings.items()]
        return {"mismatches": mismatches, "resolved": resolved, "unchecked": self.unchecked}

    def assess_reply(self, open_keys: Mapping[str, str | None]) -> dict[str, Any]:
        ours = {task: self.findings[key] for task, key in open_keys.items() if key in self.findings}
        return {
            "fits": [{"aspect": fit.aspect, "evidence": fit.reason} for fit in self.fits],
            "conflicts": list(ours),
            "options": [
                {"target": task, "direction": direction, "effect": effect}
                for task, finding in ours.items()
                for direction, effect in finding.directions
            ],
        }


def review(root: Path, base: str | None, files: Sequence[str]) -> Report:
    if base is None:
        return Report(unchecked=[f"All of it. The embedded checks judge changes to code; for other text, {ELSEWHERE}."])
    project = Project(Repository(root))
    change = read_change(project, base, files)
    report = Report(unchecked=[f"{path}: {reason}" for path, reason in change.unreadable.items()])
    if change.foreign:
        names = listing(change.foreign[:5], len(change.foreign), "file")
        report.unchecked.append(f"{names}: no embedded check reads this kind of file; {ELSEWHERE}.")
    for check in CHECKS:
        results = list(check.run(change.sources, project))
        for result in results:
            match result:
                case Finding():
                    report.findings[f"{check.name}:{result.identity}"] = result
                case Fit():
                    report.fits.append(result)
                case Unchecked() if result.note not in report.unchecked:
                    report.unchecked.append(result.note)
        if not change.unreadable and not any(isinstance(result, Unchecked) for result in results):
            report.complete.add(check.name)
    return report
