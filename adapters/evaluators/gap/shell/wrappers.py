"""Commands that run other commands. Each is unwrapped into what it would run."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from epistemics.adapters.evaluators.gap.shell import find, output
from epistemics.adapters.evaluators.gap.shell.command import (
    Arguments,
    CannotTell,
    Command,
    Lazy,
    TooMuch,
    Unknown,
    spread,
)

MOST_LAYERS = 32


@dataclass(frozen=True)
class Inline:
    """Shell text that a command hands to a shell."""

    text: str
    command: Command
    parameters: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Prefix:
    """A launcher: its options, then perhaps operands of its own, then the command."""

    valued: str = ""
    own_operands: int = 0
    chdir: str = ""
    runs_nothing: str = ""


PREFIXES = {
    "builtin": Prefix(),
    "command": Prefix(runs_nothing="-v -V"),
    "doas": Prefix("-u -C"),
    "env": Prefix("-u --unset", chdir="-C --chdir"),
    "exec": Prefix("-a"),
    "ionice": Prefix("-c -n"),
    "nice": Prefix("-n --adjustment"),
    "nohup": Prefix(),
    "setsid": Prefix(),
    "stdbuf": Prefix("-i -o -e"),
    "sudo": Prefix("-u -g -h -p -C -T -U --user --group", chdir="-D --chdir", runs_nothing="-l --list"),
    "time": Prefix("-f -o --format --output"),
    "timeout": Prefix("-k -s --kill-after --signal", own_operands=1),
}
SHELLS = ("ash", "bash", "dash", "ksh", "sh", "zsh")

Step = Command | Inline


def command(template: Command, words: Sequence[str]) -> Command | None:
    """The command that these words make, in the template's place."""
    head = [*spread(words[:1]), *words[1:]]
    if not head:
        return None
    program = head[0] if isinstance(head[0], Unknown) else head[0].rpartition("/")[2]
    return replace(template, program=program, words=tuple(head[1:]))


def positional(words: Sequence[str]) -> dict[str, str]:
    every = Lazy("$@", lambda: words)
    return {"@": every, "*": every} | {str(number): word for number, word in enumerate(words, 1)}


def unwrap(outer: Command | None, layers: int = 0) -> Iterator[Step]:
    if outer is None:
        return
    if layers > MOST_LAYERS:
        raise TooMuch(f"it has more than {MOST_LAYERS} launchers in a row")
    if (opener := _prefix if outer.program in PREFIXES else OPENERS.get(outer.program)) is None:
        yield outer
    else:
        for inner in opener(outer):
            yield from [inner] if inner is outer or isinstance(inner, Inline) else unwrap(inner, layers + 1)


def _prefix(outer: Command) -> Iterator[Step | None]:
    prefix = PREFIXES[outer.program]
    arguments = Arguments.parse(outer.words, f"{prefix.valued} {prefix.chdir}", until_operand=True)
    if arguments.has(*prefix.runs_nothing.split()):
        return
    words, variables = list(arguments.operands[prefix.own_operands :]), dict(outer.variables)
    while words and re.match(r"\w+=", words[0]):
        name, _, value = (word := words.pop(0)).partition("=")
        variables[name] = Unknown(value) if isinstance(word, Unknown | Lazy) else value
    folder = arguments.value(*prefix.chdir.split())
    yield command(replace(outer, variables=variables, cwd=outer.moved(folder) if folder else outer.cwd), words)


def _shell(outer: Command) -> Iterator[Step | None]:
    arguments = Arguments.parse(outer.words, "-o -O --rcfile", until_operand=True)
    if arguments.has("-n"):
        return
    if arguments.has("-c") and arguments.operands:
        for text in spread(arguments.operands[:1]):
            yield Inline(text, outer, positional(arguments.operands[2:]))
    elif outer.stdin is not None and (arguments.has("-s") or list(arguments.operands) in ([], ["-"])):
        try:
            yield Inline("\n".join(output.fed(outer)), replace(outer, stdin=None), positional(arguments.operands))
        except CannotTell:
            yield outer
    else:
        yield outer


def _eval(outer: Command) -> Iterator[Step | None]:
    yield outer if any(isinstance(word, Unknown) for word in outer.args) else Inline(" ".join(outer.args), outer)


def _xargs(outer: Command) -> Iterator[Step | None]:
    valued = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs"
    arguments = Arguments.parse(outer.words, valued, until_operand=True)
    if file := arguments.value("-a", "--arg-file"):
        outer = replace(outer, stdin=Command("cat", (file,), outer.cwd, outer.text))
    mark = arguments.value("-I") or ("{}" if arguments.has("-i", "--replace") else None)
    whole = mark or arguments.has("-0", "--null", "-d", "--delimiter")
    items = Lazy(
        "what xargs reads", lambda: [i for line in output.fed(outer) for i in ([line] if whole else line.split())]
    )
    words = _filled(arguments.operands, mark, items) if mark else [*(arguments.operands or ["echo"]), items]
    yield command(replace(outer, stdin=None), words)


def _find(outer: Command) -> Iterator[Step | None]:
    yield outer
    for action, words, found in find.actions(outer):
        yield command(outer, ["rm", "-d", "--", found] if action == "-delete" else _filled(words, "{}", found))


def _git(outer: Command) -> Iterator[Step | None]:
    """Git's own options are taken off, and its subcommand joins the program's name."""
    arguments = Arguments.parse(outer.words, "-C -c --git-dir --work-tree --namespace", until_operand=True)
    for folder in arguments.values("-C"):
        outer = replace(outer, cwd=outer.moved(folder))
    if tree := arguments.value("--work-tree") or outer.variables.get("GIT_WORK_TREE"):
        outer = replace(outer, cwd=outer.moved(tree))
    words = [*spread(arguments.operands[:1]), *arguments.operands[1:]]
    if words and not {"--help", "-h"} & set(words[1:2]):
        yield replace(outer, program=f"git {words[0]}", words=tuple(words[1:]))


def _filled(words: Sequence[str], mark: str, items: Lazy) -> list[str]:
    def fill(word: str) -> str:
        def values() -> Iterator[str]:
            return (word.replace(mark, item) for item in items.values())

        return Lazy(word, values) if mark in word and not isinstance(word, Unknown) else word

    return [fill(word) for word in words]


OPENERS: dict[str, Callable[[Command], Iterator[Step | None]]] = {
    **dict.fromkeys(SHELLS, _shell),
    "eval": _eval,
    "find": _find,
    "git": _git,
    "xargs": _xargs,
}
