"""The one thing that the protocols share: what the user said in answer to gaps is context for a fit check (E11)."""

from epistemics.fsm.memory import Note, digest, topic
from epistemics.fsm.run import Scope


def answers_topic(scope: Scope) -> str:
    return topic("answers", scope.session)


def answer_note(scope: Scope, question: str, text: str) -> Note:
    return Note(answers_topic(scope), digest(question, text), f"Asked: {question}\nAnswered: {text}")
