"""Code and commands that do not work on a system that the project runs on."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Result, each_file
from epistemics.adapters.evaluators.fit.context.machines import Machine, everywhere, machine, running
from epistemics.adapters.evaluators.fit.facts import (
    Bashism,
    Command,
    Import,
    Text,
    Use,
    within,
)
from epistemics.adapters.evaluators.fit.layout import folder_of, name_of
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.evaluators.fit.tables import table

# A file that names or tests for a system knows what it is doing.
_NAMED = re.compile(r"(?i)(?:^|[/_.-])(?:unix|posix|linux|darwin|mac(?:os)?|osx|bsd|win(?:dows|32)?)\w{0,8}[/_.-]")
_AWARE = re.compile(
    r"sys\.platform|os\.name|platform\.system|process\.platform|os\.platform|runtime\.GOOS|skipif|importorskip|go:build|hasattr\((?:os|signal)"
)
_UNIX_SHELL = re.compile(r"(?:rm -\w+|cp|mv|mkdir -p|export|chmod|touch|cat|sed|grep|env \w+=\S*|\./\S+\.sh)(?: |$)")
_HOME = re.compile(r"(?:/Users/|/home/(?!app|node|runner|user|www|nonroot)|[A-Z]:\\+Users\\+)[\w.-]+[/\\]")


def _code(source: Source, project: Project) -> Iterator[Result]:
    if (
        not languages.language(source.kind)
        or source.role == "example"
        or _NAMED.search(source.path)
        or _AWARE.search(source.text)
    ):
        return
    named = [(fact.module, fact.line) for fact in source.new(Import) if not fact.guarded]
    named += [(fact.name, fact.line) for fact in source.new(Use) if not fact.guarded]
    lacking = {"unix-only": "Windows", "linux-only": "macOS", "windows-only": "(?!Windows)"}
    for group, systems in lacking.items():
        parts = tuple(table("platforms.toml")[group].get(source.kind, "").split())
        for part, line in (
            (part, line) for name, line in named if name.startswith(parts) for part in parts if within(name, part)
        ):
            machines = project.once(everywhere)
            if group != "windows-only" or not all(item.system == "Windows" for item in machines):
                yield from _failing(
                    source, part.lstrip("."), line, [item for item in machines if re.match(systems, item.system)]
                )
    for text in source.new(Text) if source.role == "source" else ():
        if text.kind == "string" and re.match(r"/(?:tmp|var/tmp|proc)(?:/|$)|/dev/null$|/bin/\w*sh$", text.value):
            yield from _failing(
                source, text.value, text.line, [it for it in project.once(everywhere) if it.system == "Windows"]
            )
        elif (
            text.kind == "string"
            and re.match(r"[A-Z]:\\+\w", text.value)
            and all(it.system != "Windows" for it in project.once(everywhere))
        ):
            yield from _failing(source, text.value, text.line, project.once(everywhere))


def _paths(source: Source, project: Project) -> Iterator[Result]:
    """What works on the author's own machine alone."""
    for text in source.new(Text) if source.role in ("source", "tooling") and source.kind != "prose" else ():
        if text.kind == "string" and (home := _HOME.match(text.value)):
            machines = [item for item in project.once(everywhere) if home[0].rstrip("/") not in item.setup]
            yield from _failing(source, f"the folder {home[0]}", text.line, machines)
    for fact in source.new(Import) if source.kind in ("JavaScript", "component") else ():
        target = re.sub(r"\.[cm]?[jt]sx?$", "", posixpath.normpath(folder_of(source.path) + fact.module))
        exists = project.under(f"{target}.") or project.under(f"{target}/") or target in project.files
        if fact.module.startswith(".") and not exists and (actual := project.once(_by_lower_case).get(target.lower())):
            linux = [item for item in project.once(everywhere) if item.system not in ("Windows", "macOS")]
            for finding in _failing(source, f"{fact.module} for {actual}, in other capitals", fact.line, linux):
                yield replace(finding, in_context=[*finding.in_context, project.cite(actual)])


def _by_lower_case(project: Project) -> dict[str, str]:
    return {re.sub(r"(?:/index)?\.[cm]?[jt]sx?$", "", file).lower(): file for file in project.files}


