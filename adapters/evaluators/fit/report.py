"""What the checks said, and the replies to a scan and an assessment that follow from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from epistemics.adapters.evaluators.fit.check import Finding, Fit, Result, Unchecked
from epistemics.protocols.counting import listing

CITED = 5
GONE = {"source": "the check", "quote": "A new scan no longer finds it."}


@dataclass
class Report:
    findings: dict[str, Finding] = field(default_factory=dict)  # by key
    fits: list[Fit] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    complete: set[str] = field(default_factory=set)  # the checks that saw all that they needed to

    def add(self, check: str, results: Iterable[Result], *, saw_all: bool) -> None:
        """Findings with one identity become one, so that many instances of a misfit are one question."""
        instances: dict[str, list[Finding]] = {}
        for result in results:
            match result:
                case Finding():
                    instances.setdefault(f"{check}:{result.identity}", []).append(result)
                case Fit() if result not in self.fits:
                    self.fits.append(result)
                case Unchecked():
                    saw_all = saw_all and not result.blind
                    self.unchecked += [] if result.note in self.unchecked else [result.note]
        self.findings |= {key: _merged(findings) for key, findings in instances.items()}
        self.complete |= {check} if saw_all else set()

    def scan_reply(self, open_keys: Mapping[str, str | None]) -> dict[str, Any]:
        """A task of ours is resolved when its check, having seen everything, no longer finds it."""
        resolved = [
            {"task": task, "evidence": [GONE]}
            for task, key in open_keys.items()
            if key and key not in self.findings and key.partition(":")[0] in self.complete
        ]
        mismatches = [_mismatch(key, finding) for key, finding in self.findings.items()]
        return {"mismatches": mismatches, "resolved": resolved, "unchecked": self.unchecked}

    def assess_reply(self, open_keys: Mapping[str, str | None]) -> dict[str, Any]:
        ours = {task: self.findings[key] for task, key in open_keys.items() if key in self.findings}
        doubted = {finding.aspect for finding in self.findings.values()}
        return {
            "fits": [{"aspect": fit.aspect, "evidence": fit.reason} for fit in self.fits if fit.aspect not in doubted],
            "conflicts": [task for task, finding in ours.items() if not finding.condition],
            "depends": [
                {"target": task, "condition": finding.condition, "evidence": finding.in_context[0].quote}
                for task, finding in ours.items()
                if finding.condition
            ],
            "options": [
                {"target": task, "direction": direction, "effect": effect}
                for task, finding in ours.items()
                for direction, effect in finding.directions
            ],
        }


def _merged(findings: list[Finding]) -> Finding:
    first, cited = findings[0], list(dict.fromkeys(item for finding in findings for item in finding.in_result))
    others = list(dict.fromkeys(finding.in_result[0].path for finding in findings))[1:]
    also = f" The same goes for {listing(others[:3], len(others), 'file')}." if others else ""
    return replace(first, description=first.description + also, in_result=cited)


def _mismatch(key: str, finding: Finding) -> dict[str, Any]:
    fields = {name: getattr(finding, name) for name in ("aspect", "dimension", "description", "severity", "impact")}
    for side, items in ("in_result", finding.in_result), ("in_context", finding.in_context):
        fields[side] = [{"source": path, "quote": quote} for path, quote in items[:CITED]]
    return {"key": key, **fields}
