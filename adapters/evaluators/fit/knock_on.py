"""A change to a manifest can make a misfit of code that it does not touch.

That code is judged twice, under the manifest as it is and as it was. Only the difference belongs to the change.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from epistemics.adapters.evaluators.fit.change import Source, as_new
from epistemics.adapters.evaluators.fit.check import Check, Finding, Result, Unchecked
from epistemics.adapters.evaluators.fit.facts import Unreadable
from epistemics.adapters.evaluators.fit.project import Project

MOST_JUDGED = 500  # files, for one manifest


def knock_on(
    check: Check, sources: Sequence[Source], project: Project, sees: Callable[[str], bool]
) -> Iterator[Result]:
    for manifest in (source for source in sources if source.before) if check.bears_on else ():
        assert check.bears_on is not None
        earlier, files = project.once(Project.with_text, manifest.path, manifest.before), []
        with suppress(Unreadable):  # the scan of the manifest itself says so
            files = list(filter(sees, dict.fromkeys(check.bears_on(manifest, project, earlier))))
        if len(files) > MOST_JUDGED:
            note = f"{manifest.path}: its change bears on {len(files):,} files, of which {MOST_JUDGED} were read."
            yield Unchecked(note, manifest.path)
        code = [as_new(project, file) for file in files[:MOST_JUDGED]]
        # None of these files may vouch for another.
        now, then = (replace(view, changed=view.changed | set(files), _memo={}) for view in (project, earlier))
        found = [result for result in check.run(code, now) if isinstance(result, Finding)]
        old = {result.identity for result in check.run(code, then) if isinstance(result, Finding)} if found else ()
        yield from (_turned(finding, manifest) for finding in found if finding.identity not in old)


def _turned(finding: Finding, manifest: Source) -> Finding:
    """Here the manifest is the result, and the code is its context."""
    stated = [item for item in finding.in_context if item.path == manifest.path]
    description = f"After this change to {manifest.path}: {finding.description}"
    return replace(
        finding, description=description, in_result=stated or [manifest.cite()], in_context=finding.in_result
    )
