"""Steps in order: what the commands before this one have put somewhere safe. `git stash && git reset` loses nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import NamedTuple
from weakref import WeakKeyDictionary

from epistemics.adapters.evaluators.gap.probes.disposable import is_excluded
from epistemics.adapters.evaluators.gap.shell import output
from epistemics.adapters.evaluators.gap.shell.command import APPENDS, WRITES, CannotTell, Command, known
from epistemics.adapters.workspace.git import Entry, Repository

_ARCHIVERS = ("tar", "zip")
_TRANSFERRERS = frozenset(("cp", "git mv", "mv", "rsync", "scp", *_ARCHIVERS))
COMMIT_VALUED = "-m -F -c -C -t --message --file --author --date --template --fixup --squash --trailer --cleanup"


@dataclass
class Tree:
    """Which changed paths are by now staged whole, committed or stashed."""

    repository: Repository
    entries: Sequence[Entry]
    staged: set[str]
    committed: set[str] = field(default_factory=set)
    unstaged: set[str] = field(default_factory=set)  # taken out of the index again
    took_index: bool = False  # a commit has recorded the index as it stood
    replaced: set[str] = field(default_factory=set)  # deleted, or resolved by taking one side of a conflict
    ignored: set[str] = field(default_factory=set)  # by a line added to .gitignore
    patched: set[str] = field(default_factory=set)
    stashes: list[set[str]] = field(default_factory=list)

    def matching(self, command: Command, pathspecs: Sequence[str], kinds: Sequence[str]) -> set[str]:
        entries = self.entries
        if pathspecs:
            entries = self.repository.status([*map(known, pathspecs)], cwd=command.folder, ignored="ignored" in kinds)
        return {entry.path for entry in entries if entry.kind in kinds or entry.path in self.staged}

    def restaged(self, entry: Entry) -> Entry:
        """As `git status` would have it by now."""
        if entry.kind != "tracked" and entry.path in self.staged:
            return Entry(entry.path, "tracked", staged="A")
        if entry.path in self.unstaged and entry.staged == "M":
            return replace(entry, staged=".", unstaged="M")
        return entry


def after(
    repository: Repository, entries: Sequence[Entry], earlier: Sequence[Command], *, always: bool = False
) -> Tree:
    tree = Tree(repository, entries, staged={entry.path for entry in entries if entry.staged != "." == entry.unstaged})
    for command in earlier if entries or always else ():
        if command.program in _STEPS and command.cwd and Repository.around(command.cwd) == repository:
            try:
                _STEPS[command.program](tree, command)
            except CannotTell:
                continue  # We cannot count on it having saved anything.
    return tree


def still_unsaved(repository: Repository, entries: Sequence[Entry], earlier: Sequence[Command]) -> list[Entry]:
    tree = after(repository, entries, earlier)
    saved = tree.committed.union(tree.patched, *tree.stashes)
    return [tree.restaged(entry) for entry in entries if entry.path not in saved]


def holding(paths: Iterable[Path], earlier: Sequence[Command]) -> list[Path]:
    """Where the content that these paths would hold is now: less what is copied away, plus what is moved in."""
    doomed = set(paths)
    transfers = _transfers(earlier) if doomed else []
    for transfer in reversed(transfers):
        if transfer.moves and not doomed.isdisjoint(transfer.into):
            doomed |= transfer.sources
    safe = {source for transfer in transfers if doomed.isdisjoint(transfer.into) for source in transfer.sources}
    return [path for path in sorted(doomed) if not _is_among(path, safe)]


def copied_away(path: Path, earlier: Sequence[Command]) -> bool:
    """Whether an earlier step moved, copied or archived this path, or a folder around it."""
    return _is_among(path, {source for transfer in _transfers(earlier) for source in transfer.sources})


def _is_among(path: Path, tops: set[Path]) -> bool:
    return bool(tops) and not tops.isdisjoint(_lineage(path))


class _Transfer(NamedTuple):
    sources: frozenset[Path]
    into: frozenset[Path]  # the destination, and the folders around it
    moves: bool


_READ: WeakKeyDictionary[Command, _Transfer | None] = WeakKeyDictionary()  # Every later step asks about each.


def _transfers(earlier: Sequence[Command]) -> list[_Transfer]:
    steps = (step for step in earlier if step.program in _TRANSFERRERS)
    return [found for step in steps if (found := _READ.get(step) or _READ.setdefault(step, _transfer(step)))]


def _transfer(step: Command) -> _Transfer | None:
    arguments = step.arguments("-C --exclude" + " -t --target-directory" * (step.program in ("cp", "mv")))
    words = [*arguments.operands, *filter(None, arguments.values("-t", "--target-directory"))]
    if step.program == "tar" and not re.match(r"-?[a-z]*c|--create", "".join(step.args[:1])):
        return None
    if step.program == "tar" and not step.args[0].startswith("-"):
        words.pop(0)
    if len(words) > 1 and "/dev/null" not in words:
        dest = words.pop(0 if step.program in _ARCHIVERS else -1)
        with suppress(CannotTell):
            return _Transfer(frozenset(map(step.path, words)), _lineage(step.path(dest)), step.program.endswith("mv"))
    return None


def _lineage(path: Path) -> frozenset[Path]:
    return frozenset((path, *path.parents))


def _patch(tree: Tree, command: Command) -> None:
    """`git diff > file` keeps what it shows."""
    diff = command.stdin
    if isinstance(diff, Command) and diff.program == "git diff" and not diff.arguments().options:
        words = [word for word in diff.arguments().operands if word != "HEAD"]
        shown = tree.matching(diff, words, ["tracked"])
        tree.patched |= shown if "HEAD" in diff.args else shown - {e.path for e in tree.entries if e.staged != "."}


def _add(tree: Tree, command: Command) -> None:
    arguments = command.arguments()
    kinds = ["tracked"]
    if not arguments.has("-u", "--update"):
        kinds += ["untracked", "ignored"] if arguments.has("-f", "--force") else ["untracked"]
    everything = arguments.has("-A", "--all", "-u", "--update")
    if (arguments.operands or everything) and not arguments.has("-n", "--dry-run", "-p", "--patch", "-i", "-N"):
        added = tree.matching(command, arguments.operands, kinds) - (set() if "ignored" in kinds else tree.ignored)
        tree.staged |= added
        tree.unstaged -= added


def _ignore(tree: Tree, command: Command) -> None:
    if command.path(command.args[0]) == tree.repository.root / ".gitignore" and isinstance(command.stdin, Command):
        patterns = output.lines(command.stdin)
        new = (entry.path for entry in tree.entries if entry.kind == "untracked")
        tree.ignored |= {path for path in new if is_excluded(PurePath(path), patterns)}


def _delete(tree: Tree, command: Command) -> None:
    paths = {command.path(word) for word in command.arguments().operands}
    new = ((entry.path, tree.repository.root / entry.path) for entry in tree.entries if entry.kind == "untracked")
    tree.replaced |= {name for name, path in new if not paths.isdisjoint((path, *path.parents))}


def _take_a_side(tree: Tree, command: Command) -> None:
    arguments = command.arguments()
    if arguments.has("--ours", "--theirs"):
        tree.replaced |= tree.matching(command, arguments.operands, ["tracked"])


def _unstage(tree: Tree, command: Command) -> None:
    arguments = command.arguments()
    _take_a_side(tree, command)
    if command.program == "git reset" or arguments.has("--staged", "-S", "--cached"):
        taken = tree.matching(command, [word for word in arguments.operands if word != "HEAD"], ["tracked"])
        tree.staged -= taken
        tree.unstaged |= taken - tree.committed


def _commit(tree: Tree, command: Command) -> None:
    arguments = command.arguments(COMMIT_VALUED)
    if arguments.has("--dry-run", "-p", "--patch", "--interactive"):
        return
    if arguments.operands or arguments.has("-a", "--all"):
        tree.committed |= tree.matching(command, arguments.operands, ["tracked"])
    else:
        tree.took_index = True
        tree.committed |= tree.staged


def _stash(tree: Tree, command: Command) -> None:
    arguments = command.arguments("-m --message")
    named = bool(arguments.operands) and arguments.dashes != 0
    verb, *pathspecs = arguments.operands if named else ("push", *arguments.operands)
    if verb in ("push", "save") and not arguments.has("-p", "--patch", "-S", "--staged"):
        kinds = ["tracked"]
        if arguments.has("-u", "--include-untracked", "-a", "--all"):
            kinds += ["untracked", "ignored"] if arguments.has("-a", "--all") else ["untracked"]
        tree.stashes.append(tree.matching(command, pathspecs if verb == "push" else (), kinds))
    elif verb in ("pop", "drop", "clear") and tree.stashes:
        del tree.stashes[0 if verb == "clear" else -1 :]


_STEPS: dict[str, Callable[[Tree, Command], None]] = {
    **dict.fromkeys(("git reset", "git restore", "git rm"), _unstage),
    APPENDS: _ignore,
    WRITES: _patch,
    "git add": _add,
    "git checkout": _take_a_side,
    "git commit": _commit,
    "git stash": _stash,
    "rm": _delete,
}
