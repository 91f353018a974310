"""Claude Code's own files: where they are, and how to read and write them without harm."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal

from epistemics.adapters.workspace.git import Repository
from epistemics.adapters.workspace.text import read_text, text_or_none
from epistemics.fsm.errors import BadInput

Scope = Literal["user", "project"]


def folder(scope: Scope) -> Path:
    if scope == "user":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    repository = Repository.around(Path.cwd())
    return (repository.root if repository else Path.cwd()) / ".claude"


def read_settings(file: Path) -> dict[str, Any]:
    text = read_text(file) if os.path.lexists(file) else ""
    try:
        settings = json.loads(text if text.strip() else "{}")
        if not isinstance(settings, dict) or not _are_hooks(settings.get("hooks", {})):
            raise ValueError("it is not in the form of Claude Code's settings")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} cannot be read, and was left as it is: {error}; correct it, then retry") from None
    return settings


def write_settings(file: Path, settings: dict[str, Any]) -> None:
    indent = re.search(r'^([ \t]+)"', text_or_none(file) or "", re.MULTILINE)
    write(file, json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n")


def write(file: Path, text: str) -> None:
    """Whole or not at all, through a link if it is one, and with the permissions that it had."""
    file = Path(os.path.realpath(file))
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        try:
            draft.write_text(text, "utf-8", "backslashreplace")
            draft.chmod(file.stat().st_mode if file.exists() else 0o644)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}; fix that, then retry") from None


def _are_hooks(hooks: object) -> bool:
    return isinstance(hooks, dict) and all(
        isinstance(groups, list) and all(isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups)
        for groups in hooks.values()
    )
