import pytest

from epistemics import Client, MemoryStore
from tests.model_server import MODEL, serving


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def client():
    return Client(MemoryStore(), evaluator=MODEL, editor=MODEL)
