"""Python, as a `Language`."""

from epistemics.adapters.evaluators.fit.python.manifests import is_manifest, runtime
from epistemics.adapters.evaluators.fit.python.packages import dependencies
from epistemics.adapters.evaluators.fit.python.source import facts

NAME = "Python"
SUFFIXES: tuple[str, ...] = (".py", ".pyw")

__all__ = ["NAME", "SUFFIXES", "dependencies", "facts", "is_manifest", "runtime"]
