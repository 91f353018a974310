"""Puts off work that Python does while importing, and that a quiet call never needs. What is used still works.

This changes the interpreter for good, so it is only for the hook's own process.
"""

import builtins
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

# Each module, the package that imports it at once and seldom uses it, and the function that it takes, if any.
SELDOM_USED = {
    "copy": ("dataclasses", ()),
    "filecmp": ("epistemics", ()),
    "glob": ("epistemics", ()),
    "hmac": ("epistemics", ()),
    "importlib.resources": ("tree_sitter_bash", ("files",)),
    "inspect": ("dataclasses", ()),
    "locale": ("subprocess", ()),
    "signal": ("subprocess", ()),
    "tempfile": ("epistemics", ()),
    "urllib.parse": ("pathlib", ("quote_from_bytes",)),
}

_import_now = builtins.__import__


def shorten() -> None:
    vars(builtins)["__import__"] = _import
    import dataclasses

    vars(dataclasses)["dataclass"] = partial(_with_docstring, dataclasses.dataclass)
    if create := getattr(dataclasses, "_create_fn", None):  # Python 3.13 compiles a class's methods together.
        vars(dataclasses)["_create_fn"] = partial(_compiled_when_called, create)


def _import(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Any = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> object:
    if name in SELDOM_USED and globals and not level:
        package, functions = str(globals.get("__name__")).partition(".")[0], tuple(fromlist or ())
        if SELDOM_USED[name] == (package, functions):
            deferred = {function: partial(_call, name, function) for function in functions}
            return SimpleNamespace(**deferred) if functions else _Module(name)
    return _import_now(name, globals, locals, fromlist, level)


class _Module:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def _call(module: str, function: str, /, *args: object, **keywords: object) -> Any:
    return getattr(import_module(module), function)(*args, **keywords)


def _with_docstring(dataclass: Callable[..., Any], cls: type | None = None, /, **options: bool) -> Any:
    """For a class without one, `dataclass` would load `inspect` to make one up."""
    if cls is None:
        return partial(_with_docstring, dataclass, **options)
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(cls, **options)


def _compiled_when_called(create: Callable[..., Any], name: str, *source: object, **scope: object) -> Any:
    """A dataclass has up to six methods, and few are ever called."""
    compiled = None

    def method(*args: object, **keywords: object) -> Any:
        nonlocal compiled
        compiled = compiled or create(name, *source, **scope)
        return compiled(*args, **keywords)

    method.__name__ = name
    return method
