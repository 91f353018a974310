"""The packages that a change adds to a manifest."""

import re
from collections.abc import Iterator

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.facts import Requirement
from epistemics.adapters.evaluators.fit.layout import name_of
from epistemics.adapters.evaluators.fit.project import Project

MANIFESTS = {
    "JavaScript": r"package\.json",
    "Go": r"go\.mod",
    "Python": r"pyproject\.toml|Pipfile|setup\.(?:py|cfg)|.*requirements.*\.(?:txt|in)",
}
WORD = re.compile(r"[\w@][\w@./-]*")


def declares_for(path: str) -> str | None:
    if re.search(r"(?:^|/)requirements/[^/]+\.(?:txt|in)$", path):
        return "Python"
    return next((kind for kind, names in MANIFESTS.items() if re.fullmatch(names, name_of(path))), None)


def gained(source: Source, project: Project) -> Iterator[tuple[Requirement, str]]:
    """Each with its line. A manifest that is new as a whole gains nothing."""
    language = languages.language(declares_for(source.path)) if source.before else None
    if language and (declared := language.dependencies(project, source.path)):
        known = set(WORD.findall(source.before))
        for line in source.added_lines:
            found = (declared.requirement(word) for word in WORD.findall(line) if word not in known)
            yield from ((requirement, line) for requirement in found if requirement and "// indirect" not in line)
