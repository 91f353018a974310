"""The change, as the facts that it adds. What a file already did at the base is an old problem, and is left alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from epistemics.adapters.evaluators.fit import python
from epistemics.adapters.evaluators.fit.facts import Fact, Language, Unreadable
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.workspace.change import ChangedFile, changed_files

LANGUAGES: tuple[Language, ...] = (python,)

F = TypeVar("F", bound=Fact)


@dataclass(frozen=True)
class Source:
    path: str
    language: Language
    added: Sequence[Fact]

    def new(self, kind: type[F]) -> list[F]:
        return [fact for fact in self.added if isinstance(fact, kind)]


@dataclass
class Change:
    sources: list[Source] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path
    foreign: list[str] = field(default_factory=list)  # files that no language reads


def read_change(project: Project, base: str, paths: Sequence[str]) -> Change:
    change = Change()
    files = list(changed_files(project.repository, base, paths))
    # A new file may be an old one that has moved.
    moved = {fact for file in files if file.after == "" for fact in _old_facts(file)}
    for file in (file for file in files if file.after != ""):
        language = _language(file.path)
        if language is None:
            if not any(other.is_manifest(file.path) for other in LANGUAGES):
                change.foreign.append(file.path)
            continue
        try:
            if file.after is None:
                raise Unreadable("it is a link, is not text, or is too large")
            old = _old_facts(file) if file.before else moved
            added = [fact for fact in dict.fromkeys(language.facts(file.after)) if fact not in old]
            change.sources.append(Source(file.path, language, added))
        except Unreadable as error:
            change.unreadable[file.path] = f"{error}."
    return change


def _language(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.lower().endswith(language.SUFFIXES)), None)


def _old_facts(file: ChangedFile) -> set[Fact]:
    with suppress(Unreadable):
        if file.before and (language := _language(file.path)):
            return set(language.facts(file.before))
    return set()
