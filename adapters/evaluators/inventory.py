"""Every check that the embedded evaluator would run."""

from dataclasses import dataclass
from typing import Literal

from epistemics.adapters.evaluators import ignores, team
from epistemics.adapters.evaluators.team import Team

BUILT_IN = "built in"


@dataclass(frozen=True)
class Listed:
    name: str
    protocol: Literal["gap", "contextualize"]
    summary: str
    origin: str = BUILT_IN  # or the settings file, or "installed"
    ignored: tuple[str, ...] = ()  # where it is switched off, and why


def inventory(settings: Team) -> list[Listed]:
    from epistemics.adapters.evaluators.fit.checks import CHECKS as FIT
    from epistemics.adapters.evaluators.gap import plan
    from epistemics.adapters.evaluators.gap.checks import every

    def listed(name: str, is_gap: bool, summary: str, origin: str = BUILT_IN) -> Listed:
        entries = (entry for entry in settings.ignore if entry.check == name)
        ignored = tuple(f"{', '.join(entry.path) or 'everywhere'}: {entry.reason}" for entry in entries)
        return Listed(name, "gap" if is_gap else "contextualize", summary, origin, ignored)

    ignores.verify(settings)
    checks = [listed(check.name, True, check.summary) for check in every()] + [listed(plan.NAME, True, plan.SUMMARY)]
    checks += [listed(check.name, False, check.summary) for check in FIT]
    checks += [listed(rule.name, not rule.files, rule.question, str(rule.origin)) for rule in settings.rules]
    for group in team.GAP_GROUP, team.FIT_GROUP:
        functions = team.installed(group).items()
        checks += [listed(name, group == team.GAP_GROUP, team.summary(item), "installed") for name, item in functions]
    unknown = {entry.check: entry.origin for entry in settings.ignore if all(entry.check != c.name for c in checks)}
    checks += [listed(name, True, "no check here has this name", str(origin)) for name, origin in unknown.items()]
    return sorted(checks, key=lambda check: check.protocol != "gap")
