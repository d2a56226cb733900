"""Opening a conversation again in a pane, and never twice."""

import json
import os
import shlex
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from ccmux.actions.launching import program_of
from ccmux.actions.remote import attach_words
from ccmux.engine.record import remembered
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.restore import Reopening
from ccmux.model.session import BUSY, Session, State
from ccmux.monitor.lifecycle import command_line
from ccmux.sources.base import Source
from ccmux.sources.registry import PROGRAMS, source_for_file
from ccmux.system.loop import wait_until
from ccmux.system.processes import ProcessTable
from ccmux.system.stored import locked
from ccmux.tmux import notes
from ccmux.tmux.server import Server

HANDED_OVER = "--handed-over"  # `resume` then takes the conversation from tmux
_LONGEST_AGENT_START = 20.0
_SHORTEST_ID = 4
_VANISHING = 2.0  # between its start and its first file, an agent may be seen as neither


def one_at_a_time(server: Server) -> AbstractContextManager[None]:
    """Held from the look at what is open until what was started can be seen, so nothing opens twice."""
    return locked(os.path.dirname(server.socket))


def attach_command(session: Session) -> Sequence[str] | None:
    """What shows a session that has no pane here: a job, or one in a host's tmux."""
    return attach_words(session) if session.host else PROGRAMS[session.program].attach_command(session)


def source_of(live: Live, conversation: Reopening) -> Source:
    return live.sources.get(conversation.program) or source_for_file(conversation.transcript)


def past_conversation(live: Live, session: Session) -> Reopening:
    """As the monitor last saw it, or else as the agent's own resume would open it."""
    if (plain := live.sources[session.program].reopening(session)) is None:
        raise CcmuxError("its directory is not on record")
    known = remembered(live.warn)
    seen = next((one for one in reversed(known) if one.id == plain.id), plain)
    conversation = replace(seen, transcript=plain.transcript)  # it may have moved
    require_reopenable(conversation)
    return brought_up_to_date(live, conversation, known)


def brought_up_to_date(live: Live, conversation: Reopening, known: Sequence[Reopening]) -> Reopening:
    """With what its transcript adds, and without the paths that have gone since, as those in /tmp do."""
    flags, dropped = list(conversation.flags), list(conversation.dropped)
    for index in reversed(range(1, len(flags))):
        if index < len(flags) and flags[index].startswith("/") and not os.path.exists(flags[index]):
            dropped.append(flags[index - 1])
            del flags[index - 1 : index + 1]
    present = replace(conversation, flags=tuple(flags), dropped=tuple(dict.fromkeys(dropped)))
    siblings = filter(conversation.shares_process_with, known)
    earlier = list(takewhile(lambda sibling: sibling.id != conversation.id, siblings))
    return source_of(live, conversation).as_it_ended(present, earlier[-1] if earlier else None)


def require_reopenable(conversation: Reopening) -> None:
    program_of(conversation)
    if not os.path.isdir(conversation.directory):
        raise CcmuxError(f"its directory is missing: {conversation.directory}")
    if not os.path.exists(conversation.transcript):
        raise CcmuxError(f"its transcript is missing: {conversation.transcript}")


def hand_over(server: Server, conversation: Reopening) -> str:
    """Returns the command that opens it, for a pane's shell."""
    notes.hand_over(server, conversation.id, json.dumps(msgspec.to_builtins(conversation)).encode())
    return shlex.join([*command_line(server), "resume", HANDED_OVER, conversation.id])


def take_over(server: Server, conversation_id: str) -> Reopening:
    try:
        return msgspec.convert(json.loads(notes.take_over(server, conversation_id)), Reopening)
    except (
        ValueError,
        msgspec.ValidationError,
    ):  # as when that command is run again from the shell's history
        raise CcmuxError(f"that has been done; open it with: ccmux resume --here {conversation_id}") from None


def open_by_id(sessions: Sequence[Session]) -> dict[str | None, Session]:
    """By id."""
    return {one.id: one for one in sessions if one.pid or one.job or one.state in BUSY}


def being_opened(live: Live, ids: Collection[str]) -> dict[str, str]:
    """The pane of each whose process has started, but which is no session yet: it may be asking something."""
    table, found = ProcessTable(), dict[str, str]()
    with_session = {pane for one in live.sessions if one.id for pane in one.panes}
    for pane in live.snapshot.panes if live.snapshot and ids else ():
        processes = [] if pane.id in with_session else list(table.descendants(pane.pid))
        if not any(one.pid == os.getpid() for one in processes):
            found |= {key: pane.id for key in ids if any(_resumes(one.argv, key) for one in processes)}
    return found


def _resumes(argv: Sequence[str], conversation_id: str) -> bool:
    words = [part for word in argv for part in word.split("=", 1)]
    if "resume" in words and "ccmux" in map(os.path.basename, words[: words.index("resume")]):
        is_opening = HANDED_OVER in words or "--here" in words  # a plain `ccmux resume` only asks for it
    else:
        is_opening = not {"--resume", "-r", "resume"}.isdisjoint(words) and "--fork-session" not in words
    return is_opening and any(
        len(word) >= _SHORTEST_ID and conversation_id.startswith(word) for word in words
    )


def wait_until_open(live: Live, panes: Mapping[str, str]) -> dict[str, str | None]:
    """For each id, of those started in these panes: None once it is open, or else what became of it."""
    last_seen: dict[str, float] = {}  # while it was starting
    outcomes: dict[str, str | None] = {}

    def all_are_settled() -> bool:
        now, sessions = time.monotonic(), open_by_id(live.look_again())
        pending = panes.keys() - outcomes.keys()
        starting = being_opened(live, pending)
        for key in pending:
            if key in sessions:
                last_seen[key] = now
                if sessions[key].state is State.WAITING:  # as when it asks for trust in its folder
                    outcomes[key] = why_it_waits(live.server, panes[key])
                elif sessions[key].state is not State.UNKNOWN:
                    outcomes[key] = None
            elif key in starting:
                last_seen[key] = now
                if notes.held(live.server, panes[key]):
                    outcomes[key] = why_it_waits(live.server, panes[key])
            elif now > last_seen.get(key, now) + _VANISHING and not _has_agent(live, panes[key]):
                outcomes[key] = f"it has not started; pane {panes[key]} may say why"
        return outcomes.keys() == panes.keys()

    wait_until(all_are_settled, _LONGEST_AGENT_START)
    return {
        key: why_it_waits(live.server, pane) for key, pane in panes.items() if key not in outcomes
    } | outcomes


def _has_agent(live: Live, pane: str) -> bool:
    return any(pane in one.panes for one in live.sessions)


def why_it_waits(server: Server, pane: str) -> str:
    if differences := notes.held(server, pane):
        return f"it waits for your word in pane {pane}, since {'; '.join(differences)}"
    return f"it has not opened yet; pane {pane} may be asking something"
