"""Files whose facts are the commands that they run: Dockerfiles, Makefiles, package scripts and CI settings."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from epistemics.adapters.evaluators.fit.documents import dig, leaves, parse, strings
from epistemics.adapters.evaluators.fit.facts import QUOTED, Fact, Text
from epistemics.adapters.evaluators.fit.languages.shell import commands


@dataclass
class Stage:
    image: str  # for a stage that builds on another, that one's image
    line: str
    instructions: list[tuple[str, str]] = field(default_factory=list)  # those that it inherits too


@dataclass(frozen=True)
class Rule:
    targets: list[str]
    inputs: list[str]
    recipe: str
    line: str


def stages(text: str) -> list[Stage]:
    found: list[Stage] = []
    named: dict[str, Stage] = {}
    defaults: dict[str, str] = {}
    for line in re.findall(r"(?m)^[ \t]*[A-Za-z]+[ \t](?:.*\\[ \t]*\n)*.*", re.sub(r"(?m)^\s*#.*\n", "", text)):
        verb, _, rest = line.strip().replace("\t", " ").partition(" ")
        verb, rest = verb.upper(), re.sub(r"^(?:\s*--\S+)*\s*", "", rest)
        if verb == "ARG" and "=" in rest:
            defaults[rest.partition("=")[0]] = rest.partition("=")[2].strip("'\" ")
        if verb == "FROM" and (words := re.sub(r"\$\{?(\w+)\}?", lambda it: defaults.get(it[1], it[0]), rest).split()):
            parent = named.get(words[0], Stage(words[0], line.strip()))
            found.append(named.setdefault(words[-1], Stage(parent.image, parent.line, list(parent.instructions))))
        elif found:
            found[-1].instructions.append((verb, rest))
    return found


def rules(text: str) -> list[Rule]:
    """Make's explicit rules, with its simple variables filled in."""
    values = dict(re.findall(r"(?m)^(\w+)\s*[:?]?=\s*(.*)", text))

    def filled(part: str) -> str:
        return re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], found[0]), part)

    found = re.findall(r"(?m)^(([^\s#:=][^#:=\n]*)::?(?!=)(.*))((?:\n(?:[ \t].*)?)*)", text)
    return [
        Rule(filled(targets).split(), filled(inputs.partition("#")[0]).split(), recipe, line.strip())
        for line, targets, inputs, recipe in found
    ]


def dockerfile(path: str, text: str) -> Iterator[Fact]:
    for stage in stages(text):
        for verb, rest in stage.instructions:
            if verb in ("RUN", "CMD", "ENTRYPOINT", "HEALTHCHECK"):
                script = rest.removeprefix("CMD ")
                with suppress(ValueError, TypeError):
                    script = shlex.join(json.loads(script))
                yield from _at(commands(script, (stage.image,)), text)


def makefile(path: str, text: str) -> Iterator[Fact]:
    for rule in rules(text):
        yield from commands(re.sub(r"(?m)^\s+[@+-]*", "", rule.recipe), guarded="ifeq" in text and "uname" in text)


def package_scripts(path: str, text: str) -> Iterator[Fact]:
    for script in strings(dig(parse(path, text), "scripts", default={})):
        yield from _at(commands(script), text)


def yaml(path: str, text: str) -> Iterator[Fact]:
    if re.search(r"(?m)^\s*\{\{|\{%", text):  # a template for YAML, as Helm's are
        return
    data = parse(path, text)
    for job in dig(data, "jobs", default={}).values():
        elsewhere = bool(
            dig(job, "defaults", "run", "working-directory", default="") or dig(data, "defaults", default={})
        )
        for step in dig(job, "steps", default=[]):
            script, shell = dig(step, "run", default=""), dig(step, "shell", default="")
            own_shell = shell or dig(job, "defaults", "run", "shell", default="")
            on = tuple(label for label in runners(job) if not (own_shell and "windows" in label))
            moved = elsewhere or bool(dig(step, "working-directory", default=""))
            if shell in ("", "bash", "sh"):
                yield from commands(script, on, guarded=bool(dig(step, "if", default="")), moved=moved)
    for keys, value in leaves(data):
        if keys[-1:] in (("script",), ("before_script",), ("commands",)) and "with" not in keys:
            image = dig(data, keys[0], "image", default="") or dig(data, "image", default="")
            yield from commands(value, (image,) if image else ())
        elif keys[:1] == ("services",) and "environment" in keys:
            yield from _at(iter([Text("string", value, line=value)]), text)


def runners(job: object) -> list[str]:
    """The image or the runners of a GitHub job."""
    if image := dig(job, "container", default="") or dig(job, "container", "image", default=""):
        return [image]
    return expanded(job, " ".join(strings(dig(job, "runs-on", default=object()))))


def expanded(job: object, value: str) -> list[str]:
    """The values that an expression takes over the job's matrix."""
    if not (found := re.search(r"matrix\.([\w.-]+)", value)):
        return [value] if value else []
    matrix, name = dig(job, "strategy", "matrix", default={}), found[1].rpartition(".")[2]
    return [item for keys, item in leaves(matrix) if keys[-1] == name and keys[0] != "exclude"]


def _at(facts: Iterator[Fact], text: str) -> Iterator[Fact]:
    """With the file's own line, where that is spelt otherwise than the command in it."""
    lines = [line.strip()[:QUOTED] for line in text.splitlines()]
    for fact in facts:
        spellings = (fact.line, json.dumps(fact.line)[1:-1], *fact.line.split()[:1])
        yield replace(fact, line=next((line for part in spellings for line in lines if part in line), fact.line))
