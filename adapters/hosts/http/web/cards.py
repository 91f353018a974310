"""A question as a card shows it, and the order in which cards are dealt."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from epistemics.adapters.hosts.http.web.words import WEIGHTS, Label
from epistemics.fsm.step import Option, Question, Step
from epistemics.protocols.prose import action_line

_ASIDE = re.compile(r"\d+ things? to check")  # a line that need not be read in order to answer


class Choice(NamedTuple):
    option: Option
    tone: str


@dataclass(frozen=True)
class Card:
    step: Step
    question: Question
    subject: Mapping[str, Any]  # what the run began with, whole: a step has only one line of its action

    @property
    def weight(self) -> Label:
        return WEIGHTS[_weight(self.step)]

    @property
    def folder(self) -> str:
        """Where the agent works, on whichever system that is."""
        return PureWindowsPath(self.question.cwd).name

    @property
    def prompt(self) -> str:
        return next((option.follow_up for option in self.question.options if option.follow_up), "")

    @property
    def choices(self) -> list[Choice]:
        """The option that stops the action comes first, so it is the one that a keyboard reaches first."""
        choices = [Choice(option, self._tone(option)) for option in (*self.question.options, *self.question.shortcuts)]
        return sorted(choices, key=lambda choice: choice.tone != "stop")

    @property
    def context(self) -> Iterator[tuple[str, str]]:
        """Each line of the context with its kind. Quotes are indented there, under the line that names their source."""
        shown = {"", f"About to run: {action_line(self.subject.get('action', ''))}"}
        for line, following in pairwise([*self.question.context.split("\n"), ""]):
            if line.startswith("  "):
                yield "quote", line.strip()
            elif following.startswith("  "):
                yield "source", line.removesuffix(":")
            elif line not in shown:
                yield "opening" if line.endswith(":") else "aside" if _ASIDE.match(line) else "line", line

    def _tone(self, option: Option) -> str:
        if option.id == "next" or option in self.question.shortcuts:
            return "lesser"
        # For a question left over from an earlier action, `revise` stops nothing, and its label says so.
        return "stop" if option.id == "revise" and option.label.startswith("Stop") else ""


def urgency(step: Step) -> tuple[int, datetime, str]:
    """The gravest first, then the one that has waited longest."""
    return list(WEIGHTS).index(_weight(step)), step.since, step.run


def _weight(step: Step) -> str | None:
    asked = step.question.task if step.question else None
    return step.stakes or next((task.severity for task in step.tasks if task.id == asked), None)
