"""Random dialogues, over several runs in one session. Whatever is said, the promises hold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import epistemics
from tests.player import QUOTES, RESULT, Player, gap, mismatch

SUBJECTS = st.sampled_from("abcd")
GAPS = st.builds(
    gap,
    SUBJECTS,
    st.sampled_from(["procedural", "assumption"]),
    irreversible=st.booleans(),
    blocked_by=st.lists(SUBJECTS, max_size=1),
    fingerprint=st.sampled_from([None, "1", "2"]),
)
MISMATCHES = st.builds(mismatch, st.sampled_from(list(QUOTES)), st.sampled_from(["critical", "significant", "minor"]))
REPLIES = {
    ("syneidesis", "scan"): st.fixed_dictionaries({"gaps": st.lists(GAPS, max_size=3), "high_impact": st.booleans()}),
    ("epharmoge", "scan"): st.fixed_dictionaries({"mismatches": st.lists(MISMATCHES, max_size=3)}),
    ("epharmoge", "assess"): st.fixed_dictionaries({"conflicts": st.lists(st.sampled_from(["m1", "m2", "m9"]))}),
    ("epharmoge", "adapt"): st.sampled_from([{"result": RESULT}, {"error": "no"}]),
}
OPTIONS = "covered dismiss revise silence next confirm adapt dismiss-all accept reopen exit".split()


def move(play, data):
    before = play.step
    try:
        if before.question:
            play.answer(data.draw(st.sampled_from([*play.options * 4, *OPTIONS])), "words")
        else:
            play.reply(**data.draw(REPLIES[before.protocol, before.request.kind]))
    except epistemics.BadInput:
        assert play.client.step(before.run) == before
    assert [task.id for task in play.step.tasks[: len(before.tasks)]] == [task.id for task in before.tasks]


def check(play):
    step = play.step
    assert (step.request is None) != (step.outcome is None)
    assert play.client.step(step.run) == step == epistemics.replay(play.log).step
    unjudged = [task for task in step.tasks if task.status in ("pending", "in_progress")]
    if step.question and step.question.task:
        assert [task.id for task in step.tasks if task.status == "in_progress"] == [step.question.task]
    if step.proceed:
        assert step.request is None
        assert all(task.severity != "critical" for task in unjudged)
        assert not unjudged or (step.outcome == "exited" and step.stakes in (None, "low"))
        assert step.stakes != "high" or "closed" not in play.fates


@pytest.mark.campaign
@given(st.data())
def test_any_dialogue_keeps_the_promises(data):
    play = Player()
    for _ in range(3):
        if data.draw(st.booleans()):
            play.start(data.draw(st.sampled_from(["drop table a", "drop table b"])))
        else:
            play.review()
        for _ in range(12):
            if play.step.request:
                move(play, data)
                check(play)
