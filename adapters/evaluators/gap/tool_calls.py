"""A file write or edit as a host sends it, in JSON, read into the command that has the same effect."""

import json
import os
from pathlib import Path
from typing import Any

from epistemics.adapters.evaluators.gap import shell
from epistemics.adapters.evaluators.gap.shell.command import EDITS, TOOL, WRITES, Command
from epistemics.adapters.evaluators.gap.shell.reader import Script
from epistemics.adapters.workspace.text import text_or_none

# Hosts differ in what they call the same fields.
_INPUT = ("tool_input", "input", "arguments")
_PATH = ("file_path", "path", "notebook_path", "filePath")
_CONTENT = ("content", "file_text", "contents")
_OLD, _NEW = ("old_string", "old_str", "oldText"), ("new_string", "new_str", "newText")


def read(action: str, cwd: Path) -> Script | None:
    """None unless the action is a JSON object, which no shell command is."""
    try:
        call = json.loads(action) if action.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(call, dict):
        return None
    fields = next((call[name] for name in _INPUT if isinstance(call.get(name), dict)), call)
    tool, path = str(call.get("tool_name") or call.get("name") or "tool"), _text(fields, _PATH)
    other = Script([Command(TOOL, (tool,), cwd, f"{tool} {json.dumps(fields)}", stdin=json.dumps(fields))])
    if path is None:
        text = _text(fields, ("command", "cmd"))
        return shell.read(text, cwd) if text else other
    if (content := _text(fields, _CONTENT)) is not None:
        return Script([Command(WRITES, ("./" * path.startswith("-") + path,), cwd, f"{tool} {path}", stdin=content)])
    edits = fields["edits"] if isinstance(fields.get("edits"), list) else [fields]
    edits = [edit for edit in edits if isinstance(edit, dict) and _text(edit, _OLD)]
    if not edits and "delete" in tool.lower() and os.path.lexists(cwd / path):
        return Script([Command("rm", ("-r", "--", path), cwd, f"{tool} {path}")])
    if not edits:
        return other
    content = text_or_none(cwd / path) or ""
    for edit in edits:
        content = content.replace(str(_text(edit, _OLD)), _text(edit, _NEW) or "", -1 if edit.get("replace_all") else 1)
    return Script([Command(EDITS, (path,), cwd, f"{tool} {path}", stdin=content)])


def _text(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)
