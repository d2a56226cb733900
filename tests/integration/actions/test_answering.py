"""`show` and `answer`, with real keys in real panes."""

import os
import signal
import time

import pytest

from ccmux.dashboard.pages import READING_TIME
from tests.support.talker import Talker
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, until


def refused(world, *arguments):
    result = world.ccmux(*arguments, check=False)
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize(
    ("choice", "made"), [("yes", "Yes"), ("NO", "No"), ("1", "Yes, and don't ask again")]
)
def test_a_choice_goes_by_its_meaning(tmux, choice, made):
    talker = Talker(tmux, commands=["make"])
    request = talker.show()["request"]
    assert (request["kind"], request["choices"][1]) == ("permission", {"key": "2", "text": "Yes"})
    assert f"request {request['id']}\nBash command\nmake\n" in tmux.ccmux("show", "webapp").stdout
    tmux.ccmux("answer", "webapp", choice)
    until(lambda: talker.notes, [["make", made]])
    assert "no open request" in refused(tmux, "answer", "webapp", choice)
    assert (tmux.format("#{pane_input_off}", talker.pane), tmux.tmux("list-buffers")) == ("0", "")


def test_of_several_answers_one_counts_though_the_next_request_reads_alike(tmux):
    talker = Talker(tmux, commands=["make", "make"])
    first = talker.show()["request"]
    racers = [tmux.spawn_ccmux("answer", "webapp", "yes", "--request", first["id"]) for _ in range(4)]
    assert sorted(racer.wait() for racer in racers) == [0, 1, 1, 1]
    second = until(lambda: talker.show()["request"])
    assert (second["text"], talker.notes) == (first["text"], [["make", "Yes"]]) and second["id"] != first[
        "id"
    ]


def test_the_key_reaches_only_the_dialog(tmux):
    talker = Talker(tmux, commands=["make"])
    neighbour = tmux.new_pane("split-window", "-d", "-h", "-t", talker.pane)
    tmux.tmux("set-option", "-w", "-t", talker.pane, "synchronize-panes", "on")
    tmux.tmux("copy-mode", "-t", talker.pane)
    until(lambda: talker.show()["request"]["choices"])
    tmux.ccmux("answer", "webapp", "no")
    until(lambda: talker.notes, [["make", "No"]])
    assert not tmux.tmux("capture-pane", "-p", "-t", neighbour).strip().endswith("3")
    assert tmux.format("#{pane_in_mode}", talker.pane) == "1"


def test_what_cannot_be_answered_gets_no_key(tmux):
    talker = Talker(tmux, commands=["make"])
    assert "none of its choices (1, 2, 3)" in refused(tmux, "answer", "webapp", "7")
    assert "is gone" in refused(tmux, "answer", "webapp", "yes", "--request", "")
    tmux.tmux("select-pane", "-d", "-t", talker.pane)
    assert "takes no keys" in refused(tmux, "answer", "webapp", "yes")
    assert tmux.format("#{pane_input_off}", talker.pane) == "1"
    tmux.tmux("select-pane", "-e", "-t", talker.pane)
    os.kill(talker.show()["pid"], signal.SIGSTOP)
    talker.shows("Stopped")
    assert "is suspended" in refused(tmux, "answer", "webapp", "yes")
    (unknown := tmux.claude("api")).ask()
    assert f"does not know this dialog; go there: ccmux jump {unknown.pane}" in refused(
        tmux, "answer", "api", "1"
    )
    assert talker.notes == []


def test_an_answer_waits_for_the_user_to_stop_typing_and_takes_no_key_away(tmux):
    talker = Talker(tmux, commands=["make", "deploy"], pane="%0")
    client, first = Terminal(tmux), talker.show()["request"]
    client.press("x")
    answering = tmux.spawn_ccmux("answer", "webapp", "yes", "--request", first["id"])
    client.press("3")
    assert (answering.wait(), talker.notes) == (1, [["make", "No"]])


def test_a_notification_says_what_is_asked_and_how_the_reply_ends(started):
    started.option("notify-command", 'echo "$CCMUX_MESSAGE|$CCMUX_DETAIL" >> ~/told')
    started.ccmux("start")
    (told := started.home / "told").touch()
    claude = started.claude()
    claude.work()
    claude.shows("● claude [0]")
    rule = "─" * 160
    rows = [rule, " Bash command", "╌" * 160, " rm $(secret)", "╌" * 160, " Do you want to proceed?"]
    started.write_to(claude.pane, "\n" + "\n".join([*rows, " ❯ 1. Yes", "   2. No"]))
    until(lambda: "2. No" in started.tmux("capture-pane", "-p", "-t", claude.pane))
    claude.ask()
    until(told.read_text, "webapp needs you: permission|Bash command: rm $(secret)\n")
    claude.say("It failed.\nShall I roll back the secret?")
    claude.status("idle")
    until(
        lambda: told.read_text().splitlines()[-1], "webapp finished|It failed. Shall I roll back the secret?"
    )
    assert "secret" not in started.log + started.ccmux("doctor", check=False).stdout


def test_in_the_dashboard_a_digit_answers_only_what_could_be_read(tmux):
    first, second = Talker(tmux, "api", ["migrate"]), Talker(tmux, "web", ["deploy"])
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24))
    top.shows("api: request", "migrate", "3 No")

    def pause_and_press(keys):
        time.sleep(2 * READING_TIME)  # the rule under test is itself a time
        top.press(keys)

    pause_and_press("33")
    top.shows("web: request", "deploy")
    assert (first.notes, second.notes) == ([["migrate", "No"]], [])
    pause_and_press("2")
    top.shows("web: conversation", "> Hello", "Ready.")
    top.press("s")
    top.shows("To web")
    top.press("test 1 thing\r")
    top.shows("You said: test 1 thing")
    assert second.notes == [["deploy", "Yes"], ["test 1 thing"]]


def test_the_dashboard_keeps_the_choices_in_sight_and_approves_only_what_it_has_drawn(tmux):
    command = "\n".join(f"step {number}." for number in range(25))
    talker = Talker(tmux, commands=[command, command + " again"])
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24))

    def pause_and_press(keys):
        time.sleep(2 * READING_TIME)  # the rule under test is itself a time
        top.press(keys)

    assert "step 24." not in top.shows("step 0.", "1 Yes, and don't ask again", "3 No")
    pause_and_press("2")
    top.shows("Not answered", "step 24.", "3 No")
    assert talker.notes == []
    pause_and_press("2")
    until(lambda: talker.notes, [[command, "Yes"]])
    top.shows("step 0.")
    pause_and_press("3")  # a refusal needs no reading
    until(lambda: talker.notes[1:], [[command + " again", "No"]])


def test_a_prompt_typed_at_once_in_the_dashboard_keeps_its_digits_and_its_pasted_lines(tmux):
    talker = Talker(tmux)
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24))
    top.shows("Ready.")
    top.press("s1 q\x1b[200~ first\rsecond\x1b[201~")
    top.shows("1 q first", "second")
    top.press("\r")
    until(lambda: talker.notes, [["1 q first\nsecond"]])
