"""Every recording of the real Codex, replayed into a real tmux under the real monitor."""

import pytest

from lab.replay import CodexReplay
from tests.support.records import FIXTURES
from tests.support.truth import Titles

RECORDINGS = FIXTURES / "codex-recordings"


@pytest.mark.parametrize(
    "recording", sorted(str(one.relative_to(RECORDINGS)) for one in RECORDINGS.glob("*/*"))
)
def test_every_mark(started, recording):
    command = [str(started.bin / "tmux"), "-u", "-S", started.socket]
    with CodexReplay(RECORDINGS / recording, started.home / ".codex", command) as replay:
        titles = Titles(started.tmux, replay.log)
        for truth in replay.play(speed=20):
            titles.reach(truth["pane"], truth)
    assert titles.marks
