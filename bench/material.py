"""Made-up transcripts and fleets."""

import os
import random
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from ccmux.demo.scribe import Scribe

DAY = 86400
TITLES_ON_BORDERS = """
set -g pane-border-status top
set -g pane-border-format "#{pane_title}"
"""
_CODE = 'def charge(order):\n    return gateway.post("/v1/charges", order.total)  # café\n'


def drafted(claude, write):
    """The bytes that `write(scribe)` would append to a session's transcript."""
    scribe = Scribe(claude.config.with_name("draft"), claude.cwd)
    scribe.session_id = claude.session_id
    write(scribe)
    draft = scribe.transcript.read_bytes()
    scribe.transcript.unlink()
    return draft


def _turns(scribe):
    """Half a megabyte of them. As in real sessions, most results are small, and each is written twice."""
    dice, scribe.clock = random.Random(0), 1.0
    scribe.prompt()
    while scribe.transcript.stat().st_size < 500_000:
        for _ in range(dice.randint(2, 12)):
            text = _CODE * int(dice.lognormvariate(2.5, 1.4) + 1)
            scribe.respond({"type": "thinking", "thinking": _CODE * dice.randint(2, 20)}, stop=None)
            call = scribe.call(dice.choice(["Read", "Bash", "Edit", "Grep"]), command=_CODE)
            scribe.answer(call, text=text, stdout=text)
        scribe.say(_CODE * 8)
        scribe.prompt()


def fill(claude, size):
    """Append about `size` bytes, dated through the last day."""
    sample = drafted(claude, _turns)
    copies, began = max(round(size / len(sample)), 1), time.time() - DAY + 60
    claude.transcript.parent.mkdir(parents=True, exist_ok=True)
    with claude.transcript.open("ab") as file:
        for copy in range(copies):
            moment = datetime.fromtimestamp(began + copy * (DAY - 120) / copies, UTC)
            data = sample.replace(b"1970-01-01T00:00:01", f"{moment:%Y-%m-%dT%H:%M:%S}".encode())
            file.write(data.replace(b"toolu_", b"toolu_%d" % copy).replace(b"msg_", b"msg_%d" % copy))


def started_a_day_ago(claude):
    """So that nothing in its transcript can be ruled out for being older than the process."""
    ticks = Path(f"/proc/{claude.pid}/stat").read_text().split()[21]
    claude.status("busy", procStart=ticks, startedAt=round((time.time() - DAY) * 1000))


def fleet(world, count, *, status="idle", transcript_size=0, in_view=1):
    """Sessions in panes, the first `in_view` of them in the window that a client sees."""
    panes = ["%0"]
    for _ in range(in_view - 1):
        panes.append(world.new_pane("split-window", "-d"))
        world.tmux("select-layout", "tiled")
    claudes = []
    for number in range(count):
        claude = world.claude(
            f"project{number}", pane=panes[number] if number < in_view else None, status=None
        )
        if transcript_size:
            fill(claude, transcript_size)
        claude.prompt()
        claude.say()
        claude.status(status, procStart=Path(f"/proc/{claude.pid}/stat").read_text().split()[21])
        claudes.append(claude)
    return claudes


def old_transcripts(world, count=10_000, projects=500):
    scribe = Scribe(world.config, "")
    scribe.clock = time.time() - 30 * DAY
    for number in range(count):
        scribe.cwd, scribe.session_id = f"/work/old{number % projects}", str(uuid.uuid4())
        scribe.prompt()
        os.utime(scribe.transcript, (scribe.clock, scribe.clock))
