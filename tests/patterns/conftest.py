from tests.inspector.conftest import site, site_on_each_engine, start, tab  # noqa: F401
