"""A new import of a package that the project does not declare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Unchecked
from epistemics.adapters.evaluators.fit.facts import Citation, Import, Unreadable
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.protocols.counting import listing


def _run(sources: Sequence[Source], project: Project) -> Iterator[Finding | Fit | Unchecked]:
    uses: dict[tuple[Citation, str], list[Citation]] = defaultdict(list)
    consulted = set()
    for source in (source for source in sources if source.new(Import)):
        try:
            declared = source.language.dependencies(project, source.path)
        except Unreadable as error:
            yield Unchecked(f"{error}.")
            continue
        if declared is None:
            yield Unchecked(f"{source.language.NAME} imports: the project does not list its dependencies.")
            continue
        consulted.add(declared.stated.path)
        for fact in source.new(Import):
            if package := declared.missing(fact.module):
                uses[declared.stated, package].append(Citation(source.path, fact.line))
    for (stated, package), cited in uses.items():
        files = list(dict.fromkeys(path for path, _ in cited))
        yield Finding(
            identity=f"{stated.path}:{package}",
            aspect="dependencies",
            dimension="dependency",
            description=f"{package} is imported in {listing(files[:3], len(files), 'file')}, "
            f"but {stated.path} does not declare it.",
            severity="significant",
            impact="On a fresh install the import fails.",
            in_result=list(dict.fromkeys(cited)),
            in_context=[stated],
            directions=[
                (f"Declare {package} in {stated.path}", "The code stays, and the project gains a dependency."),
                (f"Do without {package}", "The code is rewritten with what the project already has."),
            ],
        )
    if consulted and not uses:
        yield Fit(
            "Imports", f"each new one is built in, the project's own, or declared in {listing(sorted(consulted))}."
        )


CHECK = Check(name="undeclared-dependency", summary="a new import of a package that is not declared", run=_run)
