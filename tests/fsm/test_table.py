"""The engine runs any sound table, and refuses an unsound one when it is built."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest

from epistemics import Answer, BadInput, MemoryStore, Question, ScriptedChannel
from epistemics.fsm.driver import Driver
from epistemics.fsm.engine import Engine
from epistemics.fsm.intake import Intake
from epistemics.fsm.ledger import Ledger
from epistemics.fsm.loops import run_sync
from epistemics.fsm.model import Model
from epistemics.fsm.replay import replay
from epistemics.fsm.run import Case, Scope
from epistemics.fsm.table import ANY_WAIT, EXIT, EXPIRE, THEN, End, Exchange, Row, Silent, Table, Verdict, Waiting


class Motion(Model):
    needed: int


@dataclass(frozen=True, kw_only=True)
class Vote(Case):
    subject: Motion
    ayes: int = 0


def carried(vote):
    return vote.ayes >= vote.subject.needed


def tally(vote, answer):
    return replace(vote, ayes=vote.ayes + 1)


ASK = Exchange(
    "ask",
    lambda vote: Question(context="", question="In favour?", options=()),
    Answer,
    lambda vote, offers, workspace: Verdict(offers[0].reply.option, offers[0].reply),
)
STATES = (Silent("counting", "1"), Waiting("voting", "2", ASK), End("won", "won", True), End("lost", "lost", False))
ROWS = (
    Row("counting", THEN, carried, None, "won"),
    Row("counting", THEN, None, None, "voting"),
    Row("voting", "aye", None, tally, "counting"),
    Row(ANY_WAIT, (EXIT, EXPIRE), None, None, "lost"),
)


def table(states=STATES, rows=ROWS):
    return Table(name="vote", states=states, rows=rows, case=Vote, subject=Motion, inputs={}, view=lambda *_: {})


def drive(*answers):
    ledger = Ledger({"vote": Engine(table())}, MemoryStore(), lambda: datetime.now(UTC), lambda: "new")
    driver = Driver(ledger, Intake(ledger, {}, "", lambda cwd: None), ScriptedChannel(*answers))
    return ledger, run_sync(driver.start("vote", Scope("r", "s", "/", ()), Motion(needed=2)))


def test_a_third_protocol_runs_and_replays_on_the_same_engine():
    ledger, step = drive("aye", "aye")
    assert (step.outcome, step.proceed) == ("won", True)
    assert replay(ledger.engines, ledger.store.log("r")).step == step


def test_an_illegal_trigger_names_what_is_allowed():
    with pytest.raises(BadInput, match="voting cannot take 'nay' now; it takes aye, exit, expire"):
        drive("nay")


@pytest.mark.parametrize(
    ("states", "rows", "message"),
    [
        ((*STATES, STATES[0]), ROWS, "two states have one name"),
        (STATES, (*ROWS, Row("voting", "x", None, None, "typo")), "unknown state 'typo'"),
        (STATES, (*ROWS, Row("won", "x", None, None, "lost")), "is an end"),
        (STATES, (*ROWS, Row("voting", THEN, None, None, "won")), "only they"),
        (STATES, (*ROWS, Row("voting", "x", lambda vote: True, None, "won")), "lambda"),
        (STATES, (ROWS[1], ROWS[0], *ROWS[2:]), "after the unguarded one"),
        (STATES, (ROWS[0], *ROWS[2:]), "may fail"),
        (STATES, ROWS[:3], "no row for 'exit'"),
        ((*STATES, End("void", "void", False)), ROWS, "nothing leads to 'void'"),
    ],
)
def test_an_unsound_table_is_refused(states, rows, message):
    with pytest.raises(ValueError, match=message):
        table(states, rows)
