"""JavaScript and TypeScript, as one `Language`."""

from epistemics.adapters.evaluators.fit.languages.javascript.manifests import runtimes
from epistemics.adapters.evaluators.fit.languages.javascript.packages import dependencies

__all__ = ["dependencies", "runtimes"]
