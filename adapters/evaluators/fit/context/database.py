"""Which database the project uses: the drivers that it imports or declares, and what its settings name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.facts import Citation, Import, Text, within
from epistemics.adapters.evaluators.fit.layout import name_of, role
from epistemics.adapters.evaluators.fit.project import MOST_READ, Project
from epistemics.adapters.evaluators.fit.tables import table

_SETTINGS = re.compile(
    r"package\.json|go\.mod|pyproject\.toml|.*requirements.*|base\.txt|Pipfile|.*compose.*\.ya?ml|\.env.*|.*\.prisma"
    r"|alembic\.ini|sqlc\.\w+|(?:database|config|settings)\.(?:ya?ml|toml|json)|knexfile\.\w+|drizzle\.config\.\w+"
)


@dataclass(frozen=True)
class Sign:
    engine: str
    stated: Citation
    driver: str = ""


def databases(project: Project, path: str) -> list[Sign]:
    """The file's own driver wins, then those of its package. Tests speak only for tests."""
    if own := list(_signs(project, path)):
        return own
    signs = project.once(_all_signs)
    signs = [sign for sign in signs if role(sign.stated.path) in ("source", "tooling", role(path))]
    return [sign for sign in signs if project.package_of(sign.stated.path) == project.package_of(path)] or signs


def _all_signs(project: Project) -> list[Sign]:
    engines = table("sql.toml")["engines"].values()
    words = {word for engine in engines for word in (*engine["names"].split(), *engine["drivers"].split())} - {"pg"}
    files = [*sorted(project.changed), *project.mentioning("", *sorted(words), '"pg"', "'pg'")]
    settings = [file for file in files if _SETTINGS.fullmatch(name_of(file))]
    code = (file for file in files if languages.language(languages.kind(file)) and file not in settings)
    code_first = islice(sorted(code, key=lambda file: role(file) != "source"), MOST_READ)
    return [sign for file in (*code_first, *settings) for sign in _signs(project, file)]


def _signs(project: Project, file: str) -> Iterator[Sign]:
    for name, engine in table("sql.toml")["engines"].items():
        names, drivers = engine["names"].replace(" ", "|"), engine["drivers"].split()
        named = rf"\b(?:{names})(?:\+\w+)?://|backends\.(?:{names})|(?:image|provider|engine|dialect|client)\W+(?:\w+/)?(?:{names})"
        if _SETTINGS.fullmatch(name_of(file)):
            declared = rf"""(?:^|["'\s])({"|".join(map(re.escape, drivers))})(?:-binary|/v\d+)?(?:["'\[=<>~\s]|$)"""
            for line in (line.strip() for line in (project.text(file) or "").splitlines()):
                if not line.startswith(("#", "//")) and (found := re.search(f"(?i){declared}|{named}", line)):
                    yield Sign(name, Citation(file, line[:300]), (found[1] or "").lower())
                    break
        elif languages.language(languages.kind(file)):
            for fact in project.facts(file, Import):
                yield from (Sign(name, Citation(file, fact.line), it) for it in drivers if within(fact.module, it))
            strings = (fact for fact in project.facts(file, Text) if fact.kind == "string" and len(fact.value) < 200)
            yield from (Sign(name, Citation(file, fact.line)) for fact in strings if re.search(named, fact.value))
