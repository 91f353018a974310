"""What a host has seen of a session, kept in the store because each of its events may be a new process.

It loads nothing heavy: a host that sees every call can ask `is_quiet` first, and start the machine only if not.
"""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators import gap
from epistemics.adapters.evaluators.team import Team
from epistemics.fsm.errors import BadInput
from epistemics.fsm.masking import mask, take_action
from epistemics.fsm.memory import Change, Note, topic
from epistemics.fsm.ports import Store
from epistemics.protocols.syneidesis import keys

LONGEST_PROMPT = 100_000  # characters that are kept

_PAUSE = Note(topic("pause"))


def pause(store: Store, seconds: float) -> None:
    store.commit(None, [], [Change("keep", Note(_PAUSE.topic, value=str(time.time() + seconds)))])


@dataclass(frozen=True)
class Session:
    store: Store
    id: str

    @property
    def paused_for(self) -> float:
        return max((float(note.value) - time.time() for note in self._notes if note.topic == _PAUSE.topic), default=0)

    @property
    def said(self) -> str:
        return self._values("said").get("", "")

    @property
    def own_files(self) -> list[str]:
        """Those that the agent was seen creating, and that nobody else has changed since."""
        return [path for path, stamp in self._values("created").items() if stamp in ("", _stamp(Path(path)))]

    @property
    def changed_files(self) -> list[str]:
        return sorted(self._values("changed"))

    @property
    def raised(self) -> list[str]:
        return sorted(self._values("raised"))

    @property
    def deferred(self) -> list[str]:
        notes = (note for note in self._notes if note.topic == keys.deferred_topic(self.id))
        return [json.loads(note.value)["gap"]["question"] for note in notes]

    def heard(self, prompt: str) -> None:
        self._commit([self._keep("said", "", mask(prompt[:LONGEST_PROMPT]))])

    def creating(self, paths: Iterable[Path]) -> None:
        self._commit([self._keep("created", str(path)) for path in paths if not path.exists()])

    def wrote(self, paths: Iterable[Path], *, created: bool = False) -> None:
        changes = []
        for path in paths:
            if created or str(path) in self._values("created"):
                note = self._keep("created", str(path), _stamp(path)).note
                changes.append(Change("keep" if path.exists() else "forget", note))
            changes += [self._keep("changed", str(path))] if path.exists() else []
        self._commit(changes)

    def note_raised(self, finding_keys: Iterable[str]) -> None:
        self._commit([self._keep("raised", key) for key in finding_keys])

    def is_quiet(self, action: str, cwd: Path, scan: Mapping[str, Any]) -> bool:
        """Whether the machine would surely ask nothing: no finding, nothing deferred, and no run waiting on this."""
        if scan["gaps"] or (scan["committed"] and self.deferred):
            return False
        if not self.store.runs(session=self.id, waiting=True, limit=1):
            return True
        return not self.store.waiting(keys.action_key(self.id, str(cwd), keys.identity(self.store.secret(), action)))

    @cached_property
    def _notes(self) -> list[Note]:
        own = [topic(kind, self.id) for kind in ("said", "created", "changed", "raised")]
        return list(self.store.recall([*own, keys.deferred_topic(self.id), _PAUSE.topic]))

    def _values(self, kind: str) -> dict[str, str]:
        wanted = topic(kind, self.id)
        return {note.key: note.value for note in self._notes if note.topic == wanted}

    def _keep(self, kind: str, key: str, value: str = "") -> Change:
        return Change("keep", Note(topic(kind, self.id), mask(key), value))

    def _commit(self, changes: list[Change]) -> None:
        if changes:
            self.store.commit(None, [], changes)


def glance(action: str, cwd: Path, team: Team, said: str = "", own_files: Iterable[str] = ()) -> dict[str, Any]:
    """The embedded scan of an action, exactly as a run would make it."""
    with suppress(BadInput):  # Too large for a run, and yet it may be harmless.
        action = take_action(action)
    return gap.scan(action, cwd, said=said, team=team, own_files=own_files)


def _stamp(path: Path) -> str:
    with suppress(OSError):
        stat = path.stat()
        return f"{stat.st_size}:{stat.st_mtime_ns}"
    return "gone"
