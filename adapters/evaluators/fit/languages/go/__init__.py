"""Go, as a `Language`."""

from epistemics.adapters.evaluators.fit.languages.go.manifests import dependencies, runtimes

__all__ = ["dependencies", "runtimes"]
