"""When a Codex cannot be ended, because its work would go on in the daemon."""

import os
from types import SimpleNamespace

import pytest

from ccmux.errors import CcmuxError
from ccmux.model.session import Session, State
from ccmux.sources.codex.ending import ending
from ccmux.sources.codex.formats.thread import Command, Thread
from ccmux.sources.codex.processes import Worker
from ccmux.system.process_readers.base import Process


def test_a_pane_at_rest_whose_thread_is_in_doubt_stays_while_a_command_may_be_its_own():
    daemon, thread = Worker(Process(os.getpid(), "codex", (), 100, None, False), {"a": "rollout"}), Thread()
    in_doubt = Session(state=State.IDLE, is_unrecorded=True)
    assert ending(in_doubt, None, daemon, [thread])
    thread.commands["1"] = Command(SimpleNamespace(started=50), None)  # it has died with an earlier daemon
    assert ending(in_doubt, None, daemon, [thread])
    thread.commands["2"] = Command(SimpleNamespace(started=150), None)
    with pytest.raises(CcmuxError, match="cannot tell which thread"):
        ending(in_doubt, None, daemon, [thread])
