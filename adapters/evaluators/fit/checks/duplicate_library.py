"""A second library for a job that the project already has one for."""

import re
from collections.abc import Iterator
from itertools import islice

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, each_file
from epistemics.adapters.evaluators.fit.facts import (
    Citation,
    Import,
    within,
)
from epistemics.adapters.evaluators.fit.layout import folder_of, role
from epistemics.adapters.evaluators.fit.project import MOST_READ, Project
from epistemics.adapters.evaluators.fit.tables import table

ENOUGH = 2  # files that use the other library
# Built in, so that a project may well use them beside a library for the same job.
UNDERNEATH = ("logging", "dataclasses", "argparse", "urllib.request", "log/slog", "zoneinfo")


def _judge(source: Source, project: Project) -> Iterator[Result]:
    if not (language := languages.language(source.kind)) or source.role == "example":
        return
    for job, listed in table("libraries.toml")[
        "JavaScript" if source.kind == "component" else str(source.kind)
    ].items():
        libraries = [library.split(",") for library in listed.split()]
        for library in libraries:
            fact = _importing([fact for fact in source.new(Import) if not fact.guarded], library)
            rivals = [other for other in libraries if other != library]
            # A file that imports both is a bridge between them.
            if not fact or any(_importing(source.all(Import), other) for other in rivals):
                continue
            if _importing([old for old in source.old if isinstance(old, Import)], library) or any(
                _users(source, project, library)
            ):
                yield Fit("libraries", f"{library[0]} is what the project already uses for {job}.")
            elif usual := _usual(source, project, rivals):
                declared = language.dependencies(project, source.path)
                name, examples = usual
                # The standard library adds nothing to the project, and sits under most of its rivals.
                if declared is None or declared.package(fact.module) or job in ("HTTP requests", "the command line"):
                    requirement = declared.requirement(name) if declared else None
                    yield _finding(
                        source, fact, job, library[0], name, examples, requirement.stated if requirement else None
                    )


def _importing(facts: list[Import], library: list[str]) -> Import | None:
    return next((fact for fact in facts for name in library if within(fact.module, name)), None)


def _users(
    source: Source, project: Project, library: list[str], found_by: list[str] | None = None
) -> Iterator[Citation]:
    """Tests and tools may use what the code uses, but set no example for it."""
    words = dict.fromkeys(name if "/" in name else name.partition(".")[0] for name in found_by or library)
    for file in islice(_mentions(source, project, library, list(words)), MOST_READ):
        if fact := _importing(project.facts(file, Import), library):
            yield Citation(file, fact.line)


def _mentions(source: Source, project: Project, library: list[str], words: list[str]) -> Iterator[str]:
    names = "|".join(re.escape(name if "/" in name else name.partition(".")[0]) for name in library)
    likely = re.compile(rf"""(?:(?:import|from|,) +|['"])(?:{names})\b""")
    for file in project.mentioning(source.path, *words):
        if role(file) in ("source", source.role) and languages.language(languages.kind(file)) is languages.language(
            source.kind
        ):
            yield from [file] if likely.search(project.text(file) or "") else []


def _usual(source: Source, project: Project, rivals: list[list[str]]) -> tuple[str, list[Citation]] | None:
    """The one library that does the job now. Where there are several, another is no news."""
    every = [name for rival in rivals for name in rival]
    used = {rival[0]: found for rival in rivals if (found := list(_users(source, project, rival, every)))}
    used = {name: found for name, found in used.items() if name not in UNDERNEATH or len(used) == 1}
    enough = [(name, found) for name, found in used.items() if len(found) >= (4 if name in UNDERNEATH else ENOUGH)]
    return enough[0] if len(used) == 1 and enough else None


def _finding(
    source: Source, fact: Import, job: str, new: str, usual: str, examples: list[Citation], stated: Citation | None
) -> Finding:
    return Finding(
        identity=f"{folder_of(source.path)}:{new}",
        aspect="libraries",
        dimension="dependency",
        description=f"{source.path} uses {new} for {job}, where {len(examples)} other files use {usual}.",
        severity="minor",
        in_result=[source.cite(fact.line)],
        in_context=[*examples[:4], *filter(None, [stated])],
        directions=[(f"Use {usual} instead of {new}", f"The project keeps one library for {job}.")],
    )


CHECK = Check(
    name="duplicate-library", summary="a second library for a job that already has one", run=each_file(_judge)
)
