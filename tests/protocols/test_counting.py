import pytest

from epistemics.protocols.counting import count, listing


def test_count():
    assert [count(1, "file"), count(1200, "file"), count(2, "stash"), count(0, "branch")] == [
        "1 file",
        "1,200 files",
        "2 stashes",
        "0 branches",
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a"], "a"),
        (["ab"], "a and b"),
        (["abcd", 4], "a, b, c and d"),
        (["ab", 3], "a, b and 1 more other"),
        (["ab", 9, "file"], "a, b and 7 more files"),
    ],
)
def test_listing(arguments, words):
    assert listing(*arguments) == words
