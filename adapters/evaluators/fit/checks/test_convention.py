"""Tests that are placed, named or written otherwise than the project's."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Result, each_file
from epistemics.adapters.evaluators.fit.checks.habits import by_name, unusual
from epistemics.adapters.evaluators.fit.context.majority import peers
from epistemics.adapters.evaluators.fit.documents import dig, strings
from epistemics.adapters.evaluators.fit.facts import (
    Habit,
)
from epistemics.adapters.evaluators.fit.languages.javascript.manifests import manifests, packages
from epistemics.adapters.evaluators.fit.layout import (
    TEST_FOLDER,
    TEST_NAME,
    folder_of,
    matches,
    name_of,
)
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.evaluators.fit.tables import table

_DEFINES_TESTS = re.compile(r"(?m)^\s*(?:(?:async )?def test_|(?:it|test|describe)\(['\"`])")


def _paths(source: Source, project: Project) -> Iterator[Result]:
    if source.role != "test" or source.kind not in ("Python", "JavaScript") or not _DEFINES_TESTS.search(source.text):
        return
    tests = [file for file in peers(project, source.path) if TEST_NAME.search(file)]
    # End-to-end tests have a runner, and so a name and a place, of their own.
    tests = [file for file in tests if _is_end_to_end(file) == _is_end_to_end(source.path)]
    yield from by_name(source, project, "the place of tests", _place, tests)
    if TEST_NAME.search(source.path) or not any(
        _DEFINES_TESTS.search(project.text(file) or "") for file in peers(project, source.path) if file not in tests
    ):
        yield from (
            by_name(source, project, "the names of tests", _name, tests)
            if name_of(source.path) != "conftest.py"
            else ()
        )


def _is_end_to_end(path: str) -> bool:
    return bool(re.search(r"e2e|cypress|playwright", path))


def _place(path: str) -> list[str]:
    return [f"a place in {found[1]}/" if (found := TEST_FOLDER.search(path)) else "a place beside the code"]


def _name(path: str) -> list[str]:
    found = re.search(r"^test_|[._-](?:tests?|spec)(?=\.\w+$)", name_of(path))
    return ["no mark" if not found else f"{found[0]}*" if found.start() == 0 else f"*{found[0]}"]


def _runner(source: Source, project: Project) -> Iterator[Result]:
    """Tests that rely on globals import no framework, so the manifest has to say which it is."""
    frameworks = table("habits.toml")["test-frameworks"]
    for habit in (habit for habit in source.new(Habit) if habit.topic == "test framework"):
        files = manifests(project, source.path)
        scripts = " ".join(strings([dig(project.data(file), "scripts", default={}) for file in files]))
        declared = {frameworks[name]: file for file in files for name in packages(project, file) if name in frameworks}
        declared |= {"node:test": files[0]} if re.search(r"\b(?:node|tsx)\b.* --test\b", scripts) else {}
        if (
            declared
            and habit.choice not in declared
            and not any(project.precedents(source.path, "", Habit, habit.__eq__))
        ):
            usual, file = next(iter(declared.items()))
            yield Finding(
                identity=f"{folder_of(source.path)}:{habit.topic}:{habit.choice}",
                aspect="JavaScript conventions",
                dimension="convention",
                description=f"{source.path} is written for {habit.choice}, but {file} runs tests with {usual}.",
                severity="significant",
                impact=f"{usual} cannot run it.",
                in_result=[source.cite(habit.line)],
                in_context=[
                    project.cite(file, '"test"', f"(?i){usual}"),
                    *map(project.cite, peers(project, source.path)[:3]),
                ],
                directions=[(f"Rewrite it for {usual}", "It runs with the other tests.")],
            )


def _collected(source: Source, project: Project) -> Iterator[Result]:
    """pytest looks only in its `testpaths`."""
    file = project.nearest(source.path, "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
    if (
        file
        and not source.before
        and source.kind == "Python"
        and source.role == "test"
        and TEST_NAME.search(source.path)
    ):
        stated = project.cite(file, r"^testpaths\s*=")
        folders = (
            re.findall(r"[\w./*-]+", stated.quote.partition("=")[2]) if stated.quote.startswith("testpaths") else []
        )
        outside = [
            path
            for path in (source.path, *peers(project, source.path))
            if not any(place == "." or matches(path, f"/{folder_of(file)}{place}") for place in folders)
        ]
        if folders and not stated.quote.endswith(",") and outside == [source.path]:
            yield Finding(
                identity=f"{folder_of(source.path)}:the place of tests:{_place(source.path)[0]}",
                aspect="Python conventions",
                dimension="convention",
                description=f"{source.path} is outside the folders in which {file} has pytest look for tests.",
                severity="significant",
                impact="The test is never run.",
                in_result=[source.cite()],
                in_context=[stated, *map(project.cite, peers(project, source.path)[:3])],
                directions=[(f"Move it to {folders[0]}", "It runs with the other tests.")],
            )


CHECK = Check(
    name="test-convention",
    summary="tests placed, named or written otherwise than the others",
    run=each_file(_runner, _collected, _paths, unusual("test-convention")),
)
