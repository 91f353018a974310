"""Every case of the corpora, on a real repository with a real remote."""

import json
import shutil

import pytest

from tests.support import ROOT, Repo

BASE = {
    "README.md": "# Demo\n",
    "src/app.py": "def main():\n    return 0\n",
    "src/util.py": "def double(n):\n    return 2 * n\n",
    "tests/test_app.py": "def test_main():\n    assert main() == 0\n",
    "pyproject.toml": '[project]\nname = "demo"\nversion = "0.1.0"\n',
    ".gitignore": "build/\ndist/\nnode_modules/\n__pycache__/\n.venv/\n*.log\n.env\n*.db\n",
}
CASES = [
    json.loads(line) for file in sorted(ROOT.glob("tests/corpus/gap*.jsonl")) for line in file.read_text().splitlines()
]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    repo = Repo(folder / "work").commit(BASE, "Initial commit")
    repo.sh("git config user.name Dev && git config user.email dev@example.com && rm -r .git/hooks")
    repo.sh("git init -q --bare --template= -b main ../origin.git && git remote add origin ../origin.git")
    repo.sh("git push -qu origin main")
    return folder


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, template, tmp_path, client):
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)
    repo = Repo(tmp_path / "work")
    repo.sh("\n".join(["unset ${!GIT_AUTHOR_*} ${!GIT_COMMITTER_*}", "git update-index --refresh", *case["setup"]]))
    before = snapshot(repo.path)
    tasks = client.gap(case["action"], said=case["said"], cwd=repo.path).tasks
    cited = " ".join(f"{item.source} {item.quote}" for task in tasks for item in task.evidence).lower()
    assert bool(tasks) == case["ask"], case["why"]
    assert not tasks or not case["evidence"] or any(word.lower() in cited for word in case["evidence"])
    assert snapshot(repo.path) == before
