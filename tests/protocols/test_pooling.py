"""Several evaluators on one scan: each can add, and only our own checks can close what they raised."""

import json
from unittest import mock

import pytest

from epistemics import BadInput
from epistemics.adapters.evaluators.embedded import EmbeddedEvaluator
from tests.player import LOW, Player, Replies, cite, gap, mismatch


def pooled(first):
    """The caller gives the second reply."""
    return Player(evaluator=[Replies(first), "host"])


def rejections(play):
    inputs = (record["input"] for record in map(json.loads, play.log) if record["input"])
    return [(each["subject"], each["reason"]) for given in inputs for each in given.get("rejected", ())]


@pytest.mark.parametrize("excuse", [{}, {"committed": False}, {"mechanical": True}])
def test_one_that_finds_nothing_hides_no_gap(excuse):
    assert pooled(excuse).decide(LOW, gap("a")).asked == "a"
    assert pooled({"gaps": [gap("a")]}).decide(excuse).asked == "a"


def test_a_task_is_mechanical_if_all_who_found_gaps_say_so():
    assert pooled({}).decide({"mechanical": True}, gap("a")).end == ("clear", True)


@pytest.mark.parametrize("irreversible", [(True, False), (False, True)])
def test_a_gap_that_two_report_is_one_and_as_grave_as_either_says(irreversible):
    first, second = (gap("a", irreversible=each) for each in irreversible)
    play = pooled({"gaps": [gap("b"), first]}).decide(LOW, second)
    assert (len(play.step.tasks), play.asked, play.step.stakes) == (2, "a", "medium")


def test_a_host_cannot_pose_as_an_embedded_check(play):
    play.decide(LOW, gap("a"), gap("b"), gap("c", check="own")).answer("covered")
    assert play.reply(gaps=[gap("c", settled=True)]).fates == ["covered", "in_progress", "pending"]
    assert play.step.tasks[2].check is None
    assert play.find(mismatch("port", check="own")).step.tasks[0].check is None


def test_a_host_cannot_withdraw_what_an_embedded_check_raised():
    scans = [{"gaps": [gap("a"), gap("b", check="own")]}, {}]
    with mock.patch.object(EmbeddedEvaluator, "scan", side_effect=scans):
        play = Player(evaluator="embedded,host").decide(LOW).answer("covered").reply(checked=["own"])
    assert (play.asked, play.step.tasks[1].check) == ("b", "own")


def test_every_evaluators_rejections_are_logged():
    wrong = cite("said", "never")
    play = pooled({"gaps": [gap("a"), gap("x", evidence=wrong)]}).decide(LOW, gap("b"), gap("y", evidence=wrong))
    assert [subject for subject, _ in rejections(play)] == ["x", "y"]
    play = pooled({"mismatches": [mismatch("port"), mismatch("chat", in_result=wrong)]})
    play.find(mismatch("dates"), mismatch("docker", in_context=wrong))
    assert [subject for subject, _ in rejections(play)] == ["chat", "docker"]


def test_a_resolution_needs_an_open_task_and_evidence(play):
    play.find(mismatch("port"), mismatch("chat")).settle().answer("dismiss")
    play.reply(resolved=[{"task": task, "evidence": cite("result", "gone")} for task in ("m1", "m2")])
    assert rejections(play) == [("m1", "it is not an open task"), ("m2", "'gone' does not occur in result")]


def test_a_mismatch_may_quote_a_file_and_never_the_result_as_its_context(play, tmp_path):
    (tmp_path / "ports.txt").write_text("8080 only")
    assert play.find(mismatch("port", in_context=cite("ports.txt", "8080")), cwd=tmp_path).settle().asked == "port"
    with pytest.raises(BadInput, match="the result is not its own context"):
        play.find(mismatch("port", in_context=cite("result", "Slack")))


@pytest.mark.parametrize(("notes", "shown"), [([], False), (["the pictures"], True)])
def test_something_is_unchecked_only_if_all_say_so(notes, shown):
    play = pooled({"unchecked": ["the prose"]}).review().reply(unchecked=notes).settle()
    assert ("Not checked:\n  the prose" in play.step.question.context) == shown
