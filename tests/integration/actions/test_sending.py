"""`send`, with real keys in real panes."""

import json
import time

import pytest

from ccmux.model.session import iso_time
from tests.support.talker import Talker
from tests.support.terminal import Terminal
from tests.support.world import until


def send(world, *arguments, given=""):
    return world.ccmux("send", "webapp", *arguments, check=False, stdin=None, input=given)


def test_many_lines_are_one_prompt_and_the_reply_is_printed_whole(tmux):
    talker = Talker(tmux)
    tmux.tmux("set-buffer", "mine")
    text = "Fix #{this};\n\n" + "and é " * 5000 + "\x1b[201~\r!rm"
    arrived = text.replace("\x1b", "\ufffd").replace("\r", "\n")
    assert send(tmux, "-", "--wait", given="\ufeff" + text + "\r\n").stdout == f"You said: {arrived}\n"
    assert talker.notes == [[arrived]]
    assert tmux.tmux("list-buffers", "-F", "#{buffer_sample}") == "mine"
    [listed], whole = tmux.sessions(), talker.show()
    assert (listed["prompt"], listed["reply"]) == (arrived[:200], arrived[-200:])
    assert (whole["prompt"], whole["reply"], whole["request"]) == (arrived, f"You said: {arrived}", None)


def test_a_turn_that_fails_is_no_reply(tmux):
    Talker(tmux)
    result = send(tmux, "fail", "--wait")
    assert (result.returncode, result.stdout) == (1, "") and "failed: API Error: 529" in result.stderr


def test_a_prompt_that_is_taken_out_of_the_queue_is_no_success(tmux):
    talker = Talker(tmux, quirks=["busy"])
    result = send(tmux, "queue me", "--wait")
    assert talker.notes == [["queue me"]] and result.returncode == 1 and "out of the queue" in result.stderr


def test_prompts_sent_at_once_stay_apart(tmux):
    talker = Talker(tmux)
    senders = [tmux.spawn_ccmux("send", "webapp", word, "--wait") for word in ("one", "two", "three")]
    assert [one.communicate()[0] for one in senders] == [
        f"You said: {word}\n" for word in ("one", "two", "three")
    ]
    assert sorted(talker.notes) == [["one"], ["three"], ["two"]]


def test_a_command_acts_only_when_asked_for(tmux):
    talker = Talker(tmux)
    for text in ("!ls", " /clear", "\n/clear", "exit"):
        assert "add --command" in send(tmux, text).stderr
    assert send(tmux, "--command", "/clear").returncode == 0
    until(lambda: talker.notes, [["/clear"]])


def test_only_an_empty_box_gets_the_text(tmux):
    talker = Talker(tmux, commands=["make"])
    assert "waits for an answer" in send(tmux, "2").stderr
    tmux.ccmux("answer", "webapp", "no")
    tmux.tmux("send-keys", "-t", talker.pane, "-l", "my draft")
    assert "has a draft" in send(tmux, "Go").stderr
    assert talker.notes == [["make", "No"]] and "❯ my draft\n" in talker.screen
    tmux.claude("api")
    assert "does not show its input box" in tmux.ccmux("send", "api", "Go", check=False).stderr


@pytest.mark.parametrize("quirks", [[], ["busy"]])
def test_a_prompt_that_scrolls_in_a_small_pane_arrives_even_in_copy_mode(tmux, quirks):
    talker, text = Talker(tmux, quirks=quirks), "Please go on. " * 50 + "Thanks"
    tmux.tmux("resize-window", "-t", talker.pane, "-x", 60, "-y", 16)
    talker.shows("─" * 60 + "\n❯")
    tmux.tmux("copy-mode", "-t", talker.pane)
    assert (send(tmux, text).stderr, talker.notes) == ("", [[text]])


@pytest.mark.parametrize(
    ("quirks", "text", "cause"),
    [
        (["newline"], "Carry on", "Enter"),
        (["newline", "busy"], "Carry on", "Enter"),
        ([], "refuse me", "a hook"),
        (["busy"], "refuse me", "a hook"),
    ],
)
def test_a_prompt_that_does_not_go_through_is_taken_out_again(tmux, quirks, text, cause):
    talker = Talker(tmux, quirks=quirks)
    result = send(tmux, text)
    assert result.returncode == 1 and cause in result.stderr and text not in talker.screen
    assert len(talker.notes) <= 1


def test_a_paste_that_a_question_took_is_taken_out_of_its_field(tmux):
    talker = Talker(tmux, quirks=["busy", "question"])
    assert "by a dialog or by typing, so nothing was sent; " in send(tmux, "Carry on").stderr
    until(lambda: talker.notes, [[""]])


def test_it_waits_while_the_user_types_there_and_leaves_their_draft(tmux):
    talker = Talker(tmux, pane="%0")
    client = Terminal(tmux)
    client.press("m")
    client.press("\x7f")
    sender = tmux.spawn_ccmux("send", "webapp", "Go")
    client.press("mine")
    assert "has a draft" in sender.communicate()[1]
    assert "❯ mine\n" in talker.screen and talker.notes == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b" \n\x07", "is empty"), ("é".encode() * 600_000, "over 1 MiB"), (b"caf\xe9", "not UTF-8, at byte 3")],
    ids=["empty", "long", "latin"],
)
def test_bad_text_is_refused_before_any_session_is_looked_for(world, data, cause):
    (path := world.root / "text").write_bytes(data)
    with path.open() as file:
        result = world.ccmux("send", "nobody", "-", check=False, stdin=file)
    assert result.returncode == 1 and cause in result.stderr


@pytest.mark.parametrize("size", [1, 500])
def test_show_puts_no_earlier_reply_under_a_new_prompt(tmux, size):
    claude = tmux.claude()
    claude.prompt("Deploy")
    claude.say("Deployed " * size)
    claude.status("busy")
    claude.prompt("Migrate" * size)
    shown = json.loads(tmux.ccmux("show", "webapp", "--json").stdout)
    assert (shown["prompt"], shown["reply"]) == ("Migrate" * size, None)


def test_nor_what_was_said_while_the_prompt_was_queued(tmux):
    claude = tmux.claude()
    claude.work()
    claude.say("Earlier")
    queued_at = iso_time(time.time() - 2)
    claude.record("attachment", timestamp=queued_at, attachment={"type": "queued_command", "prompt": "Next"})
    assert [(one["prompt"], one["reply"]) for one in tmux.sessions()] == [("Next", None)]
