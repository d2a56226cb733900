"""The list of sessions: their order, the selection, and which rows are in sight."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ccmux.model.session import Changes, Session, State
from ccmux.render import fleet
from ccmux.render.columns import Line
from ccmux.render.theme import Theme
from ccmux.text import Span, cells, count


def highlighted(line: Line, width: int) -> Line:
    text = "".join(span.text for span in line)  # in reverse video, each colour would become a background
    return [Span(text + " " * (width - cells(text)), "reverse bold")]


class Listing:
    def __init__(self, theme: Theme) -> None:
        self.sessions: list[Session] = []  # those that match the query, in order
        self.query = ""
        self.with_drafts: frozenset[str] = frozenset()  # their keys
        self._theme = theme
        self.everyone: Sequence[Session] = ()
        self._addresses: Mapping[str, str] = {}
        self._changes: dict[str, Changes | None] = {}  # by key
        self._selected_key: str | None = None
        self._first_seen: dict[str, tuple[float | None, bool]] = {}  # by key: `since`, and whether unread
        self._is_unfolded: dict[str, bool] = {}  # by key, where the user has said
        self._trees: dict[str, list[fleet.Row]] = {}
        self._painter: fleet.RowPainter | None = None
        self._rows: list[fleet.Row] = []
        self._top = 0
        self._in_sight: list[fleet.Row] = []

    @property
    def selected(self) -> Session | None:
        return next((session for session in self.sessions if session.key == self._selected_key), None)

    @property
    def full_height(self) -> int:
        """With the heading and every tree."""
        unfolded = (tree for key, tree in self._trees.items() if self._is_unfolded.get(key, True))
        return 1 + len(self.sessions) + sum(map(len, unfolded))

    @property
    def shows_selected_tree(self) -> bool:
        return any(row.depth and row.session.key == self._selected_key for row in self._rows)

    @property
    def sessions_in_sight(self) -> list[Session]:
        return [row.session for row in self._in_sight if row.depth == 0]

    def note_changes(self, session: Session, changes: Changes | None) -> None:
        if self._changes.get(session.key) != changes:
            self._changes[session.key] = changes
            self.filter(self.query)

    def update(self, sessions: Sequence[Session], addresses: Mapping[str, str]) -> None:
        self.everyone, self._addresses = sessions, addresses
        self._first_seen = {session.key: self._as_first_seen(session) for session in sessions}
        self.filter(self.query)

    def filter(self, query: str) -> None:
        index, self.query = self._selected_index(), query
        found = [one for one in self.everyone if not query or fleet.matches(one, query, self._addresses)]
        found = [
            replace(one, changes=self._changes[one.key]) if one.key in self._changes else one for one in found
        ]
        self.sessions = sorted(found, key=self._order)
        self._trees = {session.key: fleet.tree(session) for session in found if not session.hidden}
        self._painter = None
        if self.selected is None and self.sessions:  # its neighbour takes over
            self._selected_key = self.sessions[min(index, len(self.sessions) - 1)].key

    def select(self, session: Session) -> None:
        self._selected_key = session.key

    def move(self, steps: int) -> None:
        if self.sessions:
            self.select(self.sessions[min(max(self._selected_index() + steps, 0), len(self.sessions) - 1)])

    def go_to_next_waiting(self, after: Session) -> Session | None:
        """Unless the user has moved on already."""
        others = (session for session in self.sessions if session.key != after.key)
        following = next((session for session in others if session.state is State.WAITING), None)
        if following is None or self._selected_key != after.key:
            return None
        self.select(following)
        return following

    def fold(self) -> None:
        if self._selected_key:
            self._is_unfolded[self._selected_key] = not self.shows_selected_tree

    def session_at(self, y: int) -> Session | None:
        return self._in_sight[y - 1].session if 0 < y <= len(self._in_sight) else None

    def lines(self, width: int, height: int, now: float) -> list[Line]:
        if self._painter is None or self._painter.width != width:
            self._painter = fleet.RowPainter(self.sessions, width, self._theme, self._addresses)
        room = max(height - 1, 1)
        self._rows = self._rows_for(room)
        has_counter = len(self._rows) > room > 2
        self._scroll_to_selection(room - has_counter)
        self._in_sight = self._rows[self._top : self._top + room - has_counter]
        lines = [self._painter.heading(), *(self._line(self._painter, row, now) for row in self._in_sight)]
        return [*lines, self._counter()] if has_counter else lines

    def tree_lines(self, session: Session, width: int, now: float) -> list[Line]:
        painter = fleet.RowPainter((), width, self._theme, {})
        return [painter.line(row, now) for row in fleet.tree(session)]

    def _as_first_seen(self, session: Session) -> tuple[float | None, bool]:
        since, was_unread = self._first_seen.get(session.key, (None, False))
        return session.since, session.unseen or (was_unread and since == session.since)

    def _order(self, session: Session) -> tuple[bool, tuple[int, float]]:
        """A reply that has been read keeps its place, or the list would move under the selection."""
        is_read = self._first_seen[session.key][1] and not session.unseen
        return session.hidden, (replace(session, unseen=True) if is_read else session).urgency

    def _rows_for(self, room: int) -> list[fleet.Row]:
        """A tree gets rows only where no session needs them, or the user has unfolded it."""
        rows, spare = [], room - len(self.sessions)
        for session in self.sessions:
            tree = self._trees.get(session.key, [])
            is_unfolded = self._is_unfolded.get(session.key, len(tree) <= spare)
            rows += [fleet.Row(session), *(tree if is_unfolded else ())]
            spare -= len(tree) * is_unfolded
        return rows

    def _scroll_to_selection(self, room: int) -> None:
        own = [index for index, row in enumerate(self._rows) if row.session.key == self._selected_key] or [0]
        self._top = max(min(max(self._top, own[-1] - room + 1), own[0], len(self._rows) - room), 0)

    def _line(self, painter: fleet.RowPainter, row: fleet.Row, now: float) -> Line:
        line = painter.line(row, now, has_draft=row.session.key in self.with_drafts)
        is_selected = row.depth == 0 and row.session.key == self._selected_key
        return highlighted(line, painter.width) if is_selected else line

    def _counter(self) -> Line:
        above = sum(row.depth == 0 for row in self._rows[: self._top])
        below = len(self.sessions) - above - sum(row.depth == 0 for row in self._in_sight)
        parts = [
            f"{count(number, 'session')} {side}"
            for number, side in ((above, "above"), (below, "below"))
            if number
        ]
        return [Span("  " + ", ".join(parts), self._theme.dim)]

    def _selected_index(self) -> int:
        keys = [session.key for session in self.sessions]
        return keys.index(self._selected_key) if self._selected_key in keys else 0
