"""Commands and lock files of another package manager than the project's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, each_file
from epistemics.adapters.evaluators.fit.facts import (
    Citation,
    Command,
)
from epistemics.adapters.evaluators.fit.layout import folder_of, folders_above, name_of
from epistemics.adapters.evaluators.fit.project import MOST_READ, Project


@dataclass(frozen=True)
class Manager:
    name: str
    manifest: str
    locks: str
    commands: str  # a pattern for those that work on the project itself, rather than install some tool or library
    mark: str  # a pattern for the line of the manifest that chooses it


_RUNS = r"(?:run|run-script|test|start|build|dev|lint)\b"
_INSTALLS = r"(?:install|i|ci)(?: -(?!g\b|-global)\S+)*(?: >.*)?$"
_ADDS = r"(?:add|install|i) (?!.*(?:-g\b|--global))"
MANAGERS = (
    Manager(
        "npm",
        "package.json",
        "package-lock.json npm-shrinkwrap.json",
        rf"{_INSTALLS}|{_RUNS}",
        '"packageManager".*"npm@',
    ),
    Manager(
        "pnpm",
        "package.json",
        "pnpm-lock.yaml pnpm-workspace.yaml",
        rf"{_INSTALLS}|{_RUNS}|-r|--filter",
        '"packageManager".*"pnpm@',
    ),
    Manager(
        "yarn",
        "package.json",
        "yarn.lock",
        rf"$|{_INSTALLS}|{_RUNS}|--frozen|--immutable|workspace",
        '"packageManager".*"yarn@',
    ),
    Manager("bun", "package.json", "bun.lock bun.lockb", _INSTALLS, '"packageManager".*"bun@'),
    Manager(
        "uv",
        "pyproject.toml",
        "uv.lock",
        r"(?:sync|lock|add|run)\b(?!.*--(?:no-project|script|with))",
        r"^\[tool\.uv[.\]]",
    ),
    Manager(
        "poetry",
        "pyproject.toml",
        "poetry.lock",
        r"(?:install|lock|add|run|sync|shell|export)\b",
        r"^\[tool\.poetry[.\]]",
    ),
    Manager("pdm", "pyproject.toml", "pdm.lock", r"(?:install|lock|add|run|sync)\b", r"^\[tool\.pdm\.(?:dev|scripts)"),
    Manager("pipenv", "pyproject.toml", "Pipfile.lock Pipfile", r"(?:install|lock|run|sync|shell)\b", "$^"),
    Manager("pip", "pyproject.toml", "requirements.txt", r"install (?:.* )?(?:-r requirements|-e \.)", "$^"),
)
# Other documents speak to the project's users, about projects of their own.
_FOR_CONTRIBUTORS = re.compile(r"(?i)readme|contribut|develop|agents|claude|hacking|setup|onboard|releas|build|testing")


def _judge(source: Source, project: Project) -> Iterator[Result]:
    if source.role == "example" and not (source.kind == "prose" and _FOR_CONTRIBUTORS.search(source.path)):
        return
    for manager in MANAGERS:
        is_lock = not source.before and name_of(source.path) in manager.locks.split()
        command = next(
            (fact for fact in source.new(Command) if _runs(manager, fact, source) and not fact.guarded), None
        )
        if not (is_lock or command) or not (chosen := _chosen(project, source.path, manager.manifest)):
            continue
        usual, stated = next(iter(chosen.items()))
        if manager.name in chosen and (manager.name != "pip" or usual == "pip"):
            yield Fit("package manager", f"the project uses {manager.name}, as {chosen[manager.name][0].path} shows.")
        elif is_lock and _is_stray(source, project, manager, stated):
            yield _finding(source, "", manager.name, usual, stated)
        elif command and _is_foreign(source, project, manager, command, chosen):
            yield _finding(source, command.line, manager.name, usual, stated)


def _runs(manager: Manager, command: Command, source: Source | None = None) -> bool:
    rest = " ".join(command.words[1:])
    adds = (
        manager.manifest == "package.json" and source is not None and source.kind != "prose" and re.match(_ADDS, rest)
    )
    return command.words[0].removesuffix("3") == manager.name and bool(
        re.match(manager.commands, rest) or (adds and "-D" in command.words)
    )


def _chosen(project: Project, path: str, manifest: str) -> dict[str, list[Citation]]:
    """The managers of the nearest folder that has any; for a file at the top, of the packages below."""
    below = [folder_of(file) for file in project.named(re.escape(manifest))]
    for folders in (*([folder] for folder in folders_above(path)), below):
        chosen: dict[str, list[Citation]] = {}
        for folder, manager in (
            (folder, manager) for folder in folders for manager in MANAGERS if manager.manifest == manifest
        ):
            marked = project.cite(folder + manifest, manager.mark)
            stated = [marked] if re.search(manager.mark, marked.quote) else []
            locks = (folder + name for name in manager.locks.split())
            stated += [project.cite(lock) for lock in locks if lock in project.files and lock != path]
            chosen |= {manager.name: stated} if stated else {}
        if chosen:
            return chosen
    return {}


def _is_stray(source: Source, project: Project, manager: Manager, stated: list[Citation]) -> bool:
    """A folder below the root may be a project of its own, and a requirements file may be an export."""
    exported = manager.name == "pip" and re.search(r"\b(?:export|compile)\b|--hash", source.text)
    beside = folder_of(stated[0].path) == folder_of(source.path)
    workspace = "workspace" in f"{stated[-1].path} {project.text(folder_of(stated[0].path) + manager.manifest)}"
    return not exported and (beside or (workspace and manager.name != "pip" and source.role == "source"))


def _is_foreign(
    source: Source, project: Project, manager: Manager, command: Command, chosen: dict[str, list[Citation]]
) -> bool:
    commands = source.all(Command)
    if source.kind == "prose":
        offers_ours = any(fact.words[0] in chosen for fact in source.new(Command))
        if offers_ours or command.moved or not _FOR_CONTRIBUTORS.search(source.path):
            return False
    if manager.name == "pip":  # it installs any project, so it misfits only where it cannot work or skips the lock
        wanted = [word for word in command.words if word.endswith(".txt")]
        made = any({"export", "compile", "requirements", "freeze"} & set(fact.words) for fact in commands)
        if (
            made
            or any(project.named(re.escape(name_of(word))) for word in wanted)
            or source.kind == "prose"
            and not wanted
        ):
            return False
    if manager.name == "uv" and list(chosen) == ["pip"]:
        return False
    old = [fact for fact in source.old if isinstance(fact, Command)]
    others = islice(filter(languages.kind, project.mentioning(source.path, f"{manager.name} ")), MOST_READ)
    used = (
        fact
        for file in others
        if languages.kind(file) not in ("Python", "JavaScript", "Go")
        for fact in project.facts(file, Command)
    )
    return not any(_runs(manager, fact) for fact in chain(old, used))


def _finding(source: Source, line: str, foreign: str, usual: str, stated: list[Citation]) -> Finding:
    return Finding(
        identity=f"{source.path}:{foreign}",
        aspect="package manager",
        dimension="environment",
        description=f"{source.path} {'runs' if line else 'belongs to'} {foreign}, but the project is managed with {usual}.",
        severity="significant",
        impact="The install fails, or gets other versions than the project has settled on.",
        in_result=[source.cite(line)],
        in_context=stated,
        directions=[(f"Use {usual} instead of {foreign}", "Everybody installs the same versions.")],
    )


CHECK = Check(
    name="package-manager", summary="commands or lock files of another package manager", run=each_file(_judge)
)
