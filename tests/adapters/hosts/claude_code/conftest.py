import pytest

from tests.adapters.hosts.claude_code.host import Host


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)


@pytest.fixture
def shop(repo):
    """A repository with uncommitted edits in api.py."""
    files = {"api.py": "", "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\ndependencies = []\n'}
    return repo.commit(files).write({"api.py": "x = 1\n" * 41})


@pytest.fixture
def host(shop):
    return Host(shop.path)
