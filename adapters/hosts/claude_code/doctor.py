"""Finds out whether work is really guarded, by running the installed hook as Claude Code would."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from epistemics import settings
from epistemics.adapters.hosts.claude_code import install
from epistemics.adapters.stores import open_store
from epistemics.fsm.errors import EpistemicsError
from epistemics.session import Session

Verdict = tuple[bool, str]


def examine(store: str | None = None) -> Iterator[Verdict]:
    if shutil.which("git") is None:
        yield False, "git is not on PATH; install it."
        return
    for test in _own_settings(store), _hooks():
        try:
            yield from test
        except EpistemicsError as error:
            yield False, f"{error}."


def _own_settings(url: str | None) -> Iterator[Verdict]:
    configured = settings.load(Path.cwd())
    with closing(open_store(url or configured.store)) as store:
        store.commit(None, [], [])
        yield True, "The settings are valid, and the store can be written."
        if (seconds := Session(store, "").paused_for) > 0:
            yield False, f"It is paused for {seconds / 60:.0f} more minutes; `epistemics pause 0` ends that."
    if configured.shadow:
        yield False, "Shadow mode is on, so nothing is held; unset `shadow` to be guarded."


def _hooks() -> Iterator[Verdict]:
    files = [install.folder("user") / "settings.json", *install.folder("project").glob("settings*.json")]
    found = {file: install.read_settings(file) for file in files}
    for file in (file for file, content in found.items() if content.get("disableAllHooks")):
        yield False, f"{file} sets disableAllHooks; remove that."
    commands = {
        event: {text for item in found.values() for text in install.our_commands(item, event)}
        for event in install.EVENTS
    }
    if missing := [event for event, texts in commands.items() if not texts]:
        which = "" if len(missing) == len(commands) else f" for {', '.join(missing)}"
        yield False, f"The hook is not installed{which}; run `epistemics install claude-code`."
    if len(commands["PreToolUse"]) > 1:
        yield False, "Two different installations are hooked in, and each would ask; uninstall one."
    yield from map(_trial, sorted(commands["PreToolUse"]))


def _trial(command: str) -> Verdict:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"EPISTEMICS_STORE": f"sqlite:///{scratch}/store.db", "EPISTEMICS_SHADOW": "false"}
        subprocess.run(["git", "init", "-q", project], env=env, capture_output=True)
        project.mkdir(exist_ok=True)
        (project / "unsaved.txt").write_text("A day's work.\n")
        said = []
        for action in "ls", "git clean -f":
            event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": action}}
            event |= {"session_id": "doctor", "cwd": str(project)}
            try:
                done = subprocess.run(
                    command,
                    shell=True,
                    input=json.dumps(event),
                    env=env,
                    capture_output=True,
                    text=True,
                    timeout=install.TIMEOUT,
                )
            except subprocess.TimeoutExpired:
                return False, f"{command} did not answer in {install.TIMEOUT} seconds; install it again."
            said.append(done.stdout if done.returncode == 0 else done.stderr or "It failed.")
    if not said[0] and '"deny"' in said[1] and "unsaved.txt" in said[1]:
        return True, f"{command} lets `ls` through, and holds a deletion of unsaved work."
    return (
        False,
        f"{command} does not work ({(said[0] or said[1] or 'it held nothing').strip()[:200]}); install it again.",
    )
