"""The rows of the dashboard: each session, and under it the tree of what it is doing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ccmux.model.session import Agent, Context, Session, Tool, family_order
from ccmux.render import columns
from ccmux.render.columns import Column, Line
from ccmux.render.limits import cost_text
from ccmux.render.patch import changes_line
from ccmux.render.table import about, model_name
from ccmux.render.theme import Theme, branch_of, reason_word, shows_reason, state_word, tasks_text, tool_name
from ccmux.text import Span, clean, duration

_COLUMNS = (
    Column("STATE"),
    Column("FOR", drop=1, right=True),
    Column("SESSION", least=20),
    Column("ABOUT", least=22),
    Column("PANE", least=12, drop=2),
    Column("CHANGES", drop=3),
    Column("CONTEXT", drop=5),
    Column("TASKS", drop=6, right=True),
    Column("COST", drop=7, right=True),
    Column("AGENT", drop=8),
    Column("BRANCH", least=12, drop=9),
    Column("MODEL", least=12, drop=10),
)
# A worktree's folder does not say of which repository it is.
_WITH_WORKTREES = tuple(one._replace(drop=4) if one.heading == "BRANCH" else one for one in _COLUMNS)
_ABOUT = [column.heading for column in _COLUMNS].index("ABOUT")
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


def matches(session: Session, query: str, addresses: Mapping[str, str]) -> bool:
    """Every word of the query must occur in what its rows can show."""
    names = (session.label, session.name, session.shown_name, _about(session), session.program, session.model)
    states = (state_word(session), reason_word(session), session.error, "hidden" * session.hidden)
    places = (
        _place(session, addresses),
        branch_of(session),
        session.job.id if session.job else "",
        *session.panes,
    )
    figures = (
        f"{session.context.percent}%" if session.context else "",
        tasks_text(session),
        cost_text(session),
    )
    agents = (f"{agent.type} {agent.description or ''}" for agent in session.agents)
    tools = (f"{tool_name(tool.name)} {tool.summary or ''}" for tool in (*session.tools, *session.background))
    text = " ".join(filter(None, (*names, *states, *places, *figures, *agents, *tools))).casefold()
    return all(word in text for word in query.casefold().split())


def tree(session: Session) -> list[Row]:
    """The rows below its own."""
    is_stalled = session.error or session.retries or session.resumes
    return [
        *([Row(session, depth=1, is_delay=True)] if is_stalled else []),
        *(Row(session, tool=tool, depth=1) for tool in session.tools if tool.agent is None),
        *(Row(session, tool=command, depth=1) for command in session.background),
        *(Row(session, agent, depth=depth + 1) for agent, depth in family_order(session.agents)),
    ]


class RowPainter:
    """`addresses` says where each pane is."""

    def __init__(
        self, sessions: Sequence[Session], width: int, theme: Theme, addresses: Mapping[str, str]
    ) -> None:
        self._theme = theme
        self._addresses = addresses
        self.width = width
        self._dim = theme.dim
        self._full, self._empty, self._branch = _DRAWING[theme.settings.theme]
        self._has_several_programs = len({session.program for session in sessions}) > 1
        # Ages get a fixed width, so that the columns hold still while they tick.
        contents = [self._cells(session, " " * _AGE_CELLS) for session in sessions]
        laid_out = _WITH_WORKTREES if any(one.is_in_worktree for one in sessions) else _COLUMNS
        self._sizes = columns.widths(laid_out, contents, width)

    def heading(self) -> Line:
        return columns.row(_COLUMNS, self._sizes, [[Span(column.heading, self._dim)] for column in _COLUMNS])

    def line(self, row: Row, now: float, *, has_draft: bool = False) -> Line:
        if row.agent:
            line = [self._indent(row), *self._agent(row.session, row.agent, now)]
        elif row.is_delay:
            line = [self._indent(row), self._theme.delay(row.session, now, self.width) or Span("")]
        elif row.tool:
            prefix = "background " if row.tool in row.session.background else ""
            line = [self._indent(row), Span(prefix, self._dim), *self._tool(row.tool, now)]
        else:
            cells = self._cells(row.session, _age(row.session.since, now))
            if has_draft:
                cells[_ABOUT].insert(0, Span("(draft) ", self._theme.settings.color_warning))
            line = columns.row(_COLUMNS, self._sizes, cells, self._theme.ellipsis)
        return columns.clip(line, self.width, self._theme.ellipsis)

    def _cells(self, session: Session, age: str) -> list[Line]:
        theme = self._theme
        state = theme.fit(reason_word(session), 10) if shows_reason(session) else ""
        return [
            [theme.mark(session.mark, " " + (state or state_word(session)))],
            [Span(age)],
            [Span(theme.fit(session.shown_name), self._dim if session.hidden else None)],
            [Span("(hidden)", self._dim) if session.hidden else Span(theme.fit(_about(session)))],
            [Span(theme.fit(_place(session, self._addresses), 24))],
            changes_line(session.changes, theme) if session.changes else [],
            self._bar(session.context) if session.context else [],
            [Span(tasks_text(session))],
            [Span(cost_text(session))],
            [Span(theme.fit(session.program), self._dim)] if self._has_several_programs else [],
            [Span(theme.fit(branch_of(session), 32), self._dim)],
            [Span(theme.fit(model_name(session), 16), self._dim)],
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


def _about(session: Session) -> str:
    return about(session) or session.prompt or ""


def _place(session: Session, addresses: Mapping[str, str]) -> str:
    if session.pane:
        return addresses.get(session.pane, session.pane)
    return "job" if session.job else "-"


def _age(start: float | None, now: float) -> str:
    return duration(now - start) if start else ""


def _short_summary(tool: Tool) -> str:
    """A path is cut to its last two parts, which say most."""
    text = clean(tool.summary or "")
    return "/".join(text.split("/")[-2:]) if text.startswith("/") and tool.name != "Bash" else text
