from tests.postgres import database, postgres  # noqa: F401
