"""The rows of the dashboard: each session, and under it the tree of what it is doing."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ccmux.model.session import Agent, Context, Session, Tool, family_order
from ccmux.render import columns
from ccmux.render.columns import Column, Line
from ccmux.render.table import about, model_name
from ccmux.render.theme import Theme, shows_reason, state_word, tool_name
from ccmux.text import Span, clean, duration

_COLUMNS = (
    Column("STATE"),
    Column("FOR", right=True),
    Column("SESSION", least=10),
    Column("ABOUT", least=8, drop=1),
    Column("PANE", drop=2),
    Column("MODEL", least=8, drop=4),
    Column("CONTEXT"),
    Column("TASKS", drop=3, right=True),
)
_BAR_CELLS = 5
_AGE_CELLS = 5
_DESCRIPTION_CELLS = 32
_DRAWING = {"unicode": ("■", "□", "└ "), "ascii": ("#", ".", "` ")}


class Row(NamedTuple):
    """The session's own row has depth 0."""

    session: Session
    agent: Agent | None = None
    tool: Tool | None = None
    depth: int = 0
    is_delay: bool = False  # it says why the session is stalled


def ordered(sessions: Sequence[Session], query: str) -> list[Session]:
    """Those that need the user first. Every word of the query must occur somewhere."""
    words = query.casefold().split()
    found = [session for session in sessions if all(word in _searchable(session) for word in words)]
    return sorted(found, key=lambda session: (session.hidden, session.urgency))


def _searchable(session: Session) -> str:
    job_id = session.job.id if session.job else None
    names = (session.label, session.name, state_word(session), session.model, job_id, *session.panes)
    agent_types = (agent.type for agent in session.agents)
    return " ".join(filter(None, (*names, *agent_types))).casefold()


def rows(sessions: Sequence[Session], folded: Collection[str]) -> Iterator[Row]:
    for session in sessions:
        yield Row(session)
        if session.key not in folded and not session.hidden:
            if session.error or session.retries or session.resumes:
                yield Row(session, depth=1, is_delay=True)
            yield from (Row(session, tool=tool, depth=1) for tool in session.tools if tool.agent is None)
            yield from (Row(session, tool=command, depth=1) for command in session.background)
            yield from (Row(session, agent, depth=depth + 1) for agent, depth in family_order(session.agents))


class RowPainter:
    def __init__(self, sessions: Sequence[Session], width: int, theme: Theme) -> None:
        self._theme = theme
        self.width = width
        self._dim = theme.dim
        self._full, self._empty, self._branch = _DRAWING[theme.settings.theme]
        # Ages get a fixed width, so that the columns hold still while they tick.
        contents = [self._cells(session, " " * _AGE_CELLS) for session in sessions]
        self._sizes = columns.widths(_COLUMNS, contents, width)

    def heading(self) -> Line:
        return columns.row(_COLUMNS, self._sizes, [[Span(column.heading, self._dim)] for column in _COLUMNS])

    def line(self, row: Row, now: float) -> Line:
        if row.agent:
            line = [self._indent(row), *self._agent(row.session, row.agent, now)]
        elif row.is_delay:
            line = [self._indent(row), self._theme.delay(row.session, now, self.width) or Span("")]
        elif row.tool:
            prefix = "background " if row.tool in row.session.background else ""
            line = [self._indent(row), Span(prefix, self._dim), *self._tool(row.tool, now)]
        else:
            cells = self._cells(row.session, _age(row.session.since, now))
            line = columns.row(_COLUMNS, self._sizes, cells, self._theme.ellipsis)
        return columns.clip(line, self.width, self._theme.ellipsis)

    def _cells(self, session: Session, age: str) -> list[Line]:
        theme = self._theme
        state = theme.fit(session.reason or "", 10) if shows_reason(session) else ""
        return [
            [theme.mark(session.mark, " " + (state or state_word(session)))],
            [Span(age)],
            [Span(theme.fit(session.shown_name), self._dim if session.hidden else None)],
            [Span("(hidden)", self._dim) if session.hidden else Span(theme.fit(about(session)))],
            [Span(session.pane or ("job" if session.job else "-"))],
            [Span(theme.fit(model_name(session), 16), self._dim)],
            self._bar(session.context) if session.context else [],
            [Span(f"{session.tasks.done}/{session.tasks.total}")] if session.tasks else [],
        ]

    def _bar(self, context: Context) -> Line:
        percent, filled = self._theme.context(context), round(context.percent * _BAR_CELLS / 100)
        return [
            Span(self._full * filled, percent.colour or self._theme.settings.color_working),
            Span(self._empty * (_BAR_CELLS - filled), self._dim),
            Span(f" {percent.text:>4}", percent.colour),
        ]

    def _indent(self, row: Row) -> Span:
        return Span("  " * min(row.depth, 5) + self._branch, self._dim)

    def _agent(self, session: Session, agent: Agent, now: float) -> Line:
        theme = self._theme
        tools = [tool for tool in session.tools if tool.agent == agent.id]
        room = min(_DESCRIPTION_CELLS, self.width // 4) if tools else self.width // 2
        facts = (theme.fit(agent.description or "", room), _age(agent.started, now))
        line = [Span(theme.fit(agent.type, 24)), *(Span("  " + fact, self._dim) for fact in facts if fact)]
        if agent.context:
            percent = theme.context(agent.context)
            line.append(Span("  " + percent.text, percent.colour or self._dim))
        for tool in tools:
            line += [Span("  "), *self._tool(tool, None)]
        return line

    def _tool(self, tool: Tool, now: float | None) -> Line:
        age = _age(tool.started, now) if now else ""
        name = Span(f"{self._theme.glyphs['tools']} {self._theme.fit(tool_name(tool.name))}")
        return [
            name,
            Span(f"  {age} " if age else "", self._dim),
            Span(" " + _short_summary(tool), self._dim),
        ]


def _age(start: float | None, now: float) -> str:
    return duration(now - start) if start else ""


def _short_summary(tool: Tool) -> str:
    """A path is cut to its last two parts, which say most."""
    text = clean(tool.summary or "")
    return "/".join(text.split("/")[-2:]) if text.startswith("/") and tool.name != "Bash" else text
