import pytest

BASE = {
    "README.md": "# Shop\n",
    "src/app.py": "def main():\n    return 0\n",
    "src/util.py": "def double(n):\n    return 2 * n\n",
    "docs/index.md": "Hello\n",
    ".gitignore": "build/\n.env\n*.db\n*.log\n",
}


@pytest.fixture
def shop(repo):
    return repo.commit(BASE, "Start")


@pytest.fixture
def cited(shop, client):
    """All that the questions about an action cite, or an empty string if there are none."""

    def cited(action, **options):
        step = client.gap(action, cwd=shop.path, **options)
        return "\n".join(item.quote for task in step.tasks for item in task.evidence)

    return cited
