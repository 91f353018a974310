"""docs/service.md says what the service does."""

import json
import os
import re
import subprocess

from epistemics.adapters.hosts.http import limits
from tests.support import ROOT, require

PAGE = (ROOT / "docs/service.md").read_text("utf-8")


def test_it_lists_every_route(served):
    paths = served.http.get("/openapi.json").json()["paths"]
    real = {f"{method.upper()} {path.format(run='RUN', request='REQUEST')}" for path in paths for method in paths[path]}
    assert set(re.findall(r"`((?:GET|POST) /\S+)`", PAGE)) == real


def test_it_states_the_limits():
    stated = [
        f"over {limits.BODY / 1e6:g} MB",
        f"over {limits.BODY_SECONDS:g} seconds to arrive",
        f"over {limits.PAGE} runs",
        f"`wait` is over {limits.WAIT:g} seconds",
        f"{limits.WAITERS:,} long polls",
        f"over {limits.RATE:g} requests a second",
        f"burst of {limits.RATE * limits.BURST_SECONDS:,.0f}",
    ]
    assert [words for words in stated if words not in PAGE] == []


def test_its_request_is_asked_about_as_unchecked(served):
    require("curl")
    (example,) = re.findall(r"```sh\n(curl .*?)```", PAGE, re.DOTALL)
    env = os.environ | served.env() | {"no_proxy": "*"}
    step = json.loads(subprocess.run(["sh", "-c", example], env=env, capture_output=True, check=True).stdout)
    assert (step["stakes"], "unchecked" in step["request"]["question"]) == ("high", True)
