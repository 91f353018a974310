"""Good requests with one value made odd. Each is taken or refused, and whatever was taken can be shown and replayed."""

import json

import pytest

import epistemics
from tests.adapters.hosts.http.web.site import sign_in
from tests.player import ACTION, CONTEXT, HIGH, RESULT, gap, mismatch
from tests.support import SCALE

ODD = ["\ud800", "\0", "", " ", "a\u2028b", 10**30, -1, float("inf"), None, [], {}, [[]], {"\ud800": "\ud800"}]
USAGE = [{"model": "m", "input_tokens": 1, "cost": 0.5}]
SCAN = {"gaps": [gap("backup", rationale="why", fingerprint="f", blocked_by=["other"])], **HIGH}
FOUND = {"mismatches": [mismatch("port", key="k")], "resolved": []}
START = {"said": "do it", "cwd": "/srv/shop", "evaluator": "embedded"}
GAP = START | {"action": ACTION, "identity": "i", "own_files": ["a"], "attested": SCAN, "usage": USAGE}
FILES = {"form": "change", "text": RESULT, "files": ["a"], "base": "b", "paths": ["a"], "outside": {"a": "b"}}
FIT = START | {"result": FILES, "context": CONTEXT, "project": "p", "already_raised": ["k"]}
HOSTED = {"evaluator": "host", "result": RESULT, "context": CONTEXT}
ATTESTED = {"trigger": "scanned", "digest": "d", "rejected": [{"subject": "s", "reason": "r"}], "usage": USAGE}
REQUESTS = {  # what starts the run, if there must be one; the route; and its body
    "gap": (None, "gap", GAP | {"session": "s"}),
    "contextualize": (None, "contextualize", FIT),
    "mark": (None, "marks", {"session": "s", "name": "n", "value": "v"}),
    "answer": (("gap", GAP), "answer", {"option": "covered", "text": "yes", "relayed": False}),
    "gap reply": (("gap", {"action": ACTION, "evaluator": "host"}), "reply", SCAN),
    "fit reply": (("contextualize", HOSTED), "reply", FOUND),
    "attest": (("contextualize", FIT), "attest", ATTESTED | {"input": FOUND}),
}


def made_odd(value):
    yield from ODD
    if isinstance(value, dict):
        yield from (value | {key: odd} for key in value for odd in made_odd(value[key]))
    if isinstance(value, list) and value:
        yield from ([odd] for odd in made_odd(value[0]))


@pytest.mark.campaign
@pytest.mark.parametrize("name", REQUESTS)
def test_no_odd_value_is_a_server_error(served, name):
    (start, route, good), runs, statuses = REQUESTS[name], set(), set()
    headers = served.headers("oncall" if route == "answer" else "bot") | {"Content-Type": "application/json"}
    path = None if start else f"/v1/{route}"
    for body in [good, *made_odd(good)][:: max(1, 12 // SCALE)]:
        if path is None:
            step = served.post("bot", f"/v1/{start[0]}", **start[1]).json()
            path = f"/v1/runs/{step['run']}/requests/{step['request']['id']}/{route}"
        reply = served.http.post(path, content=json.dumps(body), headers=headers)
        assert reply.status_code in (200, 422), (body, reply.text)
        statuses.add(reply.status_code)
        if reply.is_success and route != "marks":
            runs.add(reply.json()["run"])
            path = None if start else path
    assert statuses == {200, 422}
    sign_in(served.http, served.tokens["oncall"])
    for page in "/", "/runs", *(f"/runs/{run}" for run in runs):
        assert served.http.get(page).status_code == 200
    for run in runs:
        assert epistemics.replay(served.get("oncall", f"/v1/runs/{run}/log").text.split("\n")).runs == 1
