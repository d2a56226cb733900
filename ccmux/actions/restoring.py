"""Opening again, in their places, the conversations that ended with an earlier tmux server."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

from ccmux.actions.launching import lost_limits, resume_command
from ccmux.actions.opening import (
    being_opened,
    brought_up_to_date,
    hand_over,
    one_at_a_time,
    open_by_id,
    require_reopenable,
    source_of,
    wait_until_open,
    why_it_waits,
)
from ccmux.actions.reading import with_whole_words
from ccmux.actions.shell import empty_line, run_in_idle_pane, run_in_new_pane
from ccmux.engine.engine import with_label
from ccmux.engine.record import record_file
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.restore import Lost, Placed, Reopening
from ccmux.tmux.places import PanePlace, make_window, pane_places
from ccmux.tmux.server import Server

_Pane = tuple[str, Callable[[str], None]]  # its id, and how a command is run there


def lost_places(live: Live) -> list[Placed]:
    """Those on record that are not open."""
    record = record_file(live.server.socket, live.warn).load().taken_over_by(live.server.identity())
    is_open = open_by_id(live.sessions)
    return [one for one in record.lost if one.conversation.id not in is_open]


def lost_conversations(live: Live) -> list[Lost]:
    lost = lost_places(live)
    starting = being_opened(live, [one.conversation.id for one in lost])
    known = record_file(live.server.socket, live.warn).load().conversations
    return [_described(live, one, known, starting.get(one.conversation.id)) for one in lost]


def restore(live: Live, lost: Sequence[Lost]) -> dict[str, str | None]:
    """By id, for each that was tried: None if it is open now, or else why it is not."""
    windows: dict[object, list[Lost]] = defaultdict(list)
    for one in lost:
        if one.problem is None:
            windows[one.place.session, one.place.window, one.place.layout].append(one)
    server, there_before = live.server, pane_places(live.server)
    # A new window could take the index of one that is still to come.
    ordered = sorted(windows.values(), key=lambda members: _is_taken(members[0], there_before))
    failures: dict[str, str | None] = {}
    started: dict[str, str] = {}
    for members in ordered:
        try:
            panes = _panes_for(server, members, there_before)
        except CcmuxError as error:
            failures |= {one.conversation.id: str(error) for one in members}
            continue
        for one, (pane, run) in zip(members, panes, strict=True):
            try:
                run(hand_over(server, one.conversation))
                started[one.conversation.id] = pane
            except CcmuxError as error:
                failures[one.conversation.id] = str(error)
    return failures | wait_until_open(live, started)


def restore_all(live: Live) -> list[str]:
    """For a user at the dashboard. Says what has not opened, and why."""
    with one_at_a_time(live.server):
        live.look_again()
        lost = lost_conversations(live)
        outcomes = restore(live, lost)
        offer_no_more(live, lost, [key for key, trouble in outcomes.items() if trouble is None])
    troubles = ((one.name, one.problem or outcomes.get(one.conversation.id)) for one in lost)
    return [f"{name}: {trouble}" for name, trouble in troubles if trouble]


def offer_no_more(live: Live, lost: Sequence[Lost], done: Collection[str]) -> int:
    """Nor any that is open, or has no transcript. Returns how many are left.

    One whose directory is missing stays, since that may be on a disk that comes back.
    """
    gone = {one.conversation.id for one in lost if not os.path.exists(one.conversation.transcript)}
    is_open = open_by_id(live.sessions).keys() - {one.conversation.id for one in lost}
    settled, identity = {*done, *gone, *filter(None, is_open)}, live.server.identity()
    file = record_file(live.server.socket, live.warn)
    return len(file.update(lambda record: record.taken_over_by(identity).without_lost(settled)).lost)


def _described(live: Live, placed: Placed, known: Sequence[Reopening], pane: str | None) -> Lost:
    conversation, name = placed.conversation, os.path.basename(placed.conversation.directory)
    try:
        require_reopenable(conversation)
    except CcmuxError as error:
        return Lost(conversation=conversation, place=placed.place, name=name, problem=str(error))
    source, session = source_of(live, conversation), None
    with suppress(OSError):
        session = source.glance(conversation.transcript)
    if session and session.prompt is None and session.program in live.sources:
        session = with_whole_words(live, session)
    conversation = brought_up_to_date(live, conversation, known)
    return Lost(
        conversation=conversation,
        place=placed.place,
        name=(session.name or with_label(session).label) if session else name,
        prompt=session.prompt if session else None,
        command=resume_command(conversation),
        lost_limits=tuple(lost_limits(conversation)),
        problem=why_it_waits(live.server, pane) if pane else None,
    )


def _is_taken(lost: Lost, panes: Sequence[PanePlace]) -> bool:
    return any(
        (one.place.session, one.place.window) == (lost.place.session, lost.place.window) for one in panes
    )


def _panes_for(server: Server, members: Sequence[Lost], unused: list[PanePlace]) -> list[_Pane]:
    """For one window's conversations: idle panes that another plugin brought back, or else a new window."""
    found: dict[str, _Pane] = {}
    for pane, one in _candidates(members, unused):
        if one.conversation.id in found or pane not in unused:
            continue
        unused[:] = [other for other in unused if other.id != pane.id]
        if screen := empty_line(server, pane):
            found[one.conversation.id] = pane.id, partial(run_in_idle_pane, server, pane.id, screen)
    if rest := [one for one in members if one.conversation.id not in found]:
        made = _new_panes(server, rest, is_whole_window=not found)
        found |= {
            one.conversation.id: (pane, partial(run_in_new_pane, server, pane))
            for one, pane in zip(rest, made, strict=True)
        }
    return [found[one.conversation.id] for one in members]


def _candidates(members: Sequence[Lost], panes: Sequence[PanePlace]) -> list[tuple[PanePlace, Lost]]:
    """In its tmux session and directory, in a window of its index or name. Its own position comes first."""

    def fits(pane: PanePlace, lost: Lost) -> bool:
        place = lost.place
        has_its_name = place.window_name is not None and pane.place.window_name == place.window_name
        is_its_window = pane.place.session == place.session and (
            pane.place.window == place.window or has_its_name
        )
        return is_its_window and pane.directory == os.path.realpath(lost.conversation.directory)

    pairs = [(pane, one) for one in members for pane in panes if fits(pane, one)]
    return sorted(pairs, key=lambda pair: pair[0].place.pane != pair[1].place.pane)


def _new_panes(server: Server, members: Sequence[Lost], *, is_whole_window: bool) -> list[str]:
    place, directories = members[0].place, [one.conversation.directory for one in members]
    by_position = {one.place.pane: one.conversation.directory for one in members}
    has_own_places = len(by_position) == len(members) and all(0 <= at < place.panes for at in by_position)
    if not (is_whole_window and has_own_places):
        return make_window(server, place, directories)
    panes = make_window(server, place, [by_position.get(at, directories[0]) for at in range(place.panes)])
    return [panes[one.place.pane] for one in members]
