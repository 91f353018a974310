from tests.postgres import database  # noqa: F401
