"""Deletions of files that git could not bring back."""

from collections.abc import Iterator
from functools import partial

from epistemics.adapters.evaluators.gap.check import Check
from epistemics.adapters.evaluators.gap.losses import ask_about
from epistemics.adapters.evaluators.gap.shell.command import Command
from epistemics.adapters.evaluators.gap.world import Unsaved, World


def _remove(command: Command, world: World, valued: str = "") -> Iterator[Unsaved]:
    arguments = command.arguments(valued)
    recursive = arguments.has("-r", "-R", "--recursive")
    if not arguments.has("--help", "--version"):
        paths = [command.path(word) for word in arguments.operands if word]
        yield from world.unsaved_under([path for path in paths if recursive or not path.is_dir()], command.earlier)


CHECK = Check(
    name="file-delete",
    summary="rm, unlink, shred or find would delete files that git could not bring back",
    looks={"rm": _remove, "unlink": _remove, "shred": partial(_remove, valued="-n -s --iterations --size")},
    ask=partial(ask_about, subject="files deleted"),
)
