import pytest
from hypothesis import HealthCheck, settings

from tests.browser.driver import chromium

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched
