"""A model that cannot call tools replies by schema."""

import json

import pytest

from epistemics import Fault
from tests.model_server import NOTHING, gap, mismatch, says


@pytest.fixture
def tools_off(monkeypatch):
    monkeypatch.setenv("EPISTEMICS_MODEL_TOOLS", "Off")


def writes(fields):
    return says({"content": json.dumps(fields)})


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def unbounded(schema, field=""):
    """The fields in which a model could go on for ever."""
    if schema.get("type") in ("string", "array") and not schema.keys() & {"enum", "maxLength", "maxItems"}:
        yield field
    inner = {**schema.get("$defs", {}), **schema.get("properties", {})}
    for name, part in [*inner.items(), *([(field, schema["items"])] if "items" in schema else [])]:
        yield from unbounded(part, name)


@pytest.mark.parametrize(
    "turn", [says({"content": "No gaps."}), (500, {"error": {"message": "tools param requires --jinja flag"}})]
)
def test_with_tools_on_the_fault_names_the_way_out(client, server, turn):
    server.play(turn)
    with pytest.raises(Fault, match="set EPISTEMICS_MODEL_TOOLS=off"):
        client.gap("refund 84")


def test_only_sources_that_have_text_can_be_named(client, server, tools_off):
    server.play(writes(NOTHING | {"gaps": [gap("refund")]}))
    assert client.gap("refund 84", said="the scarf").question
    (request,) = server.requests
    schema = schema_of(request)
    assert schema["$defs"]["Evidence"]["properties"]["source"]["enum"] == ["action", "said"]
    assert (request.get("tools"), list(unbounded(schema))) == (None, [])


def test_a_server_that_ignores_the_schema_still_works(client, server, tools_off):
    gaps = [gap("refund", subject=f"order {number}", question="Sure? " * 50) for number in range(3)]
    server.play(says({"content": f"```json\n{json.dumps(NOTHING | {'gaps': gaps})}\n```"}))
    assert len(client.gap("refund 84").tasks) == 3
    (request,) = server.requests
    assert '"required": ["committed"' in "".join(message["content"] for message in request["messages"][:-1])


def test_a_fit_check_with_its_edit_bounds_all_but_the_edit(client, server, tools_off):
    edits = {"edits": [{"source": "result", "old": "8 oz", "new": "225 g"}], "summary": "Grams."}
    turns = {"mismatches": [mismatch("8 oz", "grams")]}, {}, edits, {"mismatches": []}, {}
    server.play(*map(writes, turns))
    step = client.contextualize(result="8 oz", context="grams")
    assert client.answer(step.run, step.question.id, "adapt", text="Use grams.").outcome == "contextualized"
    scan, assessment, edit, rescan = map(schema_of, server.requests[:4])
    assert [sorted(unbounded(schema)) for schema in (scan, assessment, edit)] == [[], [], ["edits", "new", "old"]]
    assert [schema["properties"]["resolved"]["maxItems"] for schema in (scan, rescan)] == [0, 1]


def test_a_file_of_the_change_can_be_named(client, server, tools_off, repo):
    repo.commit({"a.md": "In grams.\n"}).write({"a.md": "In grams.\n8 oz\n"})
    server.play(writes({"mismatches": [mismatch("8 oz", "In grams.", source="a.md")]}), writes({}))
    assert client.contextualize(cwd=repo.path).tasks
    assert "enum" not in schema_of(server.requests[0])["$defs"]["Evidence"]["properties"]["source"]
