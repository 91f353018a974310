"""E10. Which dimensions of fit keep coming up in a project, across sessions. It orders scans, and decides nothing.

There is one note for each dimension. It maps the latest sessions that saw the dimension to whether they found it
only when the user reopened the check.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from epistemics.fsm.memory import Note, digest, topic
from epistemics.fsm.model import Model
from epistemics.protocols.epharmoge.types import NAMED_DIMENSIONS, Mismatch, Review

RECURS = 2
THRESHOLD = 3
SESSIONS_KEPT = 20


class Dimension(Model):
    """`candidate` is `promotion` for an emergent dimension that recurs, `revision` for a named one that scans miss."""

    name: str
    emergent: bool
    sessions: int
    only_on_reopen: int
    candidate: Literal["promotion", "revision"] | None


def project_topic(project: str) -> str:
    return topic("dimensions", project)


def sightings(review: Review, mismatches: Sequence[Mismatch]) -> Iterator[Note]:
    where = project_topic(review.subject.project)
    known = {note.key: json.loads(note.value) for note in review.memory.about(where)}
    session = digest(review.scope.session)[:8]
    on_reopen = review.reopened is not None and not review.tasks
    for name in dict.fromkeys(mismatch.dimension for mismatch in mismatches):
        seen: dict[str, bool] = known.get(name, {})
        # What a reopened run goes on to find after its focused scan does not undo the miss.
        seen[session] = seen.get(session, on_reopen) and review.reopened is not None
        yield Note(where, name, json.dumps(dict(list(seen.items())[-SESSIONS_KEPT:])))


def report(notes: Sequence[Note]) -> list[Dimension]:
    """The most frequent first."""
    dimensions = []
    for note in notes:
        seen: dict[str, bool] = json.loads(note.value)
        emergent, missed = note.key not in NAMED_DIMENSIONS, sum(seen.values())
        candidate: Literal["promotion", "revision"] = "promotion" if emergent else "revision"
        dimensions.append(
            Dimension(
                name=note.key,
                emergent=emergent,
                sessions=len(seen),
                only_on_reopen=missed,
                candidate=candidate if (len(seen) if emergent else missed) >= THRESHOLD else None,
            )
        )
    return sorted(dimensions, key=lambda dimension: (-dimension.sessions, dimension.name))


def recurring(notes: Sequence[Note]) -> tuple[str, ...]:
    return tuple(dimension.name for dimension in report(notes) if dimension.sessions >= RECURS)
