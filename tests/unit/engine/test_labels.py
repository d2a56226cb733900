import os
import signal

import pytest

from ccmux.engine import labels
from tests.support.world import until


@pytest.mark.parametrize(
    ("directories", "expected"),
    [
        ("/a/web /a/web /b/api", "web web-2 api"),
        ("/x/work/api /x/play/api /x/work/api", "work/api play/api work/api-2"),
        ("/a/x/api /b/x/api /api", "a/x/api b/x/api api"),
        ("/a/web /a/web /a/web-2", "web web-3 web-2"),
        (r"C:\dev\app /", "app /"),
    ],
)
def test_labels(directories, expected):
    assert labels.labels([labels.project_parts(cwd) for cwd in directories.split()]) == expected.split()


def test_a_label_that_is_given_out_stays_and_a_new_session_gets_the_first_free_one():
    projects = [labels.project_parts(cwd) for cwd in ("/a/web", "/a/api", "/a/web", "/a/web", "/b/api")]
    assert labels.labels(projects, ["web-2", "api"]) == ["web-2", "api", "web", "web-3", "b/api"]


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
