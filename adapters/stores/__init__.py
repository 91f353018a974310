"""Task stores. Each implements `epistemics.fsm.ports.Store`."""

from pathlib import Path

from epistemics.adapters.stores.memory import MemoryStore
from epistemics.adapters.stores.sqlite import SQLiteStore
from epistemics.fsm.errors import BadInput
from epistemics.fsm.masking import mask
from epistemics.fsm.ports import Store


def open_store(url: str) -> Store:
    scheme, _, rest = url.strip().partition(":")
    if scheme.lower() == "sqlite" and rest.startswith("///") and rest[3:]:
        return SQLiteStore(Path(rest[3:]))
    if scheme.lower() == "memory":
        return MemoryStore()
    raise BadInput(f"cannot open the store {mask(url)!r}; give sqlite:///PATH (four slashes for an absolute path)")
