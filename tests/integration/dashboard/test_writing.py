"""What is typed in the dashboard arrives, or is kept."""

import time

from tests.support.talker import Talker
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until


def open_top(tmux):
    return Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24))


def two_at_rest(tmux):
    """One whose turn has only just ended still counts as at work, and would be selected."""
    talkers = Talker(tmux, "api"), Talker(tmux, "web")
    tmux.ccmux("wait", "api", "web")
    return talkers


def test_each_session_keeps_its_draft_through_a_refusal_and_quitting_asks_first(tmux):
    api, web = two_at_rest(tmux)
    top = open_top(tmux)
    top.shows("api: conversation", "Ready.")
    top.press("srefuse me\x1b")
    top.shows("s write on")
    top.press("jsfor web\r")
    until(lambda: top.text and web.notes, [["for web"]])
    top.shows("Sent to web")
    top.press("/api\rs")
    top.shows("To api", "refuse me")
    top.press("\r")
    assert "ccmux jump" not in top.shows("Your text is kept")
    top.press("q")
    top.shows("not sent")
    top.press("s, please\r")
    until(lambda: top.text and api.notes[-1], ["refuse me, please"])


def test_it_says_beforehand_what_cannot_be_sent_and_a_command_needs_a_second_enter(tmux):
    talker = Talker(tmux)
    tmux.tmux("send-keys", "-t", talker.pane, "x")
    talker.shows("❯ x")
    top = open_top(tmux)
    top.shows("Ready.")
    top.press("s")
    top.shows("This cannot be sent now: webapp has a draft")
    top.press("/compact")
    tmux.tmux("send-keys", "-t", talker.pane, "BSpace")
    top.lacks("cannot be sent")
    top.press("\r\r")
    top.shows("Claude Code will run this as a command")
    time.sleep(1)  # the rule under test is itself a time
    assert talker.notes == []
    top.press("\r")
    until(lambda: top.text and talker.notes, [["/compact"]])


def test_a_request_that_arrives_meanwhile_takes_none_of_the_text(tmux):
    claude = tmux.claude()
    claude.work()
    top = open_top(tmux)
    top.shows("webapp: conversation")
    top.press("sy 1 more")
    top.shows("y 1 more")
    claude.ask()
    top.shows("webapp: request", "waits for an answer")
    top.press(" thing\r")
    top.shows("Not sent", "y 1 more thing")


def test_it_closes_only_once_the_prompt_has_arrived(tmux):
    talker = Talker(tmux)
    top = open_top(tmux)
    top.shows("Ready.")
    top.press("sCarry on\r")
    top.shows("Sen")  # "Sending", or "Sent"
    top.press("q")
    assert top.wait() == 0 and talker.notes == [["Carry on"]]


def test_a_text_for_a_session_that_has_ended_goes_to_another_only_when_confirmed(tmux):
    api, web = two_at_rest(tmux)
    top = open_top(tmux)
    top.shows("api: conversation", "Ready.")
    top.press("sDrop the table")
    tmux.tmux("kill-pane", "-t", api.pane)
    top.shows("web: conversation", "api has ended")
    top.press("\x1b")
    top.lacks("Drop the table")
    top.press("s")
    top.shows("To web", "You wrote this for api", "Drop the table")
    top.press("\r")
    top.shows("would go to web")
    time.sleep(1)  # the rule under test is itself a time
    assert web.notes == []
    top.press("\r")
    until(lambda: top.text and web.notes, [["Drop the table"]])
