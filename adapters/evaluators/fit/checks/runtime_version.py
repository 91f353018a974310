"""New code that needs a newer runtime than the oldest one the project allows."""

from collections.abc import Iterator

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result, Unchecked, each_file
from epistemics.adapters.evaluators.fit.context.majority import peers
from epistemics.adapters.evaluators.fit.context.shifts import under_an_older_runtime
from epistemics.adapters.evaluators.fit.facts import Feature, Runtime, dotted
from epistemics.adapters.evaluators.fit.project import Project


def _judge(source: Source, project: Project) -> Iterator[Result]:
    if not (language := languages.language(source.kind)) or source.role == "example":
        return
    if not (runtimes := language.runtimes(project, source.path)):
        yield Unchecked(f"{source.kind} version: the project does not say which it supports.", source.path)
    for runtime in runtimes:
        aspect, oldest, stated = f"{runtime.name} version", f"{runtime.name} {dotted(runtime.oldest)}", runtime.stated
        yield Fit(aspect, f"nothing new was seen that needs more than {oldest}, as set in {stated.path}.")
        for feature in source.new(Feature):
            if (
                feature.runtime != runtime.name
                or feature.since <= runtime.oldest
                or _outgrown(source, project, runtime)
            ):
                continue
            needed = f"{runtime.name} {dotted(feature.since)}"
            yield Finding(
                identity=f"{stated.path}:{feature.name}",
                aspect=aspect,
                dimension="environment",
                description=f"{source.path} uses {feature.name}, which needs {needed}, "
                f"but {stated.path} allows {oldest}.",
                severity="significant",
                impact=f"On {oldest} this code fails.",
                in_result=[source.cite(feature.line)],
                in_context=[stated],
                directions=[
                    (f"Rewrite it without {feature.name}", f"The project keeps working on {oldest}."),
                    (f"Require {needed} in {stated.path}", f"The code stays, and users of {oldest} must upgrade."),
                ],
            )


def _outgrown(source: Source, project: Project, runtime: Runtime) -> bool:
    """Tests and tools often run on a newer runtime than users have, and an old one in CI may test a build alone.

    Similar files that already need more show that this is so.
    """
    if source.role == "source" and not runtime.stated.path.startswith(".github/"):
        return False
    features = (feature for file in peers(project, source.path) for feature in project.facts(file, Feature))
    return any(feature.runtime == runtime.name and feature.since > runtime.oldest for feature in features)


CHECK = Check(
    name="runtime-version",
    summary="new code that needs a newer runtime than the project allows",
    run=each_file(_judge),
    bears_on=under_an_older_runtime,
)
