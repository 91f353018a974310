"""A team's own checks, and what it ignores."""

import pytest

from epistemics import BadInput
from tests.support import epistemics, install_checks

RULE = '[[checks]]\nname = "main"\nmatch = ["git push * main", "./ship"]\nunless = "-n"\nquestion = "Reviewed?"\n'


@pytest.mark.parametrize(
    ("action", "asks"),
    [
        ("timeout 9 git -C . push origin main", True),
        ("cd bin && ./ship now", True),
        ("git push origin topic", False),
        ("git push -n origin main", False),
        ("echo git push origin main", False),
    ],
)
def test_a_rule_matches_commands_not_text(shop, cited, action, asks):
    shop.commit({"epistemics.toml": RULE})
    assert bool(cited(action)) == asks


@pytest.mark.parametrize("stakes", ["low", "medium", "High"])
def test_a_rule_sets_the_stakes(shop, client, stakes):
    shop.commit({"pyproject.toml": RULE.replace("[[", "[[tool.epistemics.") + f'stakes = "{stakes}"'})
    assert client.gap("./ship", cwd=shop.path).stakes == stakes.lower()


@pytest.mark.parametrize(
    ("path", "left"),
    [
        ('path = "tmp1"', ["b.txt"]),
        ('path = ["**/a.txt", "*.csv"]', ["b.txt"]),
        ('path = "x"', ["b.txt", "a.txt"]),
        ("", []),
    ],
)
def test_an_ignore_entry_goes_by_check_and_path(shop, cited, path, left):
    entry = f'[[ignore]]\ncheck = "file-delete"\nreason = "Scratch."\n{path}'
    shop.commit({"epistemics.toml": entry}).write({"tmp1/a.txt": "x", "b.txt": "x"})
    assert [line.partition(":")[0].removeprefix("tmp1/") for line in cited("rm -r tmp1 b.txt").splitlines()] == left
    assert "a.txt" in cited("git clean -fd")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[ignore]]\ncheck = "publish"', "has no reason"),
        (RULE + 'stakes = "huge"', "choose low, medium or high"),
        (RULE + 'run = "./check.sh"', "unknown field 'run'"),
        (RULE.replace('"Reviewed?"', "7"), "question .* must be text"),
        ('checks = "mine"', "must be a table"),
    ],
)
def test_a_mistake_in_an_entry_is_bad_input(shop, client, text, message):
    with pytest.raises(BadInput, match=message):
        client.gap("ls", cwd=shop.write({"epistemics.toml": text}).path)
    assert client.runs() == []


def test_a_function_that_fails_asks_and_never_holds_a_read(shop, tmp_path):
    env = install_checks(
        tmp_path, "def check(command):\n    1 / 0\n", "epistemics.gap_checks", {"odd": "our_checks:check"}
    )
    assert "the check odd failed: ZeroDivisionError" in epistemics("gap", "--", "make", cwd=shop.path, env=env).stdout
    assert epistemics("gap", "--", "ls", cwd=shop.path, env=env).returncode == 0
