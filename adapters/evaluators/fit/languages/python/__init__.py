"""Python, as a `Language`."""

from epistemics.adapters.evaluators.fit.languages.python.manifests import runtimes
from epistemics.adapters.evaluators.fit.languages.python.packages import dependencies

__all__ = ["dependencies", "runtimes"]
