"""Finds `ignore` entries that could never apply."""

from collections.abc import Iterator
from difflib import get_close_matches

from epistemics.adapters.evaluators import team
from epistemics.adapters.evaluators.team import Team
from epistemics.fsm.errors import BadInput


def verify(settings: Team) -> None:
    """Raises `BadInput`. A name like no known one passes: its check may be another project's or machine's."""
    from epistemics.adapters.evaluators.gap import plan
    from epistemics.adapters.evaluators.gap.checks import every

    by_path = {check.name: check.by_path for check in every()} | {plan.NAME: False}
    by_path |= {rule.name: True for rule in settings.rules}
    for entry in settings.ignore:
        if entry.path and by_path.get(entry.check) is False:
            raise BadInput(f"in {entry.origin}, the check {entry.check} concerns no file; remove the entry's path")
    for _, problem in misspelt(settings):
        raise BadInput(problem)


def misspelt(settings: Team) -> Iterator[tuple[str, str]]:
    """For each entry that nearly names a check: that check, and what to tell the user."""
    from epistemics.adapters.evaluators.gap import plan
    from epistemics.adapters.evaluators.gap.checks import names

    known = [*names(), plan.NAME, *(rule.name for rule in settings.rules)]
    for entry in settings.ignore:
        if entry.check not in known and entry.check not in (others := _other_names()):
            for meant in get_close_matches(entry.check.lower(), [*known, *others], n=1, cutoff=0.7):
                yield meant, f"in {entry.origin}, there is no check {entry.check!r} to ignore; did you mean {meant}?"


def _other_names() -> list[str]:
    """These are slow to load."""
    from epistemics.adapters.evaluators.fit.checks import CHECKS

    return [*(check.name for check in CHECKS), *team.installed(team.GAP_GROUP), *team.installed(team.FIT_GROUP)]
