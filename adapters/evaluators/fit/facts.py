"""What every language reports, about a file and about its project, so that a check is written once for them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from epistemics.adapters.evaluators.fit.project import Project

Version = tuple[int, ...]


class Unreadable(Exception):
    """A file cannot be understood. The message says why, for the user."""


class Citation(NamedTuple):
    path: str
    quote: str


# Facts compare without their line, so that a line which has only moved is no new fact.


@dataclass(frozen=True)
class Import:
    """A module that the file cannot run without: not one that is optional, or imported only for type checkers."""

    module: str
    line: str = field(compare=False)


@dataclass(frozen=True)
class Feature:
    """Syntax, or a part of the standard library, that older runtimes lack."""

    name: str
    since: Version
    line: str = field(compare=False)


Fact = Import | Feature


@dataclass(frozen=True)
class Runtime:
    """The oldest runtime that the project must work on, and where it says so."""

    oldest: Version
    stated: Citation


class Dependencies(Protocol):
    @property
    def stated(self) -> Citation:
        """Where the project declares them."""

    def missing(self, module: str) -> str | None:
        """The package to declare for this import, or None if the project has it."""


class Language(Protocol):
    """A language is a module with these names. `runtime` and `dependencies` are None where the project is silent."""

    NAME: str
    SUFFIXES: tuple[str, ...]

    def is_manifest(self, path: str) -> bool: ...

    def facts(self, text: str) -> Sequence[Fact]: ...

    def runtime(self, project: "Project", path: str) -> Runtime | None: ...

    def dependencies(self, project: "Project", path: str) -> Dependencies | None: ...


def dotted(version: Version) -> str:
    return ".".join(map(str, version))
