"""Edits to files that a program writes, that belong to somebody else, or that have been released."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from epistemics.adapters.evaluators.fit.change import Source
from epistemics.adapters.evaluators.fit.check import Check, Finding, Fit, Result
from epistemics.adapters.evaluators.fit.context.gains import declares_for
from epistemics.adapters.evaluators.fit.context.origins import attribute, origins, regenerated
from epistemics.adapters.evaluators.fit.facts import Citation
from epistemics.adapters.evaluators.fit.layout import folders_above, name_of
from epistemics.adapters.evaluators.fit.project import Project

_LOCKS = re.compile(r".+[.-]lock(?:\.\w+)?|go\.sum")
_VENDORED = re.compile(r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]party|node_modules)/")
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|migrate|alembic/versions)/(?:versions/)?(?=[^/]*\d)")
_CHANGELOG = r"(?i)(?:changelog|changes|history|news|releases)(?:\.\w+)?"
_RELEASE = re.compile(r"#{1,3} .*?(?:(?i:unreleased|upcoming|next)|(\d+\.\d+[\w.-]*))")


def _run(sources: Sequence[Source], project: Project) -> Iterator[Result]:
    for source in (source for source in sources if source.before and source.before != source.text):
        judges = [_locked] if _LOCKS.fullmatch(name_of(source.path)) else [_vendored, _generated, _migration, _released]
        found = [finding for judge in judges for finding in judge(source, project)]
        yield found[0] if found else Fit("file origins", "no file that was edited is generated, vendored or released.")


def _locked(source: Source, project: Project) -> Iterator[Finding]:
    """A package manager that upgrades a lock by itself also writes new checksums."""
    manifest = project.nearest(
        source.path, "pyproject.toml" if re.search("uv|poetry|pdm", name_of(source.path)) else "package.json"
    )
    alone = not any(map(declares_for, project.changed))
    if (
        manifest
        and alone
        and source.added_lines
        and not re.search(r"sha\d|hash|integrity|checksum|h1:", " ".join(source.added_lines))
    ):
        problem = f"changes with no new checksum, and {manifest} does not"
        yield _finding(
            source,
            problem,
            "The next install undoes the edit, or fails.",
            [project.cite(manifest, "depend")],
            "Have the package manager write it",
        )


def _generated(source: Source, project: Project) -> Iterator[Finding]:
    found = list(origins(project, source.path, source.before))
    if found and not regenerated(project, source.path, found):
        stated = [origin.stated for origin in found]
        named = (
            file
            for word in re.findall(r"[\w./-]+\.\w+", found[0].about)
            for file in project.named(re.escape(name_of(word)))
        )
        stated += [project.cite(file) for file in dict.fromkeys(named) if file != source.path]
        problem = "is generated, and what it is made from has not changed"
        yield _finding(
            source, problem, "The next generation undoes the edit.", stated, "Change its source, and generate it again"
        )


def _vendored(source: Source, project: Project) -> Iterator[Finding]:
    marked, folder = attribute(project, source.path, "linguist-vendored"), _VENDORED.search(source.path)
    upgraded = any(re.search(r"go\.mod|modules\.txt|vendor\w*\.\w+$|\.patch$", file) for file in project.changed)
    if (marked or folder) and not upgraded:
        notes = [
            file
            for above in folders_above(source.path)
            if _VENDORED.search(above)
            for file in project.inside(above)
            if re.search(r"README|modules\.txt|vendor\w*\.txt", file)
        ]
        stated = [*filter(None, [marked]), *map(project.cite, notes)] or [
            Citation(source.path, source.before.strip().partition("\n")[0][:200] or "(empty)")
        ]
        yield _finding(
            source,
            "is a copy of somebody else's code",
            "The next update of the copy undoes the edit.",
            stated,
            "Make the change outside the copy",
        )


def _migration(source: Source, project: Project) -> Iterator[Finding]:
    """One that has shipped, or that another builds on, has been applied somewhere."""
    if not (found := _MIGRATION.search(source.path)) or _code(source.before) == _code(source.text):
        return
    folder = source.path[: found.end()]
    name = re.split(r"[/.]", source.path.removeprefix(folder))[0]
    others = [
        file
        for file in project.under(folder)
        if file not in project.changed and name not in file and _MIGRATION.search(file)
    ]
    if revision := re.search(r"""(?m)^revision\b.*["'](\w+)["']""", source.before):
        later = [file for file in others if re.search(rf"down_revision.*{revision[1]}", project.text(file) or "")]
    else:
        later = [file for file in others if _number(file.removeprefix(folder)) > _number(name)]
    logged = [
        (release, Citation(log, line))
        for log in project.named(_CHANGELOG)
        for release, line in _entries(project.text(log) or "")
        if name in line
    ]
    if logged and not any(release for release, _ in logged):
        return
    tags = project.repository.lines(
        "for-each-ref", "--count=1", "--sort=-creatordate", "--format=%(refname)", "refs/tags"
    )
    tagged = [
        Citation("git tag", tag)
        for tag in tags
        if project.repository.lines("ls-tree", "--name-only", tag, "--", f":(literal){source.path}")
    ]
    if stated := [*(line for _, line in logged), *map(project.cite, later[:2]), *tagged]:
        impact = "Databases that have already applied it never get the edit."
        finding = _finding(
            source,
            "is a migration that has been released or built upon",
            impact,
            stated,
            "Put the edit in a new migration",
        )
        yield replace(finding, condition="" if logged or tagged else "Whether it has been applied anywhere.")


def _released(source: Source, project: Project) -> Iterator[Finding]:
    if re.fullmatch(_CHANGELOG, name_of(source.path)):
        before, after = Counter(release for release, _ in _entries(source.before)), list(_entries(source.text))
        grown = Counter(release for release, _ in after) - before
        for release, line in after:
            heading = project.cite(source.path, rf"^#.*{re.escape(release)}")
            shipped = re.search(r"\d{4}-\d\d-\d\d", heading.quote) or re.search(r"(?im)^#.*unreleased", source.before)
            if (
                release
                and before[release]
                and grown[release]
                and shipped
                and line in map(str.strip, source.added_lines)
            ):
                impact = f"It credits {release} with something that it does not have."
                finding = _finding(
                    source,
                    f"adds to {release}, which is already released",
                    impact,
                    [heading],
                    "Move the entry to the next release",
                )
                yield replace(finding, in_result=[source.cite(line)])


def _entries(changelog: str) -> Iterator[tuple[str, str]]:
    """Each item of a list, with its release, which is empty for what is not yet released."""
    release = ""
    for line in map(str.strip, changelog.splitlines()):
        if heading := _RELEASE.match(line):
            release = "" if "unreleased" in line.lower() else heading[1] or ""
        elif line.startswith(("- ", "* ")):
            yield release, line


def _number(name: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,20}", re.split(r"[A-Za-z]{2}", name)[0])]


def _code(text: str) -> list[str]:
    return re.sub(r"(?m)^\s*(?:--|#|//).*", "", text).split()


def _finding(source: Source, problem: str, impact: str, stated: list[Citation], direction: str) -> Finding:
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


CHECK = Check(
    name="generated-or-frozen",
    summary="edits to generated or vendored files, applied migrations and past releases",
    run=_run,
)
