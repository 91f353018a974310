from tests.postgres import database, postgres, store, url  # noqa: F401
