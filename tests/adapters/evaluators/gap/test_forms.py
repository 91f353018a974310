"""Actions that are not shell text: tool calls and plans."""

import pytest

NOTES = "".join(f"Decision {number}\n" for number in range(30))
PLAN = """\
# Export

## Phase 1
- [x] Add the model, then `git checkout -- src`
- [ ] Backfill the totals

## Phase 2
- [ ] Add the endpoint; never run `git reset --hard` here
- Format: TBD

## Out of scope
- [ ] Imports
"""


@pytest.mark.parametrize(
    ("fields", "asks"),
    [
        ({"file_path": "notes.md", "content": "# Notes\n"}, True),
        ({"file_path": "notes.md", "content": NOTES + "One more\n"}, False),
        ({"file_path": "new.md", "content": "git reset --hard"}, False),
        ({"file_path": "README.md", "content": ""}, False),
        ({"file_path": "notes.md", "old_string": "Decision 7", "new_string": "Ruling 7"}, False),
        ({"file_path": "notes.md", "edits": [{"old_string": NOTES, "new_string": ""}]}, True),
        ({"path": "notes.md", "command": "create", "file_text": ""}, True),
        ({"command": "rm notes.md"}, True),
        ({"file_path": "notes.md"}, False),
    ],
)
def test_a_tool_call(shop, cited, fields, asks):
    shop.write({"notes.md": NOTES})
    assert ("notes.md: never committed" in cited({"tool_name": "Tool", "tool_input": fields})) == asks


def test_a_secret_in_a_tool_call_is_masked(shop, client):
    step = client.gap({"file_path": "a.py", "content": 'TOKEN = "hunter2"\n'}, cwd=shop.path)
    assert "hunter2" not in "".join(client.log(step.run))


@pytest.mark.parametrize(
    ("boundary", "items"),
    [
        ("implementation", ["Format: TBD"]),
        ("phase", ["Format: TBD", "Backfill the totals"]),
        ("commit", ["Format: TBD", "Backfill the totals", "Add the endpoint; never run `git reset --hard` here"]),
    ],
)
@pytest.mark.parametrize("saved", [PLAN, PLAN.replace("\n", "\r\n").replace("[x]", "[X]")])
def test_each_boundary_has_its_loose_ends(shop, cited, saved, boundary, items):
    shop.sh("echo '# edit' >> src/app.py")
    assert cited(saved, boundary=boundary, host_approves_plan=True).splitlines() == items


@pytest.mark.parametrize(
    ("plan", "asks"),
    [
        ("1. Start clean with `git reset --hard`.", True),
        ("```sh\ncd src\nrm app.py\n```", True),
        ("```console\n$ git restore .\nit's done\n```", True),
        ("1. Replace `rm -rf src` with a safer script.", False),
        ("1. Add `git reset --hard` to the README.", False),
        ("1. The loader maps `config > src/app.py`.", False),
        ("1. Then `DELETE FROM orders`.", True),
        ("1. Run `git stash`.\n2. Then `git reset --hard`.", False),
        ("```python\nrm = 'src/app.py\n```\nCall `rm(path)`.", False),
    ],
)
def test_the_commands_of_a_plan(shop, cited, plan, asks):
    shop.sh("echo '# edit' >> src/app.py")
    assert bool(cited(plan, boundary="phase")) == asks


def test_a_deferred_gap_comes_back_at_the_next_boundary(shop, client):
    step = client.gap("git reset --hard", session="s", cwd=shop.write({"README.md": "x"}).path)
    client.answer(step.run, step.request.id, "silence")
    assert "README.md" in client.gap("All done.", boundary="commit", session="s", cwd=shop.path).question.question


PATCH = "*** Begin Patch\n*** {}\n*** End Patch"


@pytest.mark.parametrize(
    ("call", "asks"),
    [
        ({"name": "shell", "arguments": {"command": ["bash", "-lc", "rm docs/notes.md"]}}, True),
        ({"name": "shell", "arguments": {"command": ["echo", "a; rm docs/notes.md"]}}, False),
        ({"function": {"name": "shell", "arguments": '{"command": "rm docs/notes.md"}'}}, True),
        ('\ufeff{"tool_input": "{\\"command\\": \\"rm docs/notes.md\\"}"}', True),
        ({"arguments": {"command": "rm notes.md", "workdir": "docs"}}, True),
        ({"cwd": "docs", "tool_input": {"file_path": "notes.md", "content": ""}}, True),
        ({"cwd": "src", "tool_input": {"command": "rm docs/notes.md"}}, False),
        ({"name": "apply_patch", "input": PATCH.format("Delete File: docs/notes.md")}, True),
        ({"command": ["apply_patch", PATCH.format("Add File: docs/notes.md\n+New")]}, True),
        ({"name": "apply_patch", "input": PATCH.format("Update File: docs/notes.md\n@@\n-Decision 1\n+One")}, False),
        (f"apply_patch <<'E'\n{PATCH.format('Delete File: docs/notes.md')}\nE", True),
        (PATCH.format("Delete File: docs/notes.md"), True),
    ],
)
def test_each_hosts_form_of_a_call(shop, cited, call, asks):
    shop.write({"docs/notes.md": NOTES})
    assert ("docs/notes.md: never committed" in cited(call)) == asks


@pytest.mark.parametrize("command", [7, {"run": "rm x"}, [["rm"], "x"]])
def test_a_command_that_is_no_text_is_not_taken_for_harmless(cited, command):
    assert "neither text nor a list" in cited({"tool_input": {"command": command}})


def test_a_plans_sql_is_read_and_cited_as_the_plans(shop, client):
    question = client.gap("Tidy up:\n\n```sql\nDROP TABLE orders;\n```", boundary="phase", cwd=shop.path).question
    assert "From the plan:\n  DROP TABLE orders" in question.context
