import os

import pytest

_INDEX_VARIABLES = ("PIP_", "UV_", "SSL_", "REQUESTS_", "HTTP", "http", "NO_PROXY", "no_proxy")


@pytest.fixture
def index(world):
    """Lets the world reach the package index that this machine uses."""
    world.env |= {name: value for name, value in os.environ.items() if name.startswith(_INDEX_VARIABLES)}
