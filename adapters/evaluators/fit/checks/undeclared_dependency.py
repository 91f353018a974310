"""A new import of a package that the project does not declare, or declares for development alone."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Edit, Finding, Fit, Result, Unchecked, each_file
from epistemics.adapters.evaluators.fit.facts import Dependencies, Import
from epistemics.adapters.evaluators.fit.project import Project


def _judge(source: Source, project: Project) -> Iterator[Result]:
    imports = [fact for fact in source.new(Import) if not fact.guarded]
    if source.role == "test":  # one that imports only as it runs may have made the module itself, or skipped
        imports = [fact for fact in imports if source.kind != "Python" or f"\n{fact.line}" in f"\n{source.text}"]
    if not (language := languages.language(source.kind)) or not imports or source.role == "example":
        return
    if (declared := language.dependencies(project, source.path)) is None:
        yield Unchecked(f"{source.kind} imports: the project does not list its dependencies.", blind=False)
        return
    yield Fit("dependencies", f"each new import is built in, the project's own, or declared in {declared.stated.path}.")
    for fact in imports:
        package, requirement = declared.package(fact.module), declared.requirement(fact.module)
        missing = requirement is None or (requirement.development and source.role == "source")
        if package and missing and not _imported_already(source, project, declared, fact):
            yield _finding(source, declared, fact, requirement.name if requirement else package)


def _imported_already(source: Source, project: Project, declared: Dependencies, fact: Import) -> bool:
    """Then the gap is an old one, or the package arrives in a way that we cannot see."""
    package, word = declared.package(fact.module), re.split(r"[./]", fact.module)[0]

    def same(other: Import) -> bool:
        return not other.guarded and other.module.startswith(word) and declared.package(other.module) == package

    old = (item for item in source.old if isinstance(item, Import))
    return any(map(same, old)) or any(project.precedents(source.path, word, Import, same))


def _finding(source: Source, declared: Dependencies, fact: Import, package: str) -> Finding:
    manifest, requirement = declared.stated.path, declared.requirement(fact.module)
    lack = "is declared only for development" if requirement else f"{manifest} does not declare it"
    value, shipped = declared.version_for(package), source.role == "source"
    edit = Edit("declare" if shipped else "declare-for-development", manifest, package, value or "")
    return Finding(
        identity=f"{manifest}:{package}",
        aspect="dependencies",
        dimension="dependency",
        description=f"{package} is imported in {source.path}, but {lack}.",
        severity="significant",
        impact="On a fresh install the import fails.",
        in_result=[source.cite(fact.line)],
        in_context=list(dict.fromkeys([*([requirement.stated] if requirement else []), declared.stated])),
        directions=[
            (f"Declare {package} in {manifest}", "The code stays, and the project gains a dependency."),
            (f"Do without {package}", "The code is rewritten with what the project already has."),
        ],
        edit=None if value is None else edit,
    )


CHECK = Check(
    name="undeclared-dependency",
    summary="a new import of a package that is not declared, or only for development",
    run=each_file(_judge),
)
