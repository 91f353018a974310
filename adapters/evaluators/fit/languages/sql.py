"""SQL, in files of its own and in strings."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from epistemics.adapters.evaluators.fit.facts import QUOTED, Fact, Habit, Text, Unreadable

if TYPE_CHECKING:
    from sqlglot.tokenizer_core import Token

STATEMENT = re.compile(
    r"(?is)\s*(?:select\s.*\sfrom\s|(?-i:SELECT)\s|(?:insert|replace)\s+(?:\w+\s+){0,2}into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(?:create|alter|drop)\s+(?:\w+\s+){0,3}(?:table|index|view|extension|type|trigger)\s"
    r"|with\s+(?:recursive\s+)?\w+\s+as\s*\(|(?-i:PRAGMA|TRUNCATE)\s)"
)


def facts(path: str, text: str) -> Iterator[Fact]:
    """A statement at a time, so that old ones in the same file are left alone."""
    from sqlglot import TokenType

    start = 0
    for end in [token.end + 1 for token in _tokens(text) if token.token_type == TokenType.SEMICOLON] + [len(text)]:
        if statement := text[start:end].strip():
            yield Text("string", statement, line=statement.partition("\n")[0])
        start = end
    for line, mark in re.findall(
        r"""(?m)^(.*?\b[a-z]+([_A-Z])\w+["`]? +(?i:text|varchar|int|timestamp|bool).*)""", text
    ):
        yield Habit("column names", "snake_case" if mark == "_" else "camelCase", line=line.strip()[:QUOTED])


def words(statement: str) -> list[tuple[str, str]]:
    """Each token in capitals, with its line. Comments are dropped, and what is in quotes is emptied."""
    from sqlglot import TokenType

    emptied, lines = {TokenType.STRING: "''", TokenType.IDENTIFIER: '""'}, statement.split("\n")
    return [
        (emptied.get(token.token_type, token.text.upper()), lines[statement.count("\n", 0, token.start)].strip())
        for token in _tokens(statement)
    ]


def _tokens(text: str) -> "list[Token]":
    """Sqlglot's parser takes every dialect's syntax in every other, so only its tokens can tell them apart."""
    from sqlglot import TokenError, Tokenizer

    class Plain(Tokenizer):
        COMMANDS: ClassVar[set[Any]] = set()  # or the rest of such a statement would come as one string

    try:
        return Plain().tokenize(text)
    except TokenError:
        raise Unreadable("it has SQL with an unclosed quote or comment") from None
