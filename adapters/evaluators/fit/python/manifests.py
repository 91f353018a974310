"""What a Python project declares, in whichever of the usual files it does so."""

import ast
import configparser
import posixpath
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from epistemics.adapters.evaluators.fit.facts import Runtime, Unreadable, Version
from epistemics.adapters.evaluators.fit.project import Project, folders_above


@dataclass
class Manifest:
    """`requirements` is None where the file says nothing of dependencies, or computes them."""

    path: str
    requirements: list[str] | None = None
    python: str = ""
    own_names: list[str] = field(default_factory=list)


def is_manifest(path: str) -> bool:
    return _reader(PurePosixPath(path)) is not None


def nearest(project: Project, path: str) -> Iterator[list[Manifest]]:
    """The manifests that bear on a file, a folder at a time, the nearest first. A script's own block leads."""
    block = re.search(r"^# /// script$\n((?:^#(?: .*)?$\n)+?)^# ///$", project.text(path) or "", re.MULTILINE)
    if block:
        yield [_parsed(path, _script, re.sub(r"(?m)^# ?", "", block[1]))]
    for folder in folders_above(path):
        yield project.once(_in_folder, folder)


def runtime(project: Project, path: str) -> Runtime | None:
    for manifest in (manifest for manifests in nearest(project, path) for manifest in manifests):
        if oldest := _oldest(manifest.python):
            return Runtime(oldest, project.cite(manifest.path, rf"(?i)(python.*|^){re.escape(manifest.python)}"))
    return None


def _oldest(specifier: str) -> Version | None:
    """Poetry's ^ and ~, and a bare version, set the same floor as >= does."""
    floors = []
    for choice in specifier.split("||"):
        try:
            allowed = SpecifierSet(re.sub(r"(^|,)[~^]?(?=\d)", r"\1>=", choice.replace(" ", "")))
        except InvalidSpecifier:
            continue
        minors = [minor for minor in range(40) if any(f"3.{minor}.{patch}" in allowed for patch in range(30))]
        floors += [(3, minors[0])] if minors and minors[0] else []
    return min(floors, default=None)


def _in_folder(project: Project, folder: PurePosixPath) -> list[Manifest]:
    paths = [folder / name for name in project.names_in(folder)]
    paths += [folder / "requirements" / name for name in project.names_in(folder / "requirements")]
    manifests = []
    for pattern, read in _READERS.items():
        for path in paths:
            if _matches(path, pattern) and (text := project.text(path)) is not None:
                manifests.append(_parsed(str(path), read, text))
    for manifest in manifests:  # Files that are included join the list, and so are read in their turn.
        for included in (line[3:] for line in manifest.requirements or () if line.startswith("-r ")):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(manifest.path), included))
            if all(other.path != name for other in manifests) and (text := project.text(name)) is not None:
                manifests.append(_parsed(name, _requirements, text))
    return manifests


def _parsed(path: str, read: Callable[[str, str], Manifest], text: str) -> Manifest:
    try:
        return read(path, text)
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, configparser.Error) as error:
        raise Unreadable(f"{path}: it could not be read ({str(error).splitlines()[0]})") from None


def _pyproject(path: str, text: str) -> Manifest:
    data = tomllib.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry, setuptools = tool.get("poetry", {}), tool.get("setuptools", {})
    tables = [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    lists = [project.get("dependencies"), project.get("optional-dependencies"), data.get("dependency-groups")]
    lists += [data.get("build-system", {}).get("requires"), *(list(table) for table in tables)]
    lists += [tool.get(name, {}).get("dev-dependencies") for name in ("uv", "pdm", "rye")]
    lists += [env.get("dependencies") for env in tool.get("hatch", {}).get("envs", {}).values()]
    declares = bool(poetry) or (bool(project) and "dependencies" not in project.get("dynamic", ()))
    python = project.get("requires-python") or tables[0].get("python", "")
    names = [project.get("name") or poetry.get("name", ""), *setuptools.get("package-dir", ())]
    return Manifest(path, list(_strings(lists)) if declares else None, str(python), names)


def _script(path: str, text: str) -> Manifest:
    data = tomllib.loads(text)
    return Manifest(path, list(_strings(data.get("dependencies"))), str(data.get("requires-python", "")))


def _setup_cfg(path: str, text: str) -> Manifest:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text)
    required = config.get("options", "install_requires", fallback=None)
    extras = config["options.extras_require"].values() if config.has_section("options.extras_require") else ()
    lines = None if required is None or "file:" in required else "\n".join([required, *extras]).splitlines()
    name = config.get("metadata", "name", fallback="")
    return Manifest(path, lines, config.get("options", "python_requires", fallback=""), [name])


def _setup_py(path: str, text: str) -> Manifest:
    """Only what is spelt out counts, since the file is never run."""
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    given: dict[str | None, Any] = {}
    for keyword in (node for node in nodes if isinstance(node, ast.keyword)):
        try:
            given[keyword.arg] = ast.literal_eval(named.get(ast.unparse(keyword.value), keyword.value))
        except ValueError:
            continue
    lists = [given.get(name) for name in ("install_requires", "extras_require", "tests_require", "setup_requires")]
    requirements = list(_strings(lists)) if "install_requires" in given else None
    return Manifest(path, requirements, str(given.get("python_requires", "")), [str(given.get("name", ""))])


def _pipfile(path: str, text: str) -> Manifest:
    data = tomllib.loads(text)
    packages = [*data.get("packages", ()), *data.get("dev-packages", ())]
    return Manifest(path, packages, str(data.get("requires", {}).get("python_version", "")))


def _requirements(path: str, text: str) -> Manifest:
    lines = (
        re.sub(r"^(?:-r|--requirement=?)\s*", "-r ", line.partition(" #")[0].strip()) for line in text.splitlines()
    )
    return Manifest(path, [line.rpartition("#egg=")[2] for line in lines if line and not line.startswith("#")])


def _pinned(pattern: str) -> Callable[[str, str], Manifest]:
    def read(path: str, text: str) -> Manifest:
        versions = re.findall(pattern, text, re.MULTILINE | re.IGNORECASE)
        return Manifest(path, python=min(versions, key=lambda version: int(version[2:]), default=""))

    return read


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _matches(path: PurePosixPath, pattern: str) -> bool:
    return fnmatch("/".join(path.parts[-1 - pattern.count("/") :]).lower(), pattern)


def _reader(path: PurePosixPath) -> Callable[[str, str], Manifest] | None:
    return next((read for pattern, read in _READERS.items() if _matches(path, pattern)), None)


# In order of authority.
_READERS: dict[str, Callable[[str, str], Manifest]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "pipfile": _pipfile,
    "requirements.txt": _requirements,
    "requirements[-_.]*.txt": _requirements,
    "*[-_]requirements.txt": _requirements,
    "requirements*.in": _requirements,
    "requirements/*.txt": _requirements,
    ".python-version": _pinned(r"^\s*(3\.\d+)"),
    "dockerfile": _pinned(r"^\s*FROM\s+(?:--\S+\s+)*(?:\S+/)?python:(3\.\d+)"),
}
