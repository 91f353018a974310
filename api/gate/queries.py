"""An argument named `query` may be SQL, or words to search for: "delete from my calendar" parses as both."""

import re

_CODE = r'[;=*_()"`]'
_EVERYDAY = {"how", "me", "my", "our", "please", "that", "the", "their", "these", "this", "what", "why", "your"}
_SEARCHES = {"ask", "browse", "find", "google", "lookup", "retrieve", "search"}


def is_prose(query: object, tool: str) -> bool:
    """In doubt it is not, and the checks read it."""
    if not isinstance(query, str) or re.search(_CODE, query):
        return False
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool).lower()))
    is_searched_for = bool(words & _SEARCHES) and not re.match(r"\s*[A-Z]{3}", query)
    return is_searched_for or not _EVERYDAY.isdisjoint(re.sub(r"(?m)--.*|'[^']*'", "", query).lower().split())
