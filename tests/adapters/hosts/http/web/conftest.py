import pytest

from tests.adapters.hosts.http.web.site import Site


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "runs.db") as site:
        yield site
