from tests.serving import served  # noqa: F401
