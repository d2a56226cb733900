"""Commands that take turns."""

import fcntl
import os

import pytest

from ccmux.system.stored import in_turn


def test_a_turn_holds_the_lock_but_a_holder_that_never_lets_go_stops_nobody(tmp_path):
    other = os.open(tmp_path, os.O_RDONLY)
    with in_turn(str(tmp_path), 60), in_turn(str(tmp_path), 0), pytest.raises(BlockingIOError):
        fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.close(other)
