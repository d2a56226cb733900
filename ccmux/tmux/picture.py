"""What tmux should show for a list of sessions. Nothing here talks to tmux."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ccmux.model import RANKS, Mark, Session, State
from ccmux.render import label, segments
from ccmux.render.text import markup, width_of
from ccmux.render.theme import Theme
from ccmux.render.title import title
from ccmux.times import earliest, is_before
from ccmux.tmux import formats, keys, panes, snapshot
from ccmux.tmux.snapshot import PaneView, Snapshot

_BORDER_CELLS = 8  # the corners, the pane's index and the gaps around the label
_GAP = "  "


class Picture(Struct):
    titles: dict[str, str] = {}  # by pane
    variables: dict[str, str] = {}
    unseen: set[str] = set()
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

    def __init__(self, theme: Theme, *, clicks: bool) -> None:
        self._theme = theme
        self._clicks = clicks
        self._drawn: dict[str, _Drawn] = {}
        self._exits: Mapping[str, float] = {}
        self._exits_text = ""
        self._badges = {mark: markup([theme.mark(mark)]) for mark in Mark}

    def paint(
        self, sessions: Sequence[Session], exits: Mapping[str, float], seen: Snapshot, now: float
    ) -> Picture:
        settings, picture = self._theme.settings, Picture()
        self._drawn = {
            pane: self._draw(session, seen.views[pane], now)
            for session in sessions
            for pane in session.panes
            if session.state not in (State.SUSPENDED, State.ENDED) and pane in seen.views
        }
        marks: dict[str, Mark] = {}  # each window's most urgent
        for pane, drawn in self._drawn.items():
            window, mark = drawn.view.window, drawn.session.mark
            marks[window] = min(mark, marks[window], key=RANKS.__getitem__) if window in marks else mark
            picture.variables[panes.label_variable(pane)] = drawn.label
            if settings.title and drawn.title:
                picture.titles[pane] = drawn.title
            if drawn.session.unseen:
                picture.unseen.add(pane)
        picture.windows = set(marks)
        if settings.badge:
            picture.variables |= {
                panes.badge_variable(key): self._badges[mark] for key, mark in marks.items()
            }
        listed = segments.in_segment(sessions, now, settings) if settings.sessions else []
        picture.variables |= self._status_line(sessions, listed, seen)
        if exits != self._exits:  # they change far less often than titles
            self._exits, self._exits_text = exits, snapshot.exits_text(exits)
        picture.variables[snapshot.EXITS] = self._exits_text
        changes = [drawn.expires_at for drawn in self._drawn.values()]
        changes += [segments.leaves_at(session, settings) for session in listed]
        picture.expires_at = earliest(*changes)
        return picture

    def _draw(self, session: Session, view: PaneView, now: float) -> _Drawn:
        session = replace(session, active=None)  # every record moves it, and it is not drawn
        known = self._drawn.get(view.pane.id)
        if known and (known.session, known.view) == (session, view) and not is_before(known.expires_at, now):
            return known
        spans = label.label(session, view.width - _BORDER_CELLS, now, self._theme)
        text = title(session, view.index, self._theme)
        return _Drawn(session, view, text, markup(spans), label.next_change(session, now))

    def _status_line(
        self, sessions: Sequence[Session], listed: list[Session], seen: Snapshot
    ) -> dict[str, str]:
        counts = segments.counts(sessions, self._theme) if self._theme.settings.status else []
        spare = (client.width - seen.list_widths.get(client.session, 0) for client in seen.clients)
        room = min(spare, default=10_000) - formats.USUAL_RIGHT_CELLS - width_of(counts) - len(_GAP)
        entries, fitted = [], [markup(counts)] if counts else []
        for session in listed:
            spans = segments.segment_entry(session, self._theme)
            entry = markup(spans)
            if self._clicks and session.pane:
                entry = f"#[range=user|{keys.RANGE}{session.pane[1:]}]{entry}#[norange]"
            entries.append(entry)
            if (room := room - width_of(spans) - len(_GAP)) >= 0:
                fitted.append(entry)
        return {
            formats.STATUS: markup(counts),
            formats.SESSIONS: _GAP.join(entries),
            formats.FITTED: _GAP.join(fitted),
        }
