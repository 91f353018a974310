"""What a team adds to the embedded checks, and what it takes away."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from epistemics.fsm.errors import BadInput, Fault

Stakes = Literal["low", "medium", "high"]
GAP_GROUP, FIT_GROUP = "epistemics.gap_checks", "epistemics.fit_checks"

Entry = TypeVar("Entry", "Rule", "Ignore")

_ASIDE = threading.RLock()  # standard output belongs to the whole process


@dataclass(frozen=True)
class Command:
    """One command of an action, as a team's gap check sees it: unwrapped, and with its words expanded."""

    argv: tuple[str, ...]
    cwd: Path | None  # None where it runs on another machine, or somewhere unknown
    said: str


@dataclass(frozen=True)
class Addition:
    """What a change adds to one file, as a team's fit check sees it."""

    root: Path
    path: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Concern:
    """What a team's check raises. `quote` is the words that gave rise to it, if not the whole command or first line."""

    question: str
    stakes: Stakes = "medium"
    rationale: str = ""
    quote: str = ""

    def __post_init__(self) -> None:
        if self.stakes not in get_args(Stakes):
            raise ValueError(f"stakes is {self.stakes!r}; choose low, medium or high")
        if not all(isinstance(text, str) for text in (self.question, self.rationale, self.quote)):
            raise TypeError("question, rationale and quote must be text")
        if not self.question.strip():
            raise ValueError("the question is empty")


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A check in TOML. It matches commands; or, with `files`, the lines that a change adds to those files."""

    name: str
    match: tuple[str, ...]
    question: str
    stakes: Stakes = "medium"
    rationale: str = ""
    unless: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    origin: Path

    @property
    def concern(self) -> Concern:
        return Concern(self.question, self.stakes, self.rationale)


@dataclass(frozen=True, kw_only=True)
class Ignore:
    check: str
    path: tuple[str, ...] = ()
    reason: str
    origin: Path


@dataclass(frozen=True)
class Team:
    rules: tuple[Rule, ...] = ()
    ignore: tuple[Ignore, ...] = ()

    def ignores(self, check: str, path: Path | None = None) -> bool:
        """An entry with no path switches the check off. One with a path takes that path out of its sight."""
        entries = (entry for entry in self.ignore if entry.check == check)
        return any(not entry.path or (path and is_among(path, entry.path, entry.origin)) for entry in entries)


def is_among(path: Path, patterns: Iterable[str], origin: Path) -> bool:
    """Patterns start at their settings file's folder, or with a slash at the root too. A folder covers all in it."""
    names = [item.as_posix() for item in (path, *path.parents)]
    base = origin.parent.as_posix().rstrip("/")
    for pattern in (pattern.replace("\\", "/").removeprefix("./").rstrip("/") for pattern in patterns):
        starts = [f"{base.replace('[', '[[]')}/{pattern.lstrip('/')}", *([pattern] * pattern.startswith(("/", "*")))]
        if any(
            fnmatchcase(name, form) for name in names for full in starts for form in (full, full.replace("**/", ""))
        ):
            return True
    return False


def parse(kind: type[Entry], table: object, origin: Path) -> Entry:
    """Raises `BadInput`, naming the file and the field."""
    title = "[[checks]]" if kind is Rule else "[[ignore]]"
    if not isinstance(table, Mapping):
        raise BadInput(f"in {origin}, each {title} entry must be a table")
    types = {field.name: field.type for field in fields(kind) if field.name != "origin"}
    values: dict[str, Any] = {}
    for name, value in ((str(name).lower(), value) for name, value in table.items()):
        items = value if isinstance(value, list) and types.get(name) == tuple[str, ...] else [value]
        if name not in types:
            raise BadInput(f"in {origin}, a {title} entry has the unknown field {name!r}; use {', '.join(types)}")
        if not items or not all(isinstance(item, str) and item.strip() for item in items):
            raise BadInput(f"in {origin}, {name} of a {title} entry must be text that is not empty")
        values[name] = tuple(items) if types[name] == tuple[str, ...] else value.strip()
    if "stakes" in values and (stakes := values.pop("stakes").lower()):
        if stakes not in get_args(Stakes):
            raise BadInput(f"in {origin}, stakes is {stakes!r}; choose low, medium or high")
        values["stakes"] = stakes
    required = ("name", "match", "question") if kind is Rule else ("check", "reason")
    if missing := [name for name in required if name not in values]:
        raise BadInput(f"in {origin}, a {title} entry has no {missing[0]}; add one")
    return kind(**values, origin=origin)


@cache
def installed(group: str) -> dict[str, Callable[[Any], Iterable[Concern] | None]]:
    """The functions that installed packages offer as checks. A repository's settings can never name one."""
    if not _may_be_offered(group):
        return {}
    from importlib.metadata import entry_points

    functions = {}
    for entry in entry_points(group=group):
        try:
            with _ASIDE, redirect_stdout(sys.stderr):
                functions[entry.name] = entry.load()
        except (Exception, SystemExit) as error:
            raise Fault(
                f"the check {entry.name} ({entry.value}) does not load: {error}; fix or uninstall it"
            ) from error
    return functions


def _may_be_offered(group: str) -> bool:
    """A quick look, since importlib.metadata takes longer to import than a whole scan takes."""
    for folder in (folder or "." for folder in sys.path):
        if os.path.isfile(folder):  # noqa: PTH113  # an archive
            return True
        with suppress(OSError):
            for name in (name for name in os.listdir(folder) if name.lower().endswith("-info")):  # noqa: PTH208
                with suppress(OSError), open(f"{folder}/{name}/entry_points.txt", "rb", buffering=0) as file:  # noqa: PTH123
                    if group.encode() in file.read():
                        return True
    return False


def concerns(function: Callable[[Any], Iterable[Concern] | None], subject: object) -> list[Concern]:
    """Call an installed check. What it prints stays out of our output, and to exit is to fail."""
    try:
        with _ASIDE, redirect_stdout(sys.stderr):
            found = list(function(subject) or ())
    except SystemExit as error:
        raise RuntimeError(f"it called exit({error.code!r})") from error
    if not all(isinstance(item, Concern) for item in found):
        raise TypeError("it must yield only Concern objects")
    return found


def summary(function: Callable[..., object]) -> str:
    return next(iter((function.__doc__ or "").strip().splitlines()), "")
