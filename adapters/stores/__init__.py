"""Task stores. Each implements `epistemics.fsm.ports.Store`, and the two that last are also a `SharedStore`."""

from pathlib import Path
from typing import TYPE_CHECKING

from epistemics.adapters.stores.memory import MemoryStore
from epistemics.adapters.stores.sqlite import SQLiteStore
from epistemics.fsm.errors import BadInput
from epistemics.fsm.ports import Store

if TYPE_CHECKING:
    from epistemics.adapters.stores.shared import SharedStore


def open_store(url: str) -> Store:
    return MemoryStore() if url.strip().partition(":")[0].lower() == "memory" else open_shared(url)


def open_shared(url: str) -> "SharedStore":
    scheme, _, rest = url.strip().partition(":")
    if scheme.lower() == "sqlite" and rest.startswith("///") and rest[3:]:
        return SQLiteStore(Path(rest[3:]))
    if scheme.lower() in ("postgresql", "postgres") and rest.startswith("//"):
        try:
            from epistemics.adapters.stores.postgres import PostgresStore
        except ImportError:
            raise BadInput("a Postgres store needs psycopg; install epistemics with the `postgres` extra") from None
        return PostgresStore(f"postgresql:{rest}")
    # What follows the scheme may hold a password, in a form that masking does not know.
    shown = "..." if "=" in scheme else f"{scheme}:..." if "@" in rest or "=" in rest else url
    raise BadInput(
        f"cannot open the store {shown!r}; give sqlite:///PATH (four slashes for an absolute path) "
        "or postgresql://USER:PASSWORD@HOST/DATABASE"
    )
