"""The one finding of this check."""

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Finding
from epistemics.adapters.evaluators.fit.facts import Citation


def misplaced(source: Source, problem: str, impact: str, stated: list[Citation], direction: str) -> Finding:
    return Finding(
        identity=f"{source.path}:{problem}",
        aspect="file origins",
        dimension="convention",
        description=f"{source.path} {problem}.",
        severity="significant",
        impact=impact,
        in_result=[source.cite()],
        in_context=stated,
        directions=[(direction, "The edit lasts, and reaches everybody.")],
    )
