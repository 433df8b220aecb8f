import pytest
from hypothesis import HealthCheck, settings
from matplotlib import pyplot as plt

plt.switch_backend("agg")

# Seeded, and blind to the clock, so that a busy machine cannot change a verdict.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
