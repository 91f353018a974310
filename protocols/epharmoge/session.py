"""What a fit check recalls, and the immunity that a dismissal gives for the rest of the session (E1)."""

from collections.abc import Iterator

from epistemics.fsm.memory import Note, topic
from epistemics.fsm.model import Model
from epistemics.protocols.epharmoge.dimensions import project_topic
from epistemics.protocols.epharmoge.types import Mismatch, Review, Scan, Subject
from epistemics.protocols.session import answers_topic


def topics(review: Review, given: Model) -> Iterator[str]:
    if isinstance(given, Subject):
        yield from (answers_topic(review.scope), project_topic(review.subject.project))
    elif isinstance(given, Scan) and given.mismatches:
        yield project_topic(review.subject.project)
        yield from (dismissal(review, mismatch).topic for mismatch in given.mismatches)


def dismissal(review: Review, mismatch: Mismatch) -> Note:
    return Note(topic("dismissed", review.scope.session, mismatch.identity))


def was_dismissed(review: Review, mismatch: Mismatch) -> bool:
    # The run's own dismissals are read from its tasks, since they may not be in the store yet.
    same = (task for task in review.tasks if task.mismatch.identity == mismatch.identity)
    answers = (task.answer for task in same if task.answer and task.resolution == "dismiss")
    here = any(not (answer.relayed and mismatch.severity == "critical") for answer in answers)
    return (
        here or mismatch.key in review.subject.already_raised or dismissal(review, mismatch) in review.memory.recalled
    )
