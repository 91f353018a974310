import pytest

from epistemics.adapters.hosts.cli.annotations import github, sarif

PYPROJECT = '[project]\nname = "shop"\nrequires-python = ">=3.9"\n'


@pytest.fixture
def step(repo, client):
    repo.commit({"pyproject.toml": PYPROJECT}).write({"a b,c%.py": "# import tomllib later\r\n\r\nimport tomllib\r\n"})
    return client.contextualize(cwd=repo.path)


def place(location):
    found = location["physicalLocation"]
    return found["artifactLocation"]["uri"], found["region"]["startLine"]


def test_sarif_places_both_sides(step, repo):
    (run,) = sarif(step, repo.path)["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]] == {"id": "runtime-version"}
    assert result["level"] == "warning"
    assert [*map(place, result["locations"] + result["relatedLocations"])] == [
        ("a%20b%2Cc%25.py", 3),
        ("pyproject.toml", 3),
    ]


def test_a_fingerprint_survives_moved_lines(step, repo, client):
    before = sarif(step, repo.path)["runs"][0]["results"][0]
    repo.write({"a b,c%.py": "\n" * 9 + "import tomllib\n"})
    after = sarif(client.contextualize(cwd=repo.path), repo.path)["runs"][0]["results"][0]
    assert (after["partialFingerprints"], place(after["locations"][0])[1]) == (before["partialFingerprints"], 10)


def test_a_github_command_is_one_escaped_line(step, repo):
    (line,) = github(step, repo.path)
    assert line.startswith("::warning file=a b%2Cc%25.py,line=3,title=runtime-version::a b,c%25.py uses tomllib")
    assert line.endswith('%0Apyproject.toml:3: requires-python = ">=3.9"')


def test_what_was_dismissed_is_left_out(step, repo, client):
    step = client.answer(step.run, step.request.id, "dismiss")
    assert [*github(step, repo.path), *sarif(step, repo.path)["runs"][0]["results"]] == []
