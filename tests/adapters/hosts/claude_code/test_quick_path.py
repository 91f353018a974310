"""A call with nothing to ask never loads the machines, and is just the call that they would have let through."""

import json
import shutil
import subprocess
import sys

import pytest

from epistemics import Client
from tests.adapters.evaluators.gap.test_corpus import by_setup
from tests.adapters.evaluators.gap.test_corpus import template as template
from tests.adapters.hosts.claude_code.host import Host
from tests.support import ROOT, SCALE, Repo, epistemics

HEAVY = {"pydantic", "structlog", "transitions"}
PUT_OFF = {"hmac", "tempfile", "urllib"} | ({"inspect"} if sys.version_info < (3, 12) else set())
CORPUS = by_setup("gap.jsonl") + (by_setup("gap-own.jsonl") if SCALE > 1 else [])


def imported(event):
    done = epistemics("hook", "claude-code", input=json.dumps(event), env={"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_only_a_question_loads_the_heavy_libraries(host):
    def call(tool, name="PreToolUse", **input):
        return host.event(name, tool_name=tool, tool_input=input)

    assert {"pydantic", "transitions"} <= imported(call("Bash", command="git reset --hard"))
    quiet = [
        host.event("UserPromptSubmit", prompt="Tidy up"),
        call("Bash", command="ls && git checkout -- pyproject.toml && rm -rf build && git commit -m Save"),
        call("Write", file_path=str(host.cwd / "new.py"), content="x = 1\n"),
        call("Edit", "PostToolUse", file_path=str(host.cwd / "api.py"), old_string="1", new_string="2"),
        call("mcp__db__execute_sql", sql="SELECT 1"),
    ]
    assert [imported(event) & HEAVY for event in quiet] == [set()] * len(quiet)


def test_an_edit_loads_neither_the_shell_reader_nor_what_is_seldom_used(host):
    edit = {"file_path": str(host.cwd / "api.py"), "old_string": "1", "new_string": "2"}
    loaded = imported(host.event("PreToolUse", tool_name="Edit", tool_input=edit))
    assert "sqlite3" in loaded and not loaded & {"tree_sitter", *PUT_OFF}


def test_what_is_put_off_works_when_it_is_used():
    script = """
from epistemics.adapters.hosts.claude_code import startup
startup.shorten()
import dataclasses, pathlib, subprocess, tree_sitter_bash
from epistemics.adapters.evaluators import gap
from epistemics.fsm.memory import Memory, Note

assert dataclasses.asdict(Note("a")) == {"topic": "a", "key": "", "value": ""}
assert len({Note("a"), Note("a"), Note("b")}) == 2 and "recalled=()" in repr(Memory())
assert pathlib.Path("/a b").as_uri() == "file:///a%20b" and "@comment" in tree_sitter_bash.HIGHLIGHTS_QUERY
assert "SIGTERM" in str(subprocess.CalledProcessError(-15, "git"))
assert gap.commands("rm $(mktemp) pyproject.t*", pathlib.Path.cwd())[-1].args[1] == "pyproject.toml"
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.campaign
@pytest.mark.parametrize("cases", CORPUS, ids=lambda cases: cases[0]["id"])
def test_it_agrees_with_the_machine(cases, template, tmp_path, client):
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)
    repo = Repo(tmp_path / "work")
    setup = ["unset ${!GIT_AUTHOR_*} ${!GIT_COMMITTER_*}", "git update-index --refresh", *cases[0]["setup"]]
    repo.sh("\n".join(setup))
    with Client() as hooks:
        for case in cases:
            host = Host(repo.path, case["id"])
            host.say(case["said"])
            refusal = host.bash(case["action"])
            step = client.gap(case["action"], said=case["said"], cwd=repo.path)
            found = [run.tasks for run in hooks.runs(session=case["id"])]
            assert (refusal is None, found) == (step.proceed, [step.tasks] if step.tasks else []), case["id"]
