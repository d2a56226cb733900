"""Labels, as the monitor keeps them in tmux."""

import os
import signal

from tests.support.world import until


def test_while_a_monitor_runs_no_label_passes_on(started):
    def by_pane():
        return {one["pane"]: one["label"] for one in started.sessions() if one["pane"]}

    first, second = started.claude("web $HOME"), started.claude("web $HOME")
    for claude in (first, second):
        claude.shows("○ claude [0]")
    first.kill()
    until(by_pane, {second.pane: "web $HOME-2"})
    assert "no session matches" in started.ccmux("send", "web $HOME", "Go", check=False).stderr
    monitor = started.monitor_pid
    os.kill(monitor, signal.SIGKILL)
    until(lambda: started.monitor_pid, lambda pid: pid not in (None, monitor))
    third = started.claude("web $HOME")
    third.shows("○ claude [0]")
    assert by_pane() == {second.pane: "web $HOME-2", third.pane: "web $HOME"}
