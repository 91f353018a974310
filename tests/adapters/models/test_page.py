"""The examples in docs/models.md run."""

import re
import shlex
from pathlib import Path

from epistemics import scoring
from epistemics.adapters.hosts.cli import main
from tests.model_server import finds, gap, replies
from tests.support import ROOT


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", (ROOT / "docs/models.md").read_text("utf-8"), re.M | re.S)[1]


def test_the_commands(server):
    *_, decision, result = (shlex.split(line)[1:] for line in block("sh").splitlines())
    for name in "reply.md", "rules.md":
        Path(name).write_text("words")
    server.play(finds(gap("in full")), replies(mismatches=[]), replies())
    assert (main(decision), main(result), len(server.requests)) == (3, 3, 3)


def test_the_model_object(server, capsys):
    server.play(finds(gap("84")))
    exec(block("python"), {})
    assert (capsys.readouterr().out, server.requests[0]["temperature"]) == ("Is that right?\n", 0)


def test_the_corpus():
    Path("cases.jsonl").write_text(block("json"))
    assert [outcome.verdict for outcome in scoring.score("cases.jsonl").outcomes] == ["missed", "quiet", "found"]
