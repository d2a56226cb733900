"""When the screen of a version with no status is read, and what it then says."""

import os
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from ccmux.model.screen import Pane, Screen
from ccmux.model.session import Kind, State
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.follow.screen_watch import PlanWatch, ScreenWatch
from ccmux.sources.claude.formats.activity import open_calls
from ccmux.sources.claude.formats.screen import is_at_prompt, request_on
from ccmux.sources.claude.formats.sidecars import SessionFile
from ccmux.sources.claude.formats.state import Verdict
from tests.support.records import response, screen, track, use, user

RULE = "─" * 40
ASKS = (RULE, " Bash command", " Do you want to proceed?", " ❯ 1. Yes", "   2. No", " Esc to cancel")
BOX = (RULE, "❯ ", RULE)
RUNS = ("✻ Swirling… (esc to interrupt)", *BOX)
TRANSCRIPT = (RULE, "  Showing detailed transcript · ctrl+o to toggle")
START = 1_000_000_000  # in the past, as a terminal's times are


def screen_of(rows):
    return Screen(rows=rows, width=40, cursor=(2, len(rows) - 2))


class Watched:
    """A session in mid-call, on a clock of its own. A plain file stands for its terminal."""

    def __init__(self, tty):
        tty.touch()
        self.rows, self.looks, self.now, self.typed_at = RUNS, 0, START, 0
        self.main = track(user("Go"), response("m1", use("c1")))
        self.tools = [replace(tool, started=START) for tool in open_calls(self.main, None, None)]
        self.main.last_at = START
        claude = SimpleNamespace(invocation=SimpleNamespace(prints=False, teammate=None))
        self.listing = Listing(key="k", kind=Kind.INTERACTIVE, session_id="s", claude=claude, cutoff=START)
        self.pane = Pane(id="%1", pid=1, tty=str(tty))
        self.watch = ScreenWatch(self._read)

    def _read(self, pane):
        self.looks += 1
        return screen_of(self.rows)

    def show(self, rows, seconds, *, keeps_drawing=False):
        self.rows, drawn_at, end = rows, self.now, self.now + seconds
        while self.now < end:
            os.utime(self.pane.tty, (self.typed_at, self.now if keeps_drawing else drawn_at))
            self.watch.update(self.listing, self.pane, self.main, [], self.tools, self.now)
            self.now = self.watch.check_at or end
        return self.watch.request


@pytest.fixture
def watched(tmp_path):
    return Watched(tmp_path / "tty")


@pytest.mark.parametrize(
    ("rows", "request_", "rests"),
    [
        (ASKS, "permission", False),
        (("❯ 1. Yes", RULE, "  2. Chat about this", "Enter to select · Esc to cancel"), "question", False),
        ((RULE, " Select model", " ❯ 1. Default", "   2. Opus"), None, False),
        ((*ASKS, *RUNS), None, False),
        (("  Waiting for permission…", *BOX), None, False),
        (BOX, None, True),
    ],
)
def test_what_a_screen_says(rows, request_, rests):
    assert (request_on(screen_of(rows)), is_at_prompt(screen_of(rows))) == (request_, rests)


def test_a_long_call_costs_three_looks_and_a_late_dialog_is_found_by_the_stall(watched):
    assert (watched.show(RUNS, 600, keeps_drawing=True), watched.looks) == (None, 3)
    assert watched.show(ASKS, 11) == "permission"
    assert (watched.show(ASKS, 600), watched.looks) == ("permission", 5)


def test_a_dialog_stays_behind_the_transcript_view_until_it_is_answered(watched):
    assert watched.show(ASKS, 20) == "permission"
    watched.typed_at = watched.now
    assert watched.show(TRANSCRIPT, 20) == "permission"
    watched.typed_at = watched.now
    assert watched.show(RUNS, 1, keeps_drawing=True) is None


@pytest.mark.parametrize("sign", [{"file": SessionFile(1, "s", status="busy")}, {"title": "⠂ topic"}])
def test_a_status_or_a_spinning_title_costs_no_look_and_no_wake_up(watched, sign):
    watched.listing = replace(watched.listing, **sign)
    watched.show(ASKS, 60)
    assert (watched.looks, watched.watch.check_at) == (0, None)


def test_after_esc_it_sleeps(watched):
    watched.listing, watched.tools = replace(watched.listing, title="✳ topic"), []
    watched.show(BOX, 60)
    assert (watched.watch.is_at_prompt, watched.watch.check_at) == (True, None)


def test_a_plan_whose_call_is_held_back_takes_one_look_once_it_is_drawn():
    screens = [screen_of(RUNS), screen("plan"), screen_of(ASKS)]
    watch, pane, said = PlanWatch(lambda _: screens.pop(0)), Pane(id="%1", pid=1), []
    for now, asked_at in ((1, 1), (5, 1), (6, 1), (7, 7), (9, 7)):
        watch.update(
            pane, Verdict(state=State.WAITING, reason="permission", since=1, event_at=asked_at), [], now
        )
        said.append(watch.is_plan)
    assert said == [False, True, True, False, False] and not screens
