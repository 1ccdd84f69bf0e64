from tests.cli.conftest import kippelino  # noqa: F401  (a fixture)
