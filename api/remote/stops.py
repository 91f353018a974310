"""A reviewer's stop reaches the job that asked, once, even if the job only repeats its check.

The check after that is a new decision, and may ask again.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from epistemics.fsm.step import Step
from epistemics.marks import Marks
from epistemics.remote.connection import Connection


@dataclass(frozen=True)
class Askings:
    """The runs that have waited on one action in one session, as numbered marks."""

    service: Connection
    session: str
    action: str  # a digest

    def unheard_stop(self) -> Step | None:
        step = self.service.step(self._latest) if self._latest else None
        return step if step and hear(self.service, step) else None

    def note(self, step: Step) -> None:
        """Of two workers that write the same number, both have the one run that waits."""
        if step.request and step.run != self._latest:
            self.service.set_once(self.session, f"{self.action} asked {self._total}", step.run)

    @cached_property
    def _latest(self) -> str | None:
        return self._run(self._total - 1) if self._total else None

    @cached_property
    def _total(self) -> int:
        """In a few requests, however often a long session has asked."""
        most = next(2**power - 1 for power in count() if not self._run(2**power - 1))
        return bisect_left(range(most), True, (most + 1) // 2, key=lambda number: not self._run(number))

    def _run(self, number: int) -> str | None:
        return self.service.get(self.session, f"{self.action} asked {number}")


def hear(marks: Marks | Connection, step: Step) -> bool:
    """Note that the caller is told how this run ended. True if that is a stop, and news to it."""
    is_stop = step.outcome is not None and not step.proceed and any(task.resolution == "revise" for task in step.tasks)
    return is_stop and marks.set_once(step.session, f"{step.run} heard", "yes")
