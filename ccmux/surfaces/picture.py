"""What tmux should show for a list of sessions. Nothing here talks to tmux."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model.session import RANKS, Kind, Mark, Session, State
from ccmux.model.times import earliest, is_before
from ccmux.render import label, segments
from ccmux.render.limits import pressing_limits
from ccmux.render.theme import Theme
from ccmux.render.title import title
from ccmux.surfaces import keys
from ccmux.surfaces.room import Layout
from ccmux.text import inert, markup, width_of
from ccmux.tmux import names, queue
from ccmux.tmux.snapshot import PaneView, Snapshot, exits_text, labels_text

_BORDER_CELLS = 8  # the corners, the pane's index and the gaps around the label
_GAP = "  "
_ADDED_CELLS = 3  # around what is added to the default status line


class Picture(Struct):
    titles: dict[str, str] = {}  # by pane
    labels: dict[str, str] = {}  # by pane
    tabs: dict[str, str] = {}  # by window
    status_line: dict[str, str] = {}  # by variable, the badges included
    undrawn: dict[str, str] = {}  # by variable
    unseen: set[str] = set()
    asking: set[str] = set()  # panes
    windows: set[str] = set()
    expires_at: float | None = None  # when time alone will change it


class _Drawn(Struct):
    session: Session
    view: PaneView
    title: str
    label: str
    expires_at: float | None


class Painter:
    """Remembers each pane's text, so that a change in one of 200 costs the drawing of one."""

    def __init__(self, theme: Theme, layout: Layout, *, clicks: bool) -> None:
        self._theme = theme
        self._layout = layout
        self._clicks = clicks
        self._drawn: dict[str, _Drawn] = {}
        self._exits: Mapping[str, float] = {}
        self._exits_text = ""
        self._labels: Mapping[str, str] = {}
        self._labels_text = ""
        self._badges = {mark: markup([theme.mark(mark)]) for mark in Mark}

    def paint(
        self,
        sessions: Sequence[Session],
        exits: Mapping[str, float],
        labels: Mapping[str, str],
        snapshot: Snapshot,
        now: float,
    ) -> Picture:
        settings, picture = self._theme.settings, Picture()
        self._drawn = {
            pane: self._draw(session, view, now)
            for session in sessions
            if session.state not in (State.SUSPENDED, State.ENDED)
            for pane in session.panes
            if (view := snapshot.views.get(pane))
        }
        by_window: dict[str, list[_Drawn]] = {}
        for pane, drawn in self._drawn.items():
            by_window.setdefault(drawn.view.window, []).append(drawn)
            picture.labels[pane] = drawn.label
            if settings.title and drawn.title:
                picture.titles[pane] = drawn.title
            if drawn.session.unseen:
                picture.unseen.add(pane)
        for window, members in by_window.items():
            self._paint_window(picture, window, members)
        listed = segments.in_segment(sessions, now, settings) if settings.sessions else []
        picture.status_line |= self._status_line(sessions, listed, snapshot, now)
        if exits != self._exits:  # they change far less often than titles
            self._exits, self._exits_text = exits, exits_text(exits)
        picture.undrawn = {names.EXITS: self._exits_text, names.QUEUE: queue.text(sessions)}
        if labels != self._labels:
            self._labels, self._labels_text = labels, labels_text(labels)
        picture.undrawn[names.LABELS] = self._labels_text
        waiting = (session for session in sessions if session.state is State.WAITING)
        picture.asking = {pane for session in waiting for pane in session.panes}
        # Only a spinner that moves proves the work of a session that is known by its title.
        by_title = "".join(f" {session.pane} " for session in sessions if session.kind is Kind.TITLE)
        picture.undrawn[names.UNFOLDED] = by_title
        changes = [drawn.expires_at for drawn in self._drawn.values()]
        changes += [segments.leaves_at(session, settings) for session in listed]
        picture.expires_at = earliest(*changes)
        return picture

    def _paint_window(self, picture: Picture, window: str, members: Sequence[_Drawn]) -> None:
        settings = self._theme.settings
        picture.windows.add(window)
        in_order = sorted(members, key=lambda drawn: (not drawn.view.is_active, drawn.view.index))
        sessions = [drawn.session for drawn in in_order]
        most_urgent = min(sessions, key=lambda session: RANKS[session.mark])
        if settings.badge:
            picture.status_line[names.variable_of(names.BADGE_OF, window)] = self._badges[most_urgent.mark]
        if settings.tabs:
            picture.tabs[window] = inert(segments.tab_name(sessions[0], most_urgent, self._theme))

    def _draw(self, session: Session, view: PaneView, now: float) -> _Drawn:
        known = self._drawn.get(view.pane.id)
        is_in_date = known and known.view == view and not is_before(known.expires_at, now)
        # Every record moves `active`, and it is not drawn.
        if known and is_in_date and replace(known.session, active=session.active) == session:
            return known
        spans = label.label(session, view.width - _BORDER_CELLS, now, self._theme)
        text = title(session, view.index, self._theme)
        return _Drawn(session, view, text, markup(spans), label.next_change(session, now))

    def _status_line(
        self, sessions: Sequence[Session], listed: list[Session], snapshot: Snapshot, now: float
    ) -> dict[str, str]:
        counts = segments.counts(sessions, self._theme) if self._theme.settings.status else []
        limits = pressing_limits(sessions, now, self._theme) if self._theme.settings.limits else []
        room, used = self._layout.room(snapshot), width_of(counts) + _ADDED_CELLS
        limits_cells = [width_of([limit]) + len(_GAP) for limit in limits]
        parts = {session.key: segments.segment_entry(session, self._theme) for session in listed}
        pressing = [session for session in listed if session.needs_you]
        needed = used + (width_of(parts[pressing[0].key]) + len(_GAP) if pressing else 0)
        can_gain_room = bool(counts or listed or limits) and self._layout.yielding > 0
        is_crowded = room is not None and room < needed + sum(limits_cells) and can_gain_room
        if room is not None and is_crowded:
            room, listed = room + self._layout.yielding, pressing
        # Whoever needs the user comes first.
        fitting = sum(room is None or needed + cells <= room for cells in accumulate(limits_cells))
        used += sum(limits_cells[:fitting])
        entries = []
        for session in listed:
            spans = parts[session.key]
            used += width_of(spans) + len(_GAP)
            if room is not None and used > room:
                break
            entry = markup(spans)
            if self._clicks and session.pane:
                entry = f"#[range=user|{keys.RANGE}{session.pane[1:]}]{entry}#[norange]"
            entries.append(entry)
        limit_texts = [markup([limit]) for limit in limits]
        return {
            names.STATUS: markup(counts),
            names.SESSIONS: _GAP.join(entries),
            names.CROWDED: "1" * is_crowded,
            names.FITTED: _GAP.join(filter(None, (markup(counts), *entries, *limit_texts[:fitting]))),
            names.LIMITS: _GAP.join(limit_texts),
        }
