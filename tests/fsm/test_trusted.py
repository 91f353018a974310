import copy
import pickle

import pytest

from epistemics import Step, replay
from epistemics.fsm.step import Task
from epistemics.fsm.trusted import trusted
from tests.support import ROOT

LOGS = sorted((ROOT / "tests/logs").rglob("*.jsonl"))


def test_it_makes_what_validation_makes():
    fields = {"status": "pending", "id": "g1", "subject": "Is it saved?"}
    made, checked = trusted(Task)(**fields), Task(**fields)
    assert made.__getstate__() == checked.__getstate__()
    assert made.model_dump_json() == checked.model_dump_json()
    assert pickle.loads(pickle.dumps(made)) == copy.deepcopy(made) == checked


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_the_step_of_a_recorded_run_is_valid(log):
    step = replay(log.read_text().splitlines()).step
    assert Step.model_validate_json(step.model_dump_json()) == step