def _commands(source: Source, project: Project) -> Iterator[Result]:
    if source.kind == "prose":
        return
    for command in (fact for fact in source.new(Command) if not fact.guarded):
        words = " ".join(command.words)
        for pattern, systems in table("platforms.toml")["commands"].items():
            if found := re.match(pattern, words):
                machines = _machines(
                    source, project, command, portable_only="macOS" not in systems and "Windows" not in systems
                )
                # An image can install bash or GNU's tools, but not another system's package manager.
                installs = rf"apk .*\b(?:{re.escape(name_of(command.words[0]))}|shadow|coreutils)\b"
                lacking = [
                    it
                    for it in machines
                    if it.system not in systems and not re.search(installs, it.setup.replace("\\\n", " "))
                ]
                yield from _failing(source, found[0].strip(), command.line, lacking)
        if source.kind == "Dockerfile" and re.match(r"RUN (?!\[)", command.line):
            bare = [it for it in _machines(source, project, command) if it.system == "a bare image"]
            yield from _failing(source, "a shell", command.line, bare)
        if _UNIX_SHELL.match(words) and source.kind == "package.json" and not _has_unix_scripts(source):
            windows = [item for item in project.once(everywhere) if item.system == "Windows"]
            yield from _failing(source, "a Unix shell command", command.line, windows)
        if source.kind == "YAML" and re.match(r"rm -rf|env \w+=|source |chmod ", words):
            windows = [item for item in _machines(source, project, command) if item.system == "Windows"]
            yield from _failing(source, "a Unix shell command", command.line, windows)


def _has_unix_scripts(source: Source) -> bool:
    return any(isinstance(fact, Command) and _UNIX_SHELL.match(" ".join(fact.words)) for fact in source.old)


def _machines(source: Source, project: Project, command: Command, portable_only: bool = False) -> list[Machine]:
    """A script that nothing here runs is taken to run where CI does, unless it sets up one system by its nature."""
    if source.kind not in ("shell", "Makefile"):
        return [item for label in command.on for item in machine(project, source.path, label)]
    if (
        (known := project.once(running, source.path))
        or portable_only
        or _NAMED.search(source.path)
        or command.words[0] == "brew"
    ):
        return known
    return [item for item in project.once(everywhere) if item.system in ("macOS", "Debian")]


def _script(source: Source, project: Project) -> Iterator[Result]:
    if source.kind != "shell":
        return
    if bashisms := source.new(Bashism):
        under_sh = re.match(r"#!.*[/ ]sh\b", source.text)
        for item in project.once(running, source.path) or (project.once(everywhere) if under_sh else []):
            call = re.search(rf"\b(bash|sh)\W+\S*{re.escape(name_of(source.path))}", item.setup)
            # BusyBox's sh has a few of bash's ways, which dash has not.
            taken = {
                "Alpine": ("[[ ]]", "source", "the function keyword", "<( )", "a substring or a substitution in ${ }"),
                "Debian": (),
            }
            if item.system in taken and (call[1] == "sh" if call else under_sh):
                for fact in [fact for fact in bashisms if fact.name not in taken[item.system]][:1]:
                    yield from _failing(source, f"{fact.name} under plain sh", fact.line, [item])
    if not source.before and project.line_ending(source.path) == "crlf":
        yield from _failing(source, "Windows line endings", "", project.once(running, source.path))


def _failing(source: Source, what: str, line: str, machines: list[Machine]) -> Iterator[Finding]:
    for item in machines[:1]:
        yield Finding(
            identity=f"{source.path}:{what}",
            aspect="platform",
            dimension="environment",
            description=f"{source.path} relies on {what}, which does not work on {item.system}; {item.stated.path} has the project run there.",
            severity="significant",
            impact=f"On {item.system} this fails.",
            in_result=[source.cite(line)],
            in_context=list(dict.fromkeys(other.stated for other in machines)),
            directions=[
                (f"Rewrite it to work on {item.system}", "It runs wherever the project does."),
                (f"Change {item.stated.path}", "The code stays, and the system that it runs on changes."),
            ],
        )


CHECK = Check(
    name="platform",
    summary="code or commands that fail on a system that the project runs on",
    run=each_file(_code, _paths, _commands, _script),
)
