import time

import pytest


@pytest.fixture(autouse=True)
def _utc():
    """Clock times are drawn in the local zone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()
