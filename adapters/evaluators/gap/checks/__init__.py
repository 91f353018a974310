"""The checks. To add one, write a module beside these and list it here."""

from typing import Any

from epistemics.adapters.evaluators.gap.check import Check
from epistemics.adapters.evaluators.gap.checks import delete, discard, stash

CHECKS: tuple[Check[Any], ...] = (discard.CHECK, stash.CHECK, delete.CHECK)
