"""Commands that change nothing, and those whose words say nothing of what they change."""

import re

from epistemics.adapters.evaluators.gap.shell.command import TOOL, Command

_PROGRAMS = """
    : [ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false fgrep file grep head id jq less
    ls man md5sum nl popd printenv printf ps pushd pwd read readlink realpath rg seq set sha256sum sleep stat tac tail
    test tr tree true type uname uptime wc whereis which whoami
"""
_GIT = "blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show status"
# Their operands are files, packages, tests or text, so `mkdir deploy` deploys nothing.
_PLAIN = """
    . alias apk apt apt-get awk black brew bundle chmod chown code composer conda cp dnf epistemics eslint export find
    go gzip jest ln mkdir mv mypy nano open pdm pip pip3 pipx poetry prettier pytest rm rmdir ruff sed sort source
    sqlfluff sqlfmt tar tee tldr touch trap unset uv vi vim vitest yum zip
""".split()

READ_ONLY = frozenset([*_PROGRAMS.split(), *(f"git {name}" for name in _GIT.split())])
_READING_TOOLS = ("get", "glob", "grep", "list", "read", "search")
_ONLY_SHOWS = re.compile(r"-h|help|--(?:help|dry-?run|just-print|check|plan|pretend|preview|list)\S*")
READ_ONLY_WITHOUT = {"sed": ("-i", "--in-place"), "sort": ("-o", "--output")}


def is_read_only(command: Command) -> bool:
    if command.program == TOOL:
        return command.words[0].rpartition("__")[2].lower().startswith(_READING_TOOLS)
    if command.program in READ_ONLY_WITHOUT:
        return not command.arguments().has(*READ_ONLY_WITHOUT[command.program])
    # What `find` deletes or runs is read as a command of its own.
    return command.program in READ_ONLY or command.program == "find"


def is_unfamiliar(command: Command) -> bool:
    """Whether a verb among its words is likely to mean what it says."""
    is_program = command.program[:1].isalnum() and not command.program.startswith("git ")
    if not is_program or command.program in READ_ONLY or command.program in _PLAIN:
        return False
    return not any(_ONLY_SHOWS.fullmatch(word) for word in command.words)
