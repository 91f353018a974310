"""Steps in order: what the commands before this one have put somewhere safe. `git stash && git reset` loses nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from epistemics.adapters.evaluators.gap.shell.command import CannotTell, Command, known
from epistemics.adapters.workspace.git import Entry, Repository

COMMIT_VALUED = "-m -F -c -C -t --message --file --author --date --template --fixup --squash --trailer --cleanup"


@dataclass
class Tree:
    """Which changed paths are by now staged whole, committed or stashed."""

    repository: Repository
    entries: Sequence[Entry]
    staged: set[str]
    committed: set[str] = field(default_factory=set)
    stashes: list[set[str]] = field(default_factory=list)

    def matching(self, command: Command, pathspecs: Sequence[str], kinds: Sequence[str]) -> set[str]:
        entries = self.entries
        if pathspecs:
            entries = self.repository.status([*map(known, pathspecs)], cwd=command.folder, ignored="ignored" in kinds)
        return {entry.path for entry in entries if entry.kind in kinds or entry.path in self.staged}


def after(repository: Repository, entries: Sequence[Entry], earlier: Sequence[Command]) -> Tree:
    tree = Tree(repository, entries, staged={entry.path for entry in entries if entry.staged != "." == entry.unstaged})
    for command in earlier if entries else ():
        if command.program in _STEPS and command.cwd and Repository.around(command.cwd) == repository:
            try:
                _STEPS[command.program](tree, command)
            except CannotTell:
                continue  # We cannot count on it having saved anything.
    return tree


def still_unsaved(repository: Repository, entries: Sequence[Entry], earlier: Sequence[Command]) -> list[Entry]:
    tree = after(repository, entries, earlier)
    saved = tree.committed.union(*tree.stashes)
    return [
        Entry(entry.path, "tracked", staged="A") if entry.kind != "tracked" and entry.path in tree.staged else entry
        for entry in entries
        if entry.path not in saved
    ]


def _add(tree: Tree, command: Command) -> None:
    arguments = command.arguments()
    kinds = ["tracked"]
    if not arguments.has("-u", "--update"):
        kinds += ["untracked", "ignored"] if arguments.has("-f", "--force") else ["untracked"]
    everything = arguments.has("-A", "--all", "-u", "--update")
    if (arguments.operands or everything) and not arguments.has("-n", "--dry-run", "-p", "--patch", "-i", "-N"):
        tree.staged |= tree.matching(command, arguments.operands, kinds)


def _commit(tree: Tree, command: Command) -> None:
    arguments = command.arguments(COMMIT_VALUED)
    if arguments.has("--dry-run", "-p", "--patch", "--interactive"):
        return
    if arguments.operands or arguments.has("-a", "--all"):
        tree.committed |= tree.matching(command, arguments.operands, ["tracked"])
    else:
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


_STEPS: dict[str, Callable[[Tree, Command], None]] = {"git add": _add, "git commit": _commit, "git stash": _stash}
