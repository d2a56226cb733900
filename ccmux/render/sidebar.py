"""The sidebar's rows: every session, and under each as much detail as there is room for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from itertools import groupby
from typing import NamedTuple

from ccmux.model.session import Agent, Session, State, Tool, family_order
from ccmux.render.columns import Line, clip
from ccmux.render.limits import limit_rows
from ccmux.render.theme import Theme, reason_word, shows_reason, tasks_text, tool_name
from ccmux.text import Span, cells, clean, duration, width_of

_DRAWING = {"unicode": ("▎", "├ ", "└ ", "│ "), "ascii": (">", "|-", "`-", "| ")}
_LEAST_NAME = 12
_DEEPEST = 3
_INDENT = "   "


class _Rank(IntEnum):
    """The last goes first."""

    REQUEST = auto()
    HEADING = auto()
    AGENT = auto()
    TOOL = auto()
    TOPIC = auto()
    GAP = auto()


class Row(NamedTuple):
    line: Line
    session: Session | None = None  # where a click leads


class _Detail(NamedTuple):
    rank: _Rank
    line: Line


class SidebarPainter:
    """`asks` has, by key, what a pane's dialog says."""

    def __init__(self, theme: Theme, size: tuple[int, int], asks: Mapping[str, str], now: float) -> None:
        self._theme, self._asks, self._now = theme, asks, now
        self._width, self._height = size
        self._room = self._height  # for the sessions
        self._marker, self._fork, self._corner, self._trunk = _DRAWING[theme.settings.theme]

    def rows(self, sessions: Sequence[Session], in_view: Collection[str]) -> list[Row]:
        """`in_view` are panes. The limits stand at the bottom, if no session or request lacks a row."""
        limits = limit_rows(sessions, self._width - 1, self._now, self._theme)
        if len(sessions) + sum(session.needs_you for session in sessions) + len(limits) > self._height:
            limits = []
        self._room = self._height - len(limits)
        rows = self._session_rows(sessions, in_view)
        gap = [Row([])] * (self._room - len(rows)) if limits else []
        return [
            *rows,
            *gap,
            *(Row(clip([Span(" "), *line], self._width, self._theme.ellipsis)) for line in limits),
        ]

    def _session_rows(self, sessions: Sequence[Session], in_view: Collection[str]) -> list[Row]:
        if not sessions:
            return [Row([Span(" No agent is running", self._theme.dim)])]
        viewed = {session.key for session in sessions if any(pane in in_view for pane in session.panes)}
        pressing = sorted(
            sessions, key=lambda one: (not one.needs_you, one.key not in viewed, one.hidden, one.urgency)
        )
        if len(sessions) > self._height:
            return self._crowded(pressing, viewed)
        groups = [list(members) for _, members in groupby(sorted(sessions, key=_order), _group)]
        details = {session.key: list(self._details(session)) for session in sessions}
        kept = self._what_fits(pressing, details, groups)
        rows: list[Row] = []
        for members in groups:
            rows += [Row([])] * (bool(rows) and (_Rank.GAP, "") in kept)
            rows += [Row(self._heading(members[0]))] * ((_Rank.HEADING, "") in kept)
            for session in members:
                shown = [one.line for one in details[session.key] if (one.rank, session.key) in kept]
                own = self._own(session, session.key in viewed, counts=(_Rank.AGENT, session.key) not in kept)
                rows += [
                    Row(clip(line, self._width, self._theme.ellipsis), session) for line in (own, *shown)
                ]
        return rows

    def _what_fits(
        self, pressing: Sequence[Session], details: Mapping[str, list[_Detail]], groups: list[list[Session]]
    ) -> set[tuple[_Rank, str]]:
        """By rank and key. A session has all its rows of a rank, or none."""
        has_headings = len(groups) > 1 or _group(groups[0][0]) != (False, "", True, "")
        wanted = [(_Rank.HEADING, "", len(groups)), (_Rank.GAP, "", len(groups) - 1)] if has_headings else []
        for session in pressing:
            ranks = [detail.rank for detail in details[session.key]]
            wanted += [(rank, session.key, ranks.count(rank)) for rank in set(ranks)]
        kept, room = set[tuple[_Rank, str]](), self._room - len(pressing)
        lacking = set[str]()  # a subagent's tool would seem to be the main agent's
        for rank, key, rows in sorted(wanted, key=lambda one: one[0]):
            if rows <= room and key not in lacking:
                kept.add((rank, key))
                room -= rows
            else:
                lacking.add(key)
        return kept

    def _crowded(self, pressing: Sequence[Session], viewed: Collection[str]) -> list[Row]:
        needing = sum(session.needs_you for session in pressing)
        shown = pressing[: self._height - (needing != self._height)]
        rows = [Row(self._own(one, one.key in viewed, counts=True), one) for one in sorted(shown, key=_order)]
        unseen = needing - len(shown)
        more = f" {len(pressing) - len(shown)} more" + (f"; {unseen} need you" if unseen > 0 else "")
        rest = [Span(more, self._theme.settings.color_waiting if unseen > 0 else self._theme.dim)]
        return [*rows, Row(clip(rest, self._width, self._theme.ellipsis))][: self._height]

    def _heading(self, session: Session) -> Line:
        name = (session.repository or "").rpartition("/")[2]
        text = ":".join(filter(None, (session.host, name))) or "elsewhere"
        return [Span(" " + self._theme.fit(text, self._width - 1), "bold")]

    def _own(self, session: Session, is_in_view: bool, *, counts: bool) -> Line:
        theme = self._theme
        start = [
            Span(self._marker if is_in_view else " ", theme.settings.color_working),
            theme.mark(session.mark),
            Span(" "),
        ]
        name = clean(session.shown_name)
        word = (
            reason_word(session) if shows_reason(session) else session.state * (session.state in _SPELT_OUT)
        )
        facts = [  # the least useful last
            Span(theme.fit(word, 10), theme.colour(session.mark)),
            Span(f"{theme.glyphs['agents']}{len(session.agents)}" if counts and session.agents else ""),
            Span(tasks_text(session)),
            theme.context(session.context) if session.context else Span(""),
        ]
        room = self._width - width_of(start)
        spare = room - min(_LEAST_NAME, cells(name))
        age = Span(f" {self._age(session.since):>4}", theme.dim)
        end = [Span(f" {fact.text}", fact.colour) for fact in facts if fact.text]
        while end and width_of([*end, age]) > spare:
            end.pop()
        end += [age] if cells(age.text) <= spare else []
        shown = Span(
            theme.fit(name, room - width_of(end)),
            "bold" if is_in_view else theme.dim if session.hidden else None,
        )
        return [*start, shown, Span(" " * (room - width_of([shown, *end]))), *end]

    def _details(self, session: Session) -> Iterator[_Detail]:
        theme, indent = self._theme, Span(_INDENT)
        if session.hidden:
            return
        ask = self._ask(session)
        if session.topic:
            yield _Detail(_Rank.TOPIC, [indent, Span(clean(session.topic), theme.dim)])
        if ask:
            yield _Detail(_Rank.REQUEST, [indent, Span(ask, theme.colour(session.mark))])
        if delay := theme.delay(session, self._now, self._width):
            yield _Detail(_Rank.REQUEST if session.needs_you else _Rank.AGENT, [indent, delay])
        own = [tool for tool in session.tools if tool.agent is None and not ask]
        for tool in (*own[:_DEEPEST], *session.background[:_DEEPEST]):
            yield _Detail(_Rank.TOOL, self._tool(_INDENT, tool))
        yield from self._tree(session)

    def _tree(self, session: Session) -> Iterator[_Detail]:
        theme, family = self._theme, family_order(session.agents)
        trunks: list[str] = []  # by depth: what stands before the rows below
        for index, (agent, depth) in enumerate(family):
            is_last = next((other for _, other in family[index + 1 :] if other <= depth), -1) != depth
            lead = _INDENT + "".join(trunks[: min(depth, _DEEPEST)])
            trunks[depth:] = ["  " if is_last else self._trunk]
            yield _Detail(
                _Rank.AGENT,
                [Span(lead + (self._corner if is_last else self._fork), theme.dim), *self._agent(agent)],
            )
            if tool := next((tool for tool in reversed(session.tools) if tool.agent == agent.id), None):
                has_children = any(other.parent == agent.id for other in session.agents)
                yield _Detail(
                    _Rank.TOOL,
                    self._tool(lead + trunks[depth] + (self._trunk if has_children else "  "), tool),
                )

    def _agent(self, agent: Agent) -> Line:
        return [Span(clean(agent.type)), Span("  " + clean(agent.description or ""), self._theme.dim)]

    def _tool(self, lead: str, tool: Tool) -> Line:
        summary = clean(tool.summary or "")
        if tool.name in _SHELLS and summary:
            text = summary
        else:
            text = (
                f"{tool_name(tool.name)} {summary.rpartition('/')[2] if summary.startswith('/') else summary}"
            )
        is_long = tool.started is not None and self._now - tool.started >= 60
        age = f" {self._age(tool.started)}" if is_long else ""
        room = self._width - len(lead) - len(age)
        return [Span(lead, self._theme.dim), Span(self._theme.fit(text, room)), Span(age, self._theme.dim)]

    def _ask(self, session: Session) -> str:
        if session.state is not State.WAITING:
            return ""
        only_call = session.tools[0].summary if len(session.tools) == 1 else None
        of_job = session.reply if session.job and not session.tools else None  # it asks in its reply
        return clean(self._asks.get(session.key) or only_call or of_job or "").removeprefix("Bash command: ")

    def _age(self, start: float | None) -> str:
        """In whole minutes, so that no second wakes the monitor."""
        if start is None:
            return ""
        text = duration(self._now - start)
        return "<1m" if text.endswith("s") else text.partition("h")[0] + "h" * ("h" in text)


_SPELT_OUT = (State.SUSPENDED, State.UNKNOWN)  # their glyph is that of an idle one
_SHELLS = ("Bash", "bash", "exec_command", "shell")


def _group(session: Session) -> tuple[bool, str, bool, str]:
    """This machine first, and on each what is in no repository last."""
    repository = session.repository or ""
    return (
        bool(session.host),
        session.host or "",
        not repository,
        f"{repository.rpartition('/')[2].casefold()}\0{repository}" * bool(repository),
    )


def _order(session: Session) -> tuple[object, ...]:
    return _group(session), session.started or 0, session.key
