"""Giving a session a prompt: once, and knowing whether it has it."""

import re
import time
from typing import NamedTuple

from ccmux.actions.keyboard import jump_advice, keyboard_of, require_pane, shown_box
from ccmux.actions.remote import require_local, run_there
from ccmux.actions.typist import Typist, has_come_back, require_empty_box
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.messages import Message, own_prompt, reply_to
from ccmux.model.session import AT_REST, Session, State
from ccmux.model.times import is_since
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until

LONGEST_PROMPT = 1 << 20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONGEST_SILENCE = 10.0  # of a session that shows no sign of the prompt
_USUAL_SILENCE = 2.0  # where no record is to be expected: by then a hook has usually given it back
_CLOCK_GRAIN = 0.002


class Sent(NamedTuple):
    session: Session
    text: str
    at: float
    position: int  # in its transcript, before


def check_length(data: bytes) -> None:
    if len(data) > LONGEST_PROMPT:
        raise CcmuxError("the text is over 1 MiB", "save it in a file, and name that in the prompt")


def as_prompt(text: str) -> str:
    check_length(text.encode(errors="replace"))
    if not _CONTROL.sub("", text).strip():
        raise CcmuxError("the text is empty")
    return without_controls(text).rstrip()


def without_controls(text: str) -> str:
    """None survives but tabs and line ends, so none can end a paste or act as a key."""
    return _CONTROL.sub("\ufffd", re.sub(r"\r\n?", "\n", text))


def check_reach(live: Live, session: Session) -> None:
    """Raises if a prompt could not be sent just now, as far as that can be told with no key and no login."""
    if session.host and session.state is not State.WAITING:
        return
    if not session.host:
        require_local(session)
        require_pane(session)
    _require_prompts(session)
    require_empty_box(session, shown_box(live, session))


def _require_prompts(session: Session) -> None:
    program = PROGRAMS.get(session.program)  # a host may know one that this ccmux does not
    if program is None or program.read_box is None:
        name = program.full_name if program else session.program
        raise CcmuxError(f"ccmux cannot send prompts to {name}; type it in its pane")


def deliver(
    live: Live, session: Session, text: str, *, may_act: bool = False, wait: bool = False
) -> str | None:
    """Returns once it is taken or queued; with `wait`, its reply. `live` must follow changes."""
    if session.host:
        flags = ["--command"] * may_act + ["--wait"] * wait
        return run_there(session, "send", flags, ["-"], as_prompt(text)).removesuffix("\n")
    sent = _send(live, session, text, may_act=may_act)
    return wait_for_reply(live, sent) if wait else None


def _send(live: Live, session: Session, text: str, *, may_act: bool) -> Sent:
    require_local(session)
    text, program, name = as_prompt(text), PROGRAMS[session.program], session.shown_name
    _require_prompts(session)
    if (is_command := program.is_command(text)) and not program.runs_pasted_commands:
        raise CcmuxError(
            f"ccmux cannot give {program.full_name} a command; type it in its pane, or reword it"
        )
    if is_command and not may_act:
        raise CcmuxError(f"{program.full_name} would run that as a command", "add --command, or reword it")
    with keyboard_of(live, session) as (lock, keyboard):
        typist = Typist(live, session, text, lock, keyboard)
        session = typist.wait_for_empty_box()
        position = live.archive(program.name).position(session.transcript) if session.transcript else 0
        sent = Sent(session, text, time.time() - _CLOCK_GRAIN, position)
        typist.submit(has_arrived=lambda: _has_prompt(live, sent))
        lock.release()  # a hook may take long
        if is_command or _is_taken(live, sent):
            return sent
        lock.take()
        remark, there = typist.take_back(), jump_advice(session)
    raise CcmuxError(f"{name} has not taken the prompt; a hook may have refused it{remark}", there)


def wait_for_reply(live: Live, sent: Sent) -> str | None:
    is_command, began = PROGRAMS[sent.session.program].is_command(sent.text), time.monotonic()
    transcript = sent.session.transcript
    while True:
        session = live.successor(sent.session)
        transcript = session.transcript or transcript  # its pane may come to fit two threads
        if session.state is State.ENDED:
            raise CcmuxError(f"{sent.session.shown_name} ended before it had replied")
        if session.state in AT_REST and (is_since(session.active, sent.at) or session.is_unrecorded):
            break
        if is_command and session.state in AT_REST and time.monotonic() > began + _USUAL_SILENCE:
            return None  # some, such as /help, leave no record
        live.wait(0.25 if is_command else None)
    if session.state is State.FAILED:
        raise CcmuxError(f"{session.shown_name} failed: {session.error or 'no cause is on record'}")
    if session.reason == "interrupted":
        raise CcmuxError(f"{session.shown_name} was interrupted")
    if transcript is None:
        return None
    archive = live.archive(session.program)
    since = sent.position if transcript == sent.session.transcript else 0

    def said() -> list[Message]:
        return list(archive.messages(transcript, since))

    was_queued = sent.session.state is State.WORKING and not is_command
    is_due = was_queued and not session.is_unrecorded
    if is_due and not wait_until(lambda: own_prompt(sent.text, said()) is not None, _USUAL_SILENCE):
        raise CcmuxError(f"the prompt was taken out of the queue of {session.shown_name} before its turn")
    return reply_to(sent.text, said())


def _has_prompt(live: Live, sent: Sent) -> bool:
    live.wait(0)
    return is_since(live.successor(sent.session).prompt_taken_at, sent.at)


def _is_taken(live: Live, sent: Sent) -> bool:
    """For a prompt that has left the box."""
    began = quiet_since = time.monotonic()
    has_worked = False
    while not _has_prompt(live, sent):
        session, now = live.successor(sent.session), time.monotonic()
        if session.state is State.ENDED:
            return False
        if session.is_at_work and sent.session.state is not State.WORKING:  # a hook looks at it first
            quiet_since, has_worked = now, True
        # With no prompt history, Codex records a queued prompt only once the running tool has ended.
        expects_no_record = session.is_unrecorded or sent.session.state is State.WORKING
        has_finished_unrecorded = has_worked and session.transcript is None and session.state in AT_REST
        if now - began > _USUAL_SILENCE and (expects_no_record or has_finished_unrecorded):
            return not has_come_back(live, session, sent.text)
        if now - quiet_since > _USUAL_SILENCE and has_come_back(live, session, sent.text):
            return False
        if now - quiet_since > _LONGEST_SILENCE:
            return False
        live.wait(0.25)
    return True
