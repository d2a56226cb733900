"""Giving a session a prompt: once, and only through its empty input box."""

import os
import re
import time
from typing import NamedTuple

from ccmux.actions.far import run_there
from ccmux.actions.turn import jump_command, turn_at
from ccmux.errors import CcmuxError
from ccmux.model import AT_REST, Session, State
from ccmux.monitor.feed import Feed
from ccmux.screen import InputBox
from ccmux.speech import reply_to
from ccmux.system.loop import wait_until
from ccmux.times import is_since
from ccmux.tmux.capture import capture

LONGEST_PROMPT = 1 << 20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_PASTING = 20.0
_LONGEST_SILENCE = 10.0  # of a session that shows no sign of the prompt
_CLOCK_GRAIN = 0.002


class Sent(NamedTuple):
    session: Session
    text: str
    at: float
    offset: int  # the size of its transcript before


def as_prompt(text: str) -> str:
    """No control character survives, so none can end the paste or act as a key."""
    if len(text.encode(errors="replace")) > LONGEST_PROMPT:
        raise CcmuxError("the text is over 1 MiB; save it in a file, and name that in the prompt")
    text = re.sub(r"\r\n?", "\n", text)
    if not _CONTROL.sub("", text).strip():
        raise CcmuxError("the text is empty")
    return _CONTROL.sub("\ufffd", text).rstrip()


def deliver(
    feed: Feed, session: Session, text: str, *, may_act: bool = False, wait: bool = False
) -> str | None:
    """Returns once it is taken or queued; with `wait`, its reply. `feed` must follow changes."""
    if session.host:
        flags = ["--command"] * may_act + ["--wait"] * wait
        return run_there(session, "send", flags, ["-"], as_prompt(text)).removesuffix("\n")
    sent = _send(feed, session, text, may_act=may_act)
    return _wait_for_reply(feed, sent) if wait else None


def _send(feed: Feed, session: Session, text: str, *, may_act: bool = False) -> Sent:
    text, program, name = as_prompt(text), feed.source_of(session).program, session.shown_name
    if (read_box := program.read_box) is None:
        raise CcmuxError(f"ccmux cannot send prompts to {program.full_name}")
    if (is_command := program.is_command(text)) and not may_act:
        raise CcmuxError(f"{program.full_name} would run that as a command; add --command, or reword it")

    def box() -> InputBox | None:
        screen = capture(feed.server, session.pane or "")
        return read_box(screen) if screen else None

    with turn_at(feed, session) as (keyboard, session):
        there = jump_command(session)
        if session.state is State.WAITING:
            raise CcmuxError(f"{name} waits for an answer; read it with: ccmux show {session.pane}")
        if (before := box()) is None:
            raise CcmuxError(f"{name} does not show its input box: {there}")
        if not before.is_empty:
            raise CcmuxError(f"{name} has a draft in its input box; send or clear that first: {there}")
        offset = os.path.getsize(session.transcript) if session.transcript else 0
        # After a final backslash or @name, Enter would add a line or complete the name.
        keyboard.paste(text + " ")
        # In shell mode the box reads as none.
        if not wait_until(lambda: box() == InputBox(False) or (is_command and not box()), _LONGEST_PASTING):
            raise CcmuxError(f"the text did not reach the input box of {name}, and was not sent: {there}")
        pasted, sent = box(), Sent(session, text, time.time() - _CLOCK_GRAIN, offset)
        keyboard.press("\r")
        if not wait_until(lambda: box() != pasted or _has_heard(feed, sent), _LONGEST_SILENCE):
            raise CcmuxError(f"{name} did not take the text, which is still in its input box: {there}")
    if not is_command:
        _confirm(feed, sent)
    return sent


def _wait_for_reply(feed: Feed, sent: Sent) -> str | None:
    while True:
        session = feed.successor(sent.session)
        if session.state is State.ENDED:
            raise CcmuxError(f"{sent.session.shown_name} ended before it had replied")
        if session.state in AT_REST and is_since(session.active, sent.at):
            break
        feed.wait()
    if session.state is State.FAILED:
        raise CcmuxError(f"{session.shown_name} failed: {session.error or 'no cause is on record'}")
    if session.reason == "interrupted":
        raise CcmuxError(f"{session.shown_name} was interrupted")
    if session.transcript is None:
        return None
    offset = sent.offset if session.transcript == sent.session.transcript else 0
    return reply_to(sent.text, feed.sources[session.program].sayings(session.transcript, offset))


def _has_heard(feed: Feed, sent: Sent) -> bool:
    feed.wait(0)
    return is_since(feed.successor(sent.session).internal.heard_at, sent.at)


def _confirm(feed: Feed, sent: Sent) -> None:
    deadline = time.monotonic() + _LONGEST_SILENCE
    while not _has_heard(feed, sent):
        session = feed.successor(sent.session)
        if session.is_at_work and sent.session.state is not State.WORKING:  # a hook looks at it first
            deadline = time.monotonic() + _LONGEST_SILENCE
        if session.state is State.ENDED or time.monotonic() > deadline:
            name, there = sent.session.shown_name, jump_command(sent.session)
            raise CcmuxError(f"{name} has no record of the prompt; a hook may have refused it: {there}")
        feed.wait(0.25)
