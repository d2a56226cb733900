"""Every recording of the real Claude Code, replayed into a real tmux under the real monitor."""

import pytest

from lab.replay import Replay
from tests.support.records import FIXTURES
from tests.support.truth import Titles

RECORDINGS = sorted(f"{path.parent.name}/{path.name}" for path in FIXTURES.glob("recordings/*/*"))
# In these recordings, Claude Code had not yet written the running call anywhere.
UNWRITTEN = {("2.1.100/background_agent", 4), ("2.1.100/background_agent", 5), ("2.1.200/permission_main", 2)}


@pytest.mark.parametrize("recording", RECORDINGS)
def test_every_mark(started, recording):
    version, command = recording.partition("/")[0], [str(started.bin / "tmux"), "-u", "-S", started.socket]
    with Replay(FIXTURES / "recordings" / recording, started.config, command) as replay:
        titles = Titles(started.tmux, replay.log, version)
        for number, truth in enumerate(replay.play(speed=8), 1):
            if (recording, number) in UNWRITTEN:
                truth |= {"tools": [], "pending": truth["tools"]}
            titles.reach(truth["pane"], truth)
    assert titles.marks
