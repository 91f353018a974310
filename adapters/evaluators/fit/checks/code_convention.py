"""Code that is written otherwise than the project's settings say, or than the files around it are."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Result, each_file
from epistemics.adapters.evaluators.fit.checks.habits import by_name, is_held_to_style, unusual
from epistemics.adapters.evaluators.fit.context.formatters import prescribed
from epistemics.adapters.evaluators.fit.context.majority import peers
from epistemics.adapters.evaluators.fit.facts import Habit, Text
from epistemics.adapters.evaluators.fit.layout import TEST_NAME, folder_of, name_of
from epistemics.adapters.evaluators.fit.project import Project

CASES = {
    "kebab-case": r"[a-z0-9]+(?:-[a-z0-9]+)+",
    "snake_case": r"[a-z0-9]+(?:_[a-z0-9]+)+",
    "camelCase": r"[a-z0-9]+(?:[A-Z][a-z0-9]*)+",
    "PascalCase": r"[A-Z]+[a-z][A-Za-z0-9]*",
}
DIALECTS = {"ts": "TypeScript", "cts": "TypeScript", "mts": "TypeScript", "css": "CSS", "scss": "Sass", "less": "Less"}


def _settings(source: Source, project: Project) -> Iterator[Result]:
    if not (languages.family(source.kind) or source.kind in ("shell", "style sheet")) or not is_held_to_style(source):
        return
    for topic, (choice, stated) in prescribed(project, source.path).items():
        if habit := next(_against(source, project, topic, choice), None):
            yield Finding(
                identity=f"{stated.path}:{topic}",
                aspect=f"{source.kind} conventions",
                dimension="convention",
                description=f"For {topic}, {source.path} has {habit.choice}, where {stated.path} asks for {choice}.",
                severity="minor",
                in_result=[source.cite(habit.line)],
                in_context=[stated],
                directions=[(f"Format it as {stated.path} asks", "It reads like the files around it.")],
            )


def _against(source: Source, project: Project, topic: str, choice: str) -> Iterator[Habit]:
    if topic == "line length":
        long = _too_long(source, project, int(choice))
        yield from (Habit(topic, f"{len(line)} characters", line=line) for line in long)
    elif topic == "line endings":
        if not source.before and choice == "lf" and project.line_ending(source.path) == "crlf":
            yield Habit(topic, "crlf", line="")
    else:
        habits = [habit for habit in source.all(Habit) if habit.topic == topic]
        if not any(habit.choice == choice or (choice == "spaces" and choice in habit.choice) for habit in habits):
            yield from (habit for habit in habits if habit not in source.old)


def _too_long(source: Source, project: Project, limit: int) -> list[str]:
    """Lines of code that a formatter could break, in a project that keeps to its limit."""

    def breakable(line: str) -> bool:
        return (
            len(line) > limit
            and not re.search(r"""://|#|//|["'`][^"'`]{50}""", line)
            and bool(re.search(r"[(\[{].*[, ]", line))
        )

    long = list(filter(breakable, source.added_lines))
    long = [line for line in long if not any(line.strip() in text.value for text in source.all(Text))]
    others = (line for file in peers(project, source.path) for line in (project.text(file) or "").splitlines())
    return long if long and not any(map(breakable, others)) else []


def _names(source: Source, project: Project) -> Iterator[Result]:
    if source.role != "source" or not (languages.language(source.kind) or source.kind == "style sheet"):
        return
    suffix, similar = source.path.rpartition(".")[2], peers(project, source.path)
    alike = [file for file in similar if file.endswith(f".{suffix}")]
    # Components, hooks and classes are often named by different rules, and kept in different folders.
    beside = [file for file in alike if folder_of(file) == folder_of(source.path)]
    yield from by_name(source, project, "file names", _case, beside if suffix != "py" and len(beside) > 2 else alike)


def _language(source: Source, project: Project) -> Iterator[Result]:
    """Plain JavaScript or CSS, where the files around it are compiled to that."""
    is_plain = source.path.endswith((".js", ".jsx", ".css")) and not source.text.startswith("#!")
    if is_plain and "/" in source.path and (source.role == "source" or TEST_NAME.search(source.path)):
        branch = [file for file in peers(project, source.path) if file.split("/")[0] == source.path.split("/")[0]]
        yield from by_name(source, project, "language", _dialect, branch)


def _migrations(source: Source, project: Project) -> Iterator[Result]:
    if re.search(r"(?:^|/)(?:migrations?|migrate)/[^/_]", source.path) and source.kind not in ("prose", None):
        beside = [file for file in peers(project, source.path) if folder_of(file) == folder_of(source.path)]
        yield from by_name(source, project, "the names of migrations", _numbering, beside)


def _numbering(path: str) -> list[str]:
    digits = re.match(r"V?(\d*)", name_of(path))
    count = len(digits[1]) if digits else 0
    way = "no number" if not count else "a date" if count > 7 else "a serial number"
    return [] if path.endswith("__.py") else [way]


def _case(path: str) -> list[str]:
    stem = name_of(path).partition(".")[0].strip("_")
    return [] if len(stem) > 60 or stem == "App" else [case for case, form in CASES.items() if re.fullmatch(form, stem)]


def _dialect(path: str) -> list[str]:
    return [DIALECTS.get(path.rpartition(".")[2].removesuffix("x"), "JavaScript")]


CHECK = Check(
    name="code-convention",
    summary="code written otherwise than the settings say, or than similar files are",
    run=each_file(_settings, _names, _language, _migrations, unusual("code-convention")),
)
