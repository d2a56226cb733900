import time

import pytest

from ccmux.system.platform import has_linux_shortcuts
from ccmux.system.processes import ProcessTable

TWO_TICKS = 0.02


@pytest.mark.skipif(not has_linux_shortcuts(), reason="the start is psutil's there")
def test_a_process_does_not_start_before_it_was_started(world):
    before = time.time()
    pid = world.spawn("cat").pid
    started = ProcessTable().read(pid).started
    assert before - TWO_TICKS < started < time.time() + TWO_TICKS
    assert ProcessTable().read(pid).started == started
