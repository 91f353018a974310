"""Facts that are written once and never change, such as "this call was started". They make "at most once" possible."""

from dataclasses import dataclass

from epistemics.fsm.errors import Conflict
from epistemics.fsm.memory import Change, Note, topic
from epistemics.fsm.ports import Store


@dataclass(frozen=True)
class Marks:
    store: Store

    def set_once(self, session: str, name: str, value: str) -> bool:
        """True for the first writer alone, in whichever process."""
        try:
            self.store.commit(None, [], [Change("create", Note(topic("mark", session, name), value=value))])
        except Conflict:
            return False
        return True

    def get(self, session: str, name: str) -> str | None:
        return next((note.value for note in self.store.recall([topic("mark", session, name)])), None)
