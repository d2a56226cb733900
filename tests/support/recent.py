"""A session of Claude Code that has left only its transcript."""

import os
import time

from ccmux.demo.scribe import Scribe


def recent(world, cwd="/work/webapp", *, created=60, updated=0):
    """A transcript with no process. Its times are given in seconds ago."""
    scribe, now = Scribe(world.config, cwd), time.time()
    scribe.clock = now - created
    scribe.prompt()
    scribe.clock = now - updated
    scribe.say()
    os.utime(scribe.transcript, (scribe.clock, scribe.clock))
    return scribe
