"""Seeing to it that no title stays frozen, however the monitor dies."""

import os
import shlex
import subprocess
import time
from collections.abc import Sequence

MOST_CRASHES = 5
_MEMORY = 300.0  # seconds for which a crash counts


class Watchdog:
    """A sleeping shell that runs `rescue` if this process ends without dismissing it."""

    def __init__(self, rescue: Sequence[str]) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _ || eval "exec $CCMUX_RESCUE"'],
            # Kept out of the command line, so that `pkill -f ccmux` spares the watchdog.
            env=os.environ | {"CCMUX_RESCUE": shlex.join(rescue)},
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def dismiss(self) -> None:
        self._shell.communicate(b"\n")


def with_this_crash(earlier: Sequence[float]) -> list[float]:
    now = time.monotonic()
    return [*(moment for moment in earlier if now - moment < _MEMORY), now]
