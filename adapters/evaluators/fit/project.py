"""The project as it is on disk: the context that a change has to fit."""

import os
import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, TypeVar

from epistemics.adapters.evaluators.fit.facts import Citation
from epistemics.adapters.workspace.git import Repository
from epistemics.adapters.workspace.text import text_or_none

T = TypeVar("T")


@dataclass
class Project:
    repository: Repository
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def files(self) -> frozenset[str]:
        """Every path that git tracks or would track."""
        return frozenset(self.repository.lines("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def names_in(self, folder: PurePosixPath) -> list[str]:
        return self._folders.get(str(folder), [])

    def text(self, path: str | PurePosixPath) -> str | None:
        """None for a file that is missing, binary or huge, or a link that leads out of the project."""
        file = self.repository.root / path
        inside = os.path.commonpath([os.path.realpath(file), self.repository.root]) == str(self.repository.root)
        return text_or_none(file) if inside else None

    def cite(self, path: str | PurePosixPath, pattern: str) -> Citation:
        """The first line of a file that matches, or else its first line."""
        lines = [line.strip() for line in (self.text(path) or "").splitlines() if line.strip()] or ["(empty)"]
        return Citation(str(path), next((line for line in lines if re.search(pattern, line)), lines[0])[:300])

    def once(self, read: Callable[..., T], *args: Hashable) -> T:
        """`read(project, *args)`, worked out once for the whole scan."""
        if (read, args) not in self._memo:
            self._memo[read, args] = read(self, *args)
        result: T = self._memo[read, args]
        return result

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in sorted(self.files):
            folder, _, name = path.rpartition("/")
            folders.setdefault(folder or ".", []).append(name)
        return folders


def folders_above(path: str) -> Iterator[PurePosixPath]:
    """From the file's own folder up to the root: the nearest manifest wins."""
    return iter(PurePosixPath(path).parents)
