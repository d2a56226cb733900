"""A timeline as a chart, followed by tables of totals."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from heapq import nlargest
from itertools import groupby

from ccmux.model.timeline import Call, Lane, Timeline, merged, total, without
from ccmux.render.axis import Axis
from ccmux.render.columns import Column, Line, clip, layout
from ccmux.render.theme import Theme, tool_name
from ccmux.text import Span, cells, clean, count, duration

_SYMBOLS = {
    "unicode": {"work": "─", "wait": "░", "call": "█", "fold": "┊", "prompt": "▼", "compaction": "◇"},
    "ascii": {"work": "-", "wait": "?", "call": "#", "fold": ":", "prompt": "v", "compaction": "c"},
}
_LEVELS = {"unicode": "▁▂▃▄▅▆▇█", "ascii": "_.-=+*%#"}
_TOOL_COLOURS = ("colour33", "colour35", "colour172", "colour134", "colour37")
_NAME_CELLS = 22
_TOTAL_CELLS = 8
_TICK_CELLS = 18
_MOST_ROWS = 8


def _time_text(seconds: float) -> str:
    """Finer than `duration`: 0.4s, 12.3s, 3m07s."""
    if seconds < 59.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if seconds < 3599.5 else duration(seconds + 0.5)


def _tokens(number: int) -> str:
    return f"{number / 1000:.0f}k" if number >= 1000 else str(number)


class Chart:
    def __init__(self, timeline: Timeline, width: int, theme: Theme) -> None:
        self._timeline = timeline
        self._width = width
        self._theme = theme
        self._dim = theme.dim
        self._symbols = _SYMBOLS[theme.settings.theme] | {"failure": theme.glyphs["failed"]}
        longest = max(cells(clean(lane.name)) + lane.depth for lane in timeline.lanes)
        self._margin = max(min(longest, _NAME_CELLS, width // 4), len("context"))
        self._axis = Axis(timeline, max(width - self._margin - _TOTAL_CELLS - 1, 8))
        self._waits = merged([wait for lane in timeline.lanes for wait in lane.waits])
        self._wait_symbol = Span(self._symbols["wait"], theme.settings.color_waiting)
        self._calls = [(call, lane) for lane in timeline.lanes for call in lane.calls]
        self._tool_counts = Counter(call.name for call, _ in self._calls)
        times: dict[str, float] = defaultdict(float)
        for call, _ in self._calls:
            times[call.name] += call.length
        self._tool_times = dict(sorted(times.items(), key=lambda item: -item[1]))
        self._colours = dict(zip(self._tool_times, _TOOL_COLOURS, strict=False))

    def lines(self) -> list[Line]:
        if not self._axis.pieces:
            return [clip([Span("Nothing has happened in this session yet.")], self._width)]
        lanes = map(self._lane, self._timeline.lanes)
        chart = [self._ticks(), self._milestones(), *lanes, self._legend()]
        lines = [self._heading(), [], *chart, *self._by_agent_type(), *self._by_tool()]
        lines += [*self._longest_calls(), *self._context()]
        if skipped := self._timeline.skipped_lines:
            lines += [[], [Span(f"{count(skipped, 'unreadable line')} skipped", self._dim)]]
        return [clip(line, self._width, self._theme.ellipsis) for line in lines]

    def _heading(self) -> Line:
        axis, waits = self._axis, self._waits
        work = merged([stretch for lane in self._timeline.lanes for stretch in lane.work])
        text = f"{_time_text(total(work))} of work"
        if waits:
            text += f", {_time_text(total(waits))} waiting for you"
        if pauses := without(axis.gaps, waits):
            text += f", and {count(len(pauses), 'pause')} of {_time_text(total(pauses))} in all"
        return [Span(f"{datetime.fromtimestamp(axis.pieces[0].start):%Y-%m-%d %H:%M}  {text}")]

    def _row(self, name: str, drawn: Mapping[int, Span], figure: str = "") -> Line:
        background = dict.fromkeys(self._axis.folds, Span(self._symbols["fold"], self._dim))
        track = [drawn.get(cell) or background.get(cell) or Span(" ") for cell in range(self._axis.width)]
        by_colour = groupby(track, lambda span: span.colour)
        runs = [Span("".join(span.text for span in run), colour) for colour, run in by_colour]
        return [Span(name + " " * (self._margin + 1 - cells(name))), *runs, Span(figure.rjust(_TOTAL_CELLS))]

    def _ticks(self) -> Line:
        places = range(0, self._axis.width - len("00:00:00") + 1, _TICK_CELLS)
        times = (f"{datetime.fromtimestamp(self._axis.moment(cell)):%H:%M:%S}" for cell in places)
        ticks = "".join(time.ljust(_TICK_CELLS) for time in times).rstrip()
        return [Span(" " * (self._margin + 1) + ticks, self._dim)]

    def _milestone(self, kind: str) -> Span:
        settings = self._theme.settings
        colours = {"failure": settings.color_failed, "compaction": settings.color_warning}
        return Span(self._symbols[kind], colours.get(kind))

    def _milestones(self) -> Line:
        rare_last = sorted(self._timeline.milestones, key=lambda milestone: milestone[1] != "prompt")
        return self._row("", {self._axis.cell(at): self._milestone(kind) for at, kind in rare_last})

    def _lane(self, lane: Lane) -> Line:
        work = Span(self._symbols["work"], self._dim)
        drawn = {cell: work for stretch in lane.stretches for cell in self._axis.cells(stretch)}
        by_length = sorted((*lane.calls, *lane.waits), key=lambda stretch: stretch.length)
        longest = {cell: stretch for stretch in by_length for cell in self._axis.cells(stretch)}
        for cell, stretch in longest.items():
            drawn[cell] = self._call_symbol(stretch) if isinstance(stretch, Call) else self._wait_symbol
        indent = " " * min(lane.depth, 4)
        name = indent + self._theme.fit(lane.name, self._margin - len(indent))
        return self._row(name, drawn, _time_text(lane.length))

    def _call_symbol(self, call: Call) -> Span:
        colour = self._theme.settings.color_failed if call.failed else self._colours.get(call.name)
        return Span(self._symbols["call"], colour)

    def _legend(self) -> Line:
        kinds = dict.fromkeys(kind for _, kind in self._timeline.milestones)
        keys = [(self._milestone(kind), kind) for kind in kinds]
        keys.append((Span(self._symbols["call"]), "tool call"))
        if any(call.failed for call, _ in self._calls):
            keys.append((Span(self._symbols["call"], self._theme.settings.color_failed), "failed call"))
        if self._waits:
            keys.append((self._wait_symbol, "waiting for you"))
        if self._axis.folds:
            keys.append((Span(self._symbols["fold"], self._dim), "pause"))
        spans = [span for symbol, text in keys for span in (symbol, Span(f" {text}  ", self._dim))]
        return [Span(" " * (self._margin + 1)), *spans]

    def _by_agent_type(self) -> list[Line]:
        by_type: dict[str, list[float]] = {}
        for lane in self._timeline.lanes:
            by_type.setdefault(lane.name, []).append(lane.length)
        rows = [
            [[Span(self._theme.fit(name))], [Span(_time_text(sum(times)))], [Span(str(len(times)))]]
            for name, times in sorted(by_type.items(), key=lambda item: -sum(item[1]))
        ]
        return self._table("BY AGENT TYPE", [Column("RUNS", right=True)], rows)

    def _by_tool(self) -> list[Line]:
        rows = [
            [self._tool(name), [Span(_time_text(time))], [Span(str(self._tool_counts[name]))]]
            for name, time in self._tool_times.items()
        ]
        return self._table("BY TOOL", [Column("CALLS", right=True)], rows)

    def _longest_calls(self) -> list[Line]:
        rows = []
        for call, lane in nlargest(_MOST_ROWS, self._calls, key=lambda pair: pair[0].length):
            texts = (_time_text(call.length), self._theme.fit(lane.name), clean(call.summary or ""))
            rows.append([self._tool(call.name), *([Span(text)] for text in texts)])
        return self._table("LONGEST CALLS", [Column("IN", least=8), Column("", least=8)], rows)

    def _tool(self, name: str) -> Line:
        symbol = Span(self._symbols["call"], self._colours.get(name))
        return [symbol, Span(" " + self._theme.fit(tool_name(name)))]

    def _table(self, heading: str, more_columns: list[Column], rows: list[list[Line]]) -> list[Line]:
        columns = [Column(heading, least=13), Column("TIME", right=True), *more_columns]
        return [[], *layout(columns, rows, self._width, self._theme)] if rows else []

    def _context(self) -> list[Line]:
        if not (points := self._timeline.context):
            return []
        levels, peak = _LEVELS[self._theme.settings.theme], max(tokens for _, tokens in points)
        latest = {self._axis.cell(at): tokens for at, tokens in points}
        drawn, tokens = {}, 0
        for cell in range(self._axis.width):
            if tokens := latest.get(cell, tokens):
                level = levels[(tokens * len(levels) - 1) // peak]
                drawn[cell] = Span(level, self._theme.settings.color_working)
        heading = [Span(f"CONTEXT OVER TIME, peak {_tokens(peak)} tokens", self._dim)]
        return [[], heading, self._row("context", drawn, _tokens(points[-1][1]))]
