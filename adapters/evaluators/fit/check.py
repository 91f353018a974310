"""What a check is, and the three things that it can say."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.facts import Citation, Unreadable
from epistemics.adapters.evaluators.fit.project import Project

Dimension = Literal["convention", "environment", "audience", "dependency"]


@dataclass(frozen=True)
class Edit:
    """A direction that needs no judgment, in a form that an editor can carry out."""

    action: Literal["declare", "declare-for-development", "add-setting"]
    path: str
    name: str
    value: str = ""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A mismatch. `identity` holds a path and content, never a line number, so a dismissal survives lines moving."""

    identity: str
    check: str = ""  # the report fills this in
    aspect: str
    dimension: Dimension
    description: str
    severity: Literal["critical", "significant", "minor"]
    impact: str = ""  # what would behave differently; without it, nothing is more than minor
    condition: str = ""  # what we cannot see, and on which the mismatch hinges
    in_result: Sequence[Citation]
    in_context: Sequence[Citation]
    directions: Sequence[tuple[str, str]] = ()  # each with its effect
    edit: Edit | None = None  # carries out the first direction


@dataclass(frozen=True)
class Fit:
    aspect: str
    reason: str


@dataclass(frozen=True)
class Unchecked:
    note: str
    path: str  # the changed file that could not be judged


Result = Finding | Fit | Unchecked
Run = Callable[[Sequence[Source], Project], Iterable[Result]]


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    summary: str
    run: Run
    # The files to judge anew when a manifest changes, given the project as it is and as it was.
    bears_on: Callable[[Source, Project, Project], Iterable[str]] | None = None


def each_file(*judges: Callable[[Source, Project], Iterable[Result]]) -> Run:
    """For a check that takes the files one by one. Context that cannot be read costs a note, and only that file."""

    def run(sources: Sequence[Source], project: Project) -> Iterator[Result]:
        for source in sources:
            for judge in judges if source.role != "sample" else ():
                try:
                    yield from judge(source, project)
                except Unreadable as error:
                    yield Unchecked(f"{error}.", source.path)

    return run
