"""A check is loaded only for the programs that it looks at."""

from epistemics.adapters.evaluators.gap.checks import INDEX, current_index


def test_the_index_of_programs_is_current():
    assert INDEX.read_text("utf-8") == current_index(), "run `make docs`"
