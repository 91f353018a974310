"""Package scripts, Make targets and files that a command names, and that the project does not have."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Finding, Result
from epistemics.adapters.evaluators.fit.context.services import services
from epistemics.adapters.evaluators.fit.documents import dig
from epistemics.adapters.evaluators.fit.facts import Command
from epistemics.adapters.evaluators.fit.languages.outlines import rules
from epistemics.adapters.evaluators.fit.layout import name_of
from epistemics.adapters.evaluators.fit.project import Project


def judge(source: Source, project: Project) -> Iterator[Result]:
    # Other documents, and one that starts a new project, speak of the reader's tasks.
    ours = re.fullmatch(r"(?i)(?:readme|contributing|agents|claude)\.md", source.path)
    if source.role == "example" or (
        source.kind == "prose" and (not ours or re.search(r"npm (?:init|create)|\bcd ", source.text))
    ):
        return
    for command in (fact for fact in source.new(Command) if not fact.guarded and not fact.moved):
        words = " ".join(command.words)
        if found := re.fullmatch(r"(?:npm|pnpm|yarn) run (\w[\w:.-]*)(?: -- .*)?", words):
            files = project.named(r"package\.json")
            known = [name for file in files for name in dig(project.data(file), "scripts", default={})]
            known += (
                [found[1]] if command.words[0] == "yarn" and found[1] in (project.text("package.json") or "") else []
            )
        elif found := re.fullmatch(r"make (\w[\w-]*)", words):
            files = project.named(r"(?:GNU)?[Mm]akefile|.+\.mk")
            known = [target for file in files for rule in rules(project.text(file) or "") for target in rule.targets]
            open_ended = any(re.search(r"(?m)^-?include |^%:", project.text(file) or "") for file in files)
            known += [found[1]] if open_ended else []
        elif found := re.match(
            r"docker[ -]compose (?:exec|run|logs|restart|up|build)(?: -[dTit]+| --rm)* (\w[\w-]*)", words
        ):
            known = [service.name for service in project.once(services)]
            files = [service.stated.path for service in project.once(services)]
        else:
            continue
        if known and found[1] not in known:
            yield Finding(
                identity=f"{files[0]}:{found[1]}",
                aspect="tasks",
                dimension="environment",
                description=f"{source.path} runs {words}, but {files[0]} has no {found[1]}.",
                severity="significant",
                impact="The command fails.",
                in_result=[source.cite(command.line)],
                in_context=[project.cite(files[0], '"scripts"', r"^\w[\w-]*:")],
                directions=[
                    (f"Run one that {files[0]} has", "Nothing else changes."),
                    (f"Add {found[1]} to {files[0]}", "The command stays, and the project gains a task."),
                ],
            )


def copies(source: Source, project: Project) -> Iterator[Result]:
    """What an image copies may be built first, so only a file that is really somewhere else is a misfit."""
    for line in source.added_lines if source.kind == "Dockerfile" else ():
        found = re.fullmatch(r"COPY (?:\./)?([\w./-]+\.\w+) \S+", line.strip())
        elsewhere = project.named(re.escape(name_of(found[1]))) if found else []
        if found and elsewhere and not any(f"/{file}".endswith(f"/{found[1]}") for file in elsewhere):
            yield Finding(
                identity=f"{source.path}:{found[1]}",
                aspect="tasks",
                dimension="environment",
                description=f"{source.path} copies {found[1]}, but that file is at {elsewhere[0]}.",
                severity="significant",
                impact="The build fails.",
                in_result=[source.cite(line)],
                in_context=[project.cite(elsewhere[0])],
                directions=[(f"Copy {elsewhere[0]} instead", "The image builds.")],
            )
