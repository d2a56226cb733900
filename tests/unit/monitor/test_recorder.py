"""When the Recorder writes. Its timers ring when the test says so."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from ccmux.engine.record import record_file
from ccmux.model.restore import Place, Reopening
from ccmux.monitor import recorder
from ccmux.system.files import server_file
from tests.support.values import session, snapshot, view

SOCKET = "/tmp/no-server"
PANES = ("%1", "%2")
FIRST, SECOND = session("web", id="a"), session("api", pane="%2", id="b")


class Source:
    def reopening(self, session):
        return Reopening(program="claude", id=session.id, directory="/", transcript="/")


@pytest.fixture
def note(monkeypatch):
    """Tells one Recorder of each (sessions, mode), and then rings the timers that it has set."""
    places = [SimpleNamespace(id=pane, place=Place(session="main", window=0)) for pane in PANES]
    monkeypatch.setattr(recorder, "pane_places", lambda server: places)
    monkeypatch.setattr(recorder.ModeWatch, "follow", lambda *_: None)
    timers = []
    loop = SimpleNamespace(after=lambda delay, callback: timers.append(callback))
    server = SimpleNamespace(socket=SOCKET, identity=lambda: "server")
    one = recorder.Recorder(server, loop, {"claude": Source()}, pytest.fail)

    def note(*steps):
        for sessions, mode in steps:
            one.note(sessions, snapshot(*map(view, PANES)), mode)
        while timers:
            timers.pop()()

    return note


def recorded():
    return [one.conversation.id for one in record_file(SOCKET, pytest.fail).load().open]


def test_nothing_is_written_while_it_is_off(note):
    note(([FIRST], "off"))
    assert not Path(server_file(SOCKET, "json")).exists()
    note(([FIRST], "tell"))
    note(([FIRST, SECOND], "off"))
    assert recorded() == ["a"]
    note(([FIRST, SECOND], "tell"))
    assert recorded() == ["a", "b"]


def test_turning_it_off_stops_a_write_that_is_due(note):
    note(([FIRST], "tell"), ([FIRST], "off"))
    assert recorded() == []


def test_the_file_is_written_only_when_the_record_changes(note):
    note(([FIRST], "tell"))
    path = Path(server_file(SOCKET, "json"))
    (written := path.with_name("written")).hardlink_to(path)  # a write replaces the file
    note(([session("web", "working", id="a")], "tell"))
    note(([session("web", id="a", cwd="/elsewhere")], "tell"))
    assert path.samefile(written)
    note(([FIRST, SECOND], "tell"))
    assert not path.samefile(written)
