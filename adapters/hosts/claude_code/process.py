"""The hook as a whole process. One starts for every tool call, and nearly all of its life is starting and ending."""

import dataclasses
import gc
import os
from collections.abc import Callable, Sequence
from typing import Any, NoReturn


def run(argv: Sequence[str]) -> NoReturn:
    gc.set_threshold(200_000)  # Importing makes many objects, and next to no garbage.
    _compile_methods_when_called()
    try:
        from epistemics.adapters.hosts.claude_code import hook

        hook.main(argv)
    finally:
        os._exit(0)  # The decision is flushed and the store is closed. Work that is late is not waited for.


def _compile_methods_when_called() -> None:
    """Up to Python 3.12, a dataclass compiles each of its six methods apart, though few are ever called.

    That is a fifth of a quiet call. Later versions have no such function, and compile a class's methods together.
    """
    create: Callable[..., Callable[..., Any]] | None = getattr(dataclasses, "_create_fn", None)
    if create is None:
        return

    def deferred(name: str, *source: object, **scope: object) -> Callable[..., Any]:
        compiled = None

        def method(*args: object, **keywords: object) -> Any:
            nonlocal compiled
            compiled = compiled or create(name, *source, **scope)
            return compiled(*args, **keywords)

        method.__name__ = name
        return method

    vars(dataclasses)["_create_fn"] = deferred
