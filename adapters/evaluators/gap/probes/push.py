"""What a `git push` would do to each ref of its remote."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from epistemics.adapters.evaluators.gap.probes import commits
from epistemics.adapters.evaluators.gap.shell.command import Command, known
from epistemics.adapters.workspace.git import Repository


@dataclass(frozen=True)
class Update:
    remote: str
    name: str
    source: str | None  # None deletes it
    forced: bool
    is_tag: bool = False

    @property
    def tracking(self) -> str:
        return f"{self.remote}/{self.name}"


def updates(repository: Repository, command: Command) -> Iterator[Update]:
    arguments = command.arguments(commits.PUSH_VALUED)
    if arguments.has("-n", "--dry-run"):
        return
    head = commits.head(repository, command)
    remote, *specs = [known(word) for word in arguments.operands] or [_setting(repository, head, "remote") or "origin"]
    mirrors = arguments.has("--mirror") or (not specs and _remote(repository, remote, "mirror") == ["true"])
    forced = mirrors or arguments.has("-f", "--force", "--force-with-lease")
    configured = _remote(repository, remote, "push")
    tags = _refs(repository, "refs/tags") if specs or arguments.has("--tags") else []
    if mirrors or arguments.has("--all", "--branches"):
        specs += _refs(repository, "refs/heads")
    if mirrors or arguments.has("--prune"):
        gone = set(_refs(repository, f"refs/remotes/{remote}")) - {"HEAD", *_refs(repository, "refs/heads")}
        specs += [f":{name}" for name in sorted(gone)]
    if arguments.has("--tags"):
        specs += tags
    elif not specs and configured:
        branches = _refs(repository, "refs/heads")
        specs = [spec.replace("*", name) for spec in configured for name in (branches if "*" in spec else [""])]
    elif not specs and head.branch:
        specs = [f"HEAD:{_setting(repository, head, 'merge') or head.branch}"]
    for spec in (spec for spec in specs if spec != "tag"):
        source, colon, dest = spec.removeprefix("+").partition(":")
        dest = dest if colon else (head.branch or "") if source == "HEAD" else source
        name = dest.removeprefix("refs/heads/").removeprefix("refs/tags/")
        mapped = (item[1:].partition(":")[0] for item in configured if item.startswith("+") and not colon)
        plus = spec.startswith("+") or any(fnmatchcase(f"refs/heads/{name}", pattern) for pattern in mapped)
        source = head.revision if source in ("HEAD", head.branch) else commits.revision(source)
        deletes = not source or arguments.has("-d", "--delete")
        is_tag = dest.startswith("refs/tags/") or name in tags
        yield Update(remote, name, None if deletes else source, forced or plus, is_tag)


def may_force(repository: Repository) -> bool:
    """Whether the settings could make a plain push a forced one."""
    found = repository.lines("config", "--get-regexp", r"^remote\..*\.(push|mirror)$", r"^(\+|true)", ok=(0, 1))
    return bool(found)


def _remote(repository: Repository, remote: str, name: str) -> list[str]:
    return repository.lines("config", "--get-all", f"remote.{remote}.{name}", ok=(0, 1))


def _setting(repository: Repository, head: commits.Head, name: str) -> str:
    return commits.setting(repository, f"branch.{head.branch}.{name}") if head.branch else ""


def _refs(repository: Repository, prefix: str) -> list[str]:
    names = repository.lines("for-each-ref", "--format=%(refname)", prefix)
    return [name.removeprefix(f"{prefix}/") for name in names]
