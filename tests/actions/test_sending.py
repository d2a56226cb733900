"""`send`, with real keys in real panes."""

import pytest

from ccmux.speech import Saying, reply_to
from tests.support.talker import Talker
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
    tmux.tmux("copy-mode", "-t", talker.pane)
    assert "copy mode" in send(tmux, "Go").stderr
    tmux.tmux("send-keys", "-t", talker.pane, "-X", "cancel")
    tmux.tmux("send-keys", "-t", talker.pane, "-l", "my draft")
    assert "has a draft" in send(tmux, "Go").stderr
    assert talker.notes == [["make", "No"]] and "❯ my draft\n" in talker.screen
    tmux.claude("api")
    assert "does not show its input box" in tmux.ccmux("send", "api", "Go", check=False).stderr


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


def test_the_reply_is_that_of_the_very_turn():
    words = ["?earlier", "a", "?my  task", "?and this", "b", "c", "?later", "d"]
    sayings = [Saying(None, word.lstrip("?"), word.startswith("?")) for word in words]
    assert (reply_to("my task", sayings), reply_to("unheard", sayings)) == ("c", None)
