"""Who is at this process, if anyone."""

import getpass
import sys
from contextlib import suppress


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "user"
