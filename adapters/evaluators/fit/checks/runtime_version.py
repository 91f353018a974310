"""New code that needs a newer runtime than the oldest one the project allows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Unchecked
from epistemics.adapters.evaluators.fit.facts import Citation, Feature, Runtime, Unreadable, dotted
from epistemics.adapters.evaluators.fit.project import Project


def _run(sources: Sequence[Source], project: Project) -> Iterator[Finding | Fit | Unchecked]:
    too_new: dict[tuple[str, Runtime], dict[Feature, list[Citation]]] = {}
    for source in sources:
        try:
            runtime = source.language.runtime(project, source.path)
        except Unreadable as error:
            yield Unchecked(f"{error}.")
            continue
        if runtime is None:
            yield Unchecked(f"{source.language.NAME} version: the project does not say which it supports.")
            continue
        uses = too_new.setdefault((source.language.NAME, runtime), defaultdict(list))
        for feature in source.new(Feature):
            if feature.since > runtime.oldest:
                uses[feature].append(Citation(source.path, feature.line))
    for (name, runtime), uses in too_new.items():
        oldest, manifest = f"{name} {dotted(runtime.oldest)}", runtime.stated.path
        if not uses:
            yield Fit(f"{name} version", f"nothing new was seen that needs more than {oldest}, as set in {manifest}.")
        for feature, cited in uses.items():
            needed = f"{name} {dotted(feature.since)}"
            yield Finding(
                identity=f"{manifest}:{feature.name}",
                aspect=f"{name} version",
                dimension="environment",
                description=f"{cited[0].path} uses {feature.name}, which needs {needed}, "
                f"but {manifest} allows {oldest}.",
                severity="significant",
                impact=f"On {oldest} this code fails.",
                in_result=cited,
                in_context=[runtime.stated],
                directions=[
                    (f"Rewrite it without {feature.name}", f"The project keeps working on {oldest}."),
                    (f"Require {needed} in {manifest}", f"The code stays, and users of {oldest} must upgrade."),
                ],
            )


CHECK = Check(name="runtime-version", summary="new code that needs a newer runtime than the project allows", run=_run)
