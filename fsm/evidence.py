"""A finding must quote something that is really there."""

from collections.abc import Callable, Mapping, Sequence

from epistemics.fsm.model import Model


class Evidence(Model):
    source: str
    quote: str


class Rejection(Model):
    """Something in a reply that the machine never saw, kept in the log with the reason."""

    subject: str
    reason: str


class Sources:
    """The texts that a reply may quote: those of its request, and files inside the working directory."""

    def __init__(self, texts: Mapping[str, str], read_file: Callable[[str], str | None]) -> None:
        self._texts = texts
        self._read_file = read_file
        self._squeezed: dict[str, str | None] = {}

    def objection(self, evidence: Sequence[Evidence]) -> str | None:
        """Why this evidence does not hold, or None if it does."""
        if not evidence:
            return "it cites no evidence"
        for item in evidence:
            text, quote = self._text(item.source), squeeze(item.quote)
            if text is None:
                return f"{item.source!r} is neither a source of the request nor a file in the working directory"
            if not quote or quote not in text:
                return f"{item.quote[:200]!r} does not occur in {item.source}"
        return None

    def _text(self, source: str) -> str | None:
        if source not in self._squeezed:
            text = self._texts[source] if source in self._texts else self._read_file(source)
            self._squeezed[source] = None if text is None else squeeze(text)
        return self._squeezed[source]


def squeeze(text: str) -> str:
    """Quotes are compared with white space aside."""
    return "".join(text.split())
