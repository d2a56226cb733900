"""Opening again, in their places, the conversations that ended with an earlier tmux server."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from ccmux.actions.launching import lost_limits, resume_command
from ccmux.actions.opening import (
    being_opened,
    brought_up_to_date,
    hand_over,
    one_at_a_time,
    require_reopenable,
    wait_until_open,
    why_it_waits,
)
from ccmux.actions.reading import with_whole_words
from ccmux.actions.shell import empty_line, run_in_idle_pane, run_in_new_pane
from ccmux.engine.engine import with_label
from ccmux.engine.record import record_file
from ccmux.errors import CcmuxError
from ccmux.live import Live, open_by_id
from ccmux.model.restore import Launch, Lost, Placed, Reopening
from ccmux.sources.registry import AGENTS
from ccmux.tmux.commands import set_variable
from ccmux.tmux.names import LEFT, WAKE
from ccmux.tmux.places import PanePlace, make_window, pane_places
from ccmux.tmux.server import Server

Outcomes = dict[str, CcmuxError | None]  # by id, for each that was tried: why it is not open
_Pane = tuple[str, Callable[[str], None]]  # its id, and how a command is run there


def lost_places(live: Live) -> list[Placed]:
    """Those on record that are not open."""
    record = record_file(live.server.socket, live.warn).load().taken_over_by(live.server.identity())
    is_open = open_by_id(live.sessions)
    return [placed for placed in record.lost if placed.conversation.id not in is_open]


@contextmanager
def lost_conversations(live: Live) -> Iterator[list[Lost]]:
    """No other command opens any of them meanwhile."""
    with one_at_a_time(live.server):
        live.look_again()
        places = lost_places(live)
        starting = being_opened(live, [placed.conversation.id for placed in places])
        known = record_file(live.server.socket, live.warn).load().conversations
        yield [_described(live, placed, known, starting.get(placed.conversation.id)) for placed in places]


def restore(live: Live, offered: Sequence[Lost], *, unattended: bool = False) -> Outcomes:
    # With nobody to read the list, no flag that skips permissions is given back.
    ready = [
        lost
        for lost in offered
        if not lost.problem and not (unattended and lost.conversation.skips_permissions)
    ]
    outcomes = _open(live, ready)
    left = offer_no_more(live, offered, [key for key, trouble in outcomes.items() if trouble is None])
    if unattended and left:  # the monitor tells the first client
        live.server.run(set_variable(LEFT, str(left)), *WAKE)
    return outcomes


def offer_no_more(live: Live, offered: Sequence[Lost], done: Collection[str]) -> int:
    """Nor any that is open, or has no transcript. Returns how many are left.

    One whose directory is missing stays, since that may be on a disk that comes back.
    """
    readable = (lost.conversation for lost in offered if lost.conversation.program in AGENTS)
    gone = {stored.id for stored in readable if not live.archive(stored.program).exists(stored.transcript)}
    is_open = open_by_id(live.sessions).keys() - {lost.conversation.id for lost in offered}
    settled, identity = {*done, *gone, *filter(None, is_open)}, live.server.identity()
    file = record_file(live.server.socket, live.warn)
    return len(file.update(lambda record: record.taken_over_by(identity).without_lost(settled)).lost)


def _open(live: Live, ready: Sequence[Lost]) -> Outcomes:
    windows: dict[tuple[str, int, str], list[Lost]] = defaultdict(list)
    for lost in ready:
        windows[lost.place.session, lost.place.window, lost.place.layout].append(lost)
    server, there_before = live.server, pane_places(live.server)
    failures: Outcomes = {}
    started: dict[str, str] = {}
    taken = {(pane.place.session, pane.place.window) for pane in there_before}
    # Those whose index is free go first, or a new window could take it.
    for _, members in sorted(windows.items(), key=lambda window: window[0][:2] in taken):
        try:
            panes = _panes_for(server, members, there_before)
        except CcmuxError as error:
            failures |= {lost.conversation.id: error for lost in members}
            continue
        for lost, (pane, run) in zip(members, panes, strict=True):
            try:
                run(hand_over(server, lost.conversation.id, Launch(lost.conversation)))
                started[lost.conversation.id] = pane
            except CcmuxError as error:
                failures[lost.conversation.id] = error
    troubles = wait_until_open(live, started)
    return failures | {key: CcmuxError(trouble) if trouble else None for key, trouble in troubles.items()}


def _described(live: Live, placed: Placed, known: Sequence[Reopening], pane: str | None) -> Lost:
    conversation, name = placed.conversation, os.path.basename(placed.conversation.directory)
    try:
        require_reopenable(live, conversation)
    except CcmuxError as error:
        return Lost(conversation=conversation, place=placed.place, name=name, problem=error)
    session = None
    with suppress(OSError):
        session = live.archive(conversation.program).summary(conversation.transcript)
    if session and session.prompt is None:
        session = with_whole_words(live, session)
    conversation = brought_up_to_date(live, conversation, known)
    return Lost(
        conversation=conversation,
        place=placed.place,
        name=with_label(session).shown_name if session else name,
        topic=session.topic if session else None,
        prompt=session.prompt if session else None,
        command=resume_command(conversation),
        lost_limits=tuple(lost_limits(conversation)),
        problem=CcmuxError(why_it_waits(live.server, pane)) if pane else None,
    )


def _panes_for(server: Server, members: Sequence[Lost], unused: list[PanePlace]) -> list[_Pane]:
    """For one window's conversations: idle panes that another plugin brought back, or else a new window."""
    found: dict[str, _Pane] = {}
    for pane, lost in _candidates(members, unused):
        if lost.conversation.id in found or pane not in unused:
            continue
        unused[:] = [other for other in unused if other.id != pane.id]
        if screen := empty_line(server, pane):
            found[lost.conversation.id] = pane.id, partial(run_in_idle_pane, server, pane.id, screen)
    if rest := [lost for lost in members if lost.conversation.id not in found]:
        made = _new_panes(server, rest, is_whole_window=not found)
        for lost, new in zip(rest, made, strict=True):
            found[lost.conversation.id] = new, partial(run_in_new_pane, server, new)
    return [found[lost.conversation.id] for lost in members]


def _candidates(members: Sequence[Lost], panes: Sequence[PanePlace]) -> list[tuple[PanePlace, Lost]]:
    """In its tmux session and directory, in a window of its index or name. Its own position comes first."""

    def fits(pane: PanePlace, lost: Lost) -> bool:
        place = lost.place
        has_its_name = place.window_name is not None and pane.place.window_name == place.window_name
        is_its_window = pane.place.window == place.window or has_its_name
        is_in_place = is_its_window and pane.place.session == place.session
        return is_in_place and pane.directory == os.path.realpath(lost.conversation.directory)

    pairs = [(pane, lost) for lost in members for pane in panes if fits(pane, lost)]
    return sorted(pairs, key=lambda pair: pair[0].place.pane != pair[1].place.pane)


def _new_panes(server: Server, members: Sequence[Lost], *, is_whole_window: bool) -> list[str]:
    place, directories = members[0].place, [lost.conversation.directory for lost in members]
    by_position = {lost.place.pane: lost.conversation.directory for lost in members}
    has_own_places = len(by_position) == len(members) and all(0 <= at < place.panes for at in by_position)
    if not (is_whole_window and has_own_places):
        return make_window(server, place, directories)
    panes = make_window(server, place, [by_position.get(at, directories[0]) for at in range(place.panes)])
    return [panes[lost.place.pane] for lost in members]
