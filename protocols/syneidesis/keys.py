"""How an action and a session's deferred gaps are found in a store. It is light, for callers that only look."""

import hmac
from functools import lru_cache

from epistemics.fsm.memory import digest, topic


def identity(secret: bytes, raw_action: str) -> str:
    """Keyed, so that a log does not let anyone guess at a secret in the action."""
    return hmac.digest(secret, raw_action.encode(errors="surrogatepass"), "sha256").hex()


@lru_cache(maxsize=256)
def action_key(session: str, cwd: str, identity: str, boundary: str | None = None) -> str:
    """This exact action, in this directory and session."""
    return digest(session, cwd, identity, boundary)


def deferred_topic(session: str) -> str:
    return topic("deferred", session)
