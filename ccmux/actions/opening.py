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
from ccmux.engine.record import remembered
from ccmux.errors import CcmuxError
from ccmux.git.worktrees import bring_back
from ccmux.live import Live, open_by_id
from ccmux.model.restore import Launch, Reopening
from ccmux.model.session import SHORTEST_ID, Session, State
from ccmux.monitor.lifecycle import command_line
from ccmux.sources.common.launch import plain_reopening
from ccmux.sources.registry import PROGRAMS
from ccmux.system.loop import wait_until
from ccmux.system.processes import ProcessTable
from ccmux.system.stored import locked
from ccmux.tmux import notes
from ccmux.tmux.server import Server

HANDED_OVER = "--handed-over"  # `resume` then takes the conversation from tmux
_LONGEST_AGENT_START = 20.0
_RESUMING = {"-r", *(word for program in PROGRAMS.values() for word in (program.resume or ())[1:])}
_VANISHING = 2.0  # between its start and its first file, an agent may be seen as neither


def one_at_a_time(server: Server) -> AbstractContextManager[None]:
    """Held from the look at what is open until what was started can be seen, so nothing opens twice."""
    return locked(os.path.dirname(server.socket))


def past_conversation(live: Live, session: Session) -> Reopening:
    """As the monitor last saw it, or else as the agent's own resume would open it."""
    try:
        known = remembered(live.warn)
        conversation = stored_conversation(session, known)
        bring_back_worktree(live, conversation)
        require_reopenable(live, conversation)
        return brought_up_to_date(live, conversation, known)
    except CcmuxError as error:
        elsewhere = f"go on elsewhere with: ccmux new -C DIR --fork {session.id}"
        is_homeless = session.cwd and not os.path.isdir(session.cwd)
        raise CcmuxError(
            f"cannot resume {session.shown_name}: {error.cause}", elsewhere if is_homeless else error.advice
        ) from None


def bring_back_worktree(live: Live, conversation: Reopening) -> None:
    """If `close` has removed it."""
    if not os.path.isdir(conversation.directory):
        repositories = [".", *filter(None, (other.repository for other in live.sessions))]
        bring_back(conversation.directory, repositories, is_confined=conversation.sandboxed)


def stored_conversation(session: Session, known: Sequence[Reopening]) -> Reopening:
    if (plain := plain_reopening(session, PROGRAMS[session.program])) is None:
        raise CcmuxError("its directory is not on record")
    stored = next((other for other in reversed(known) if other.id == plain.id), plain)
    return replace(stored, transcript=plain.transcript)  # it may have moved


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
    return live.archive(conversation.program).as_it_ended(present, earlier[-1] if earlier else None)


def require_reopenable(live: Live, conversation: Reopening) -> None:
    program_of(conversation)
    if not os.path.isdir(conversation.directory):
        raise CcmuxError(f"its directory is missing: {conversation.directory}")
    if not live.archive(conversation.program).exists(conversation.transcript):
        raise CcmuxError(f"its transcript is missing: {conversation.transcript}")


def hand_over(server: Server, key: str, launch: Launch) -> str:
    """Returns the command that opens it, for a pane's shell. To resume, `key` is the conversation's id."""
    notes.hand_over(server, key, json.dumps(msgspec.to_builtins(launch)).encode())
    return shlex.join([*command_line(server), "resume", HANDED_OVER, key])


def take_over(server: Server, key: str) -> Launch:
    try:
        return msgspec.convert(json.loads(notes.take_over(server, key)), Launch)
    except (ValueError, msgspec.ValidationError):  # as when it is run again from the shell's history
        raise CcmuxError(
            "that has been done", "open a conversation again with: ccmux resume --here ID"
        ) from None


def being_opened(live: Live, ids: Collection[str]) -> dict[str, str]:
    """The pane of each whose process has started, but which is no session yet: it may be asking something."""
    table, found = ProcessTable(), dict[str, str]()
    with_session = {pane for session in live.sessions if session.id for pane in session.panes}
    for pane in live.snapshot.panes if live.snapshot and ids else ():
        processes = [] if pane.id in with_session else list(table.descendants(pane.pid))
        if not any(process.pid == os.getpid() for process in processes):
            found |= {key: pane.id for key in ids for process in processes if _resumes(process.argv, key)}
    return found


def _resumes(argv: Sequence[str], conversation_id: str) -> bool:
    words = [part for word in argv for part in word.split("=", 1)]
    if "resume" in words and "ccmux" in map(os.path.basename, words[: words.index("resume")]):
        is_opening = HANDED_OVER in words or "--here" in words  # a plain `ccmux resume` only asks for it
    else:
        is_opening = not _RESUMING.isdisjoint(words) and "--fork-session" not in words
    return is_opening and any(len(word) >= SHORTEST_ID and conversation_id.startswith(word) for word in words)


def wait_until_open(live: Live, panes: Mapping[str, str]) -> dict[str, str | None]:
    """For each id, of those started in these panes: None once it is open, or else what became of it."""
    last_seen: dict[str, float] = {}  # while it was starting
    outcomes: dict[str, str | None] = {}

    def all_are_settled() -> bool:
        now, sessions = time.monotonic(), open_by_id(live.look_again())
        pending = panes.keys() - outcomes.keys()
        starting = being_opened(live, pending)
        with_agent = {pane for session in live.sessions for pane in session.panes}
        for key in pending:
            if key in sessions:
                last_seen[key] = now
                if sessions[key].state is State.WAITING:  # as when it asks for trust in its folder
                    outcomes[key] = why_it_waits(live.server, panes[key])
                elif sessions[key].state is not State.UNKNOWN:
                    outcomes[key] = None
            elif key in starting:
                last_seen[key] = now
                if why := why_it_is_held(live.server, panes[key]):
                    outcomes[key] = why
            elif now > last_seen.get(key, now) + _VANISHING and panes[key] not in with_agent:
                outcomes[key] = f"it has not started; pane {panes[key]} may say why"
        return outcomes.keys() == panes.keys()

    wait_until(all_are_settled, _LONGEST_AGENT_START)
    return outcomes | {key: why_it_waits(live.server, panes[key]) for key in panes.keys() - outcomes.keys()}


def why_it_waits(server: Server, pane: str) -> str:
    return why_it_is_held(server, pane) or f"it has not opened yet; pane {pane} may be asking something"


def why_it_is_held(server: Server, pane: str) -> str | None:
    """None unless ccmux itself asks there whether to open it."""
    differences = notes.held(server, pane)
    return f"it waits for your word in pane {pane}, since {'; '.join(differences)}" if differences else None
