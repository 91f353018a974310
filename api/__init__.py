"""Make an AI agent ask its user the right question at the right moment.

The names below, and `epistemics.testing`, are the whole public API. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "client": ("AsyncClient", "Client"),
    "catalogue": ("checks", "diagram", "replay"),
    "gate": ("Gate",),
    "gate.held": ("Held",),
    "scoring": ("Score", "score"),
    "fsm.step": ("AdaptRequest", "Answer", "AssessRequest", "Question", "ScanRequest", "Step"),
    "fsm.errors": ("BadInput", "Conflict", "Divergence", "EpistemicsError", "Fault", "StaleRequest", "UnknownRun"),
    "fsm.ports": ("Channel", "Editor", "Evaluator", "Snapshot", "Store"),
    "fsm.memory": ("Change", "Note"),
    "adapters.channels.scripted": ("ScriptedChannel",),
    "adapters.channels.terminal": ("TerminalChannel",),
    "adapters.evaluators.team": ("Addition", "Command", "Concern"),
    "adapters.stores.memory": ("MemoryStore",),
    "adapters.stores.sqlite": ("SQLiteStore",),
}

if TYPE_CHECKING:
    from epistemics.adapters.channels.scripted import ScriptedChannel as ScriptedChannel
    from epistemics.adapters.channels.terminal import TerminalChannel as TerminalChannel
    from epistemics.adapters.evaluators.team import Addition as Addition
    from epistemics.adapters.evaluators.team import Command as Command
    from epistemics.adapters.evaluators.team import Concern as Concern
    from epistemics.adapters.stores.memory import MemoryStore as MemoryStore
    from epistemics.adapters.stores.sqlite import SQLiteStore as SQLiteStore
    from epistemics.catalogue import checks as checks
    from epistemics.catalogue import diagram as diagram
    from epistemics.catalogue import replay as replay
    from epistemics.client import AsyncClient as AsyncClient
    from epistemics.client import Client as Client
    from epistemics.fsm.errors import BadInput as BadInput
    from epistemics.fsm.errors import Conflict as Conflict
    from epistemics.fsm.errors import Divergence as Divergence
    from epistemics.fsm.errors import EpistemicsError as EpistemicsError
    from epistemics.fsm.errors import Fault as Fault
    from epistemics.fsm.errors import StaleRequest as StaleRequest
    from epistemics.fsm.errors import UnknownRun as UnknownRun
    from epistemics.fsm.memory import Change as Change
    from epistemics.fsm.memory import Note as Note
    from epistemics.fsm.ports import Channel as Channel
    from epistemics.fsm.ports import Editor as Editor
    from epistemics.fsm.ports import Evaluator as Evaluator
    from epistemics.fsm.ports import Snapshot as Snapshot
    from epistemics.fsm.ports import Store as Store
    from epistemics.fsm.step import AdaptRequest as AdaptRequest
    from epistemics.fsm.step import Answer as Answer
    from epistemics.fsm.step import AssessRequest as AssessRequest
    from epistemics.fsm.step import Question as Question
    from epistemics.fsm.step import ScanRequest as ScanRequest
    from epistemics.fsm.step import Step as Step
    from epistemics.gate import Gate as Gate
    from epistemics.gate.held import Held as Held
    from epistemics.scoring import Score as Score
    from epistemics.scoring import score as score
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"epistemics.{home}"), name)
        raise AttributeError(f"module 'epistemics' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
