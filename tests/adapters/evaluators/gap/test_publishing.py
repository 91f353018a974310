"""Commits and pushes are judged by what they would publish, after the steps before them."""

import pytest

KEY = "gh" + "p_" + "Zq9x7Kp4" * 4


@pytest.fixture(autouse=True)
def remote(shop):
    shop.sh("git init -q --bare ../origin.git && git remote add origin ../origin.git && git push -qu origin main")


def test_a_chain_is_judged_by_what_it_would_push(shop, client):
    shop.write({"src/auth.py": f"TOKEN = '{KEY}'\n"})
    step = client.gap("git add -A && git commit -m Auth && git push", cwd=shop.path)
    assert (len(step.tasks), step.stakes, "src/auth.py meant to be pushed" in step.question.question) == (
        1,
        "high",
        True,
    )
    assert KEY not in "".join(client.log(step.run))


@pytest.mark.parametrize(
    ("setup", "action", "asks"),
    [
        ("", "git add docs && git commit -m Docs && git push", False),
        ("git add -A", "git restore --staged src && git commit -m Docs", False),
        ("git add -A; echo clean > src/auth.py", "git commit -m Auth", True),
        ("git add -A; echo clean > src/auth.py", "git commit -am Auth", False),
        ("git add -A; git commit -qm Auth; git rm -q src/auth.py; git commit -qm Undo", "git push", True),
        ("git add -A; git commit -qm Auth; git push -q; echo '# more' >> src/auth.py", "git commit -am More", False),
    ],
)
def test_only_what_is_really_recorded_counts(shop, cited, setup, action, asks):
    shop.write({"src/auth.py": f"TOKEN = '{KEY}'\n"}).sh(setup)
    assert ("src/auth.py holds an access token" in cited(action)) == asks


def test_a_force_push_names_the_commits_and_authors_that_would_be_lost(shop, client):
    shop.sh("""
        git config user.email dev@example.com
        echo 1 > rates.py; git add -A; git commit -qm 'Fix rounding' --author 'Kim <kim@example.com>'; git push -q
    """)
    assert client.gap("git push --force", cwd=shop.path).proceed
    question = client.gap("git reset --hard HEAD~1 && git push --force", cwd=shop.path).question
    assert (
        '"Fix rounding" by Kim be erased from origin/main' in question.question,
        "as last fetched" in question.context,
    ) == (True, True)
