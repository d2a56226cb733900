"""A timeline as a chart, with the sums that explain it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from heapq import nlargest
from itertools import groupby

from ccmux.model.timeline import Lane, Timeline
from ccmux.render.axis import Axis
from ccmux.render.columns import Column, Line, clip, layout
from ccmux.render.theme import Theme, tool_name
from ccmux.text import Span, cells, clean, count, duration

_SYMBOLS = {
    "unicode": {
        "work": "─",
        "call": "█",
        "fold": "┊",
        "prompt": "▼",
        "compaction": "◇",
        "levels": "▁▂▃▄▅▆▇█",
    },
    "ascii": {"work": "-", "call": "#", "fold": ":", "prompt": "v", "compaction": "c", "levels": "_.-=+*%#"},
}
_TOOL_COLOURS = ("colour33", "colour35", "colour172", "colour134", "colour37")
_NAME_CELLS = 22
_TOTAL_CELLS = 8
_TICK_CELLS = 18
_MOST_ROWS = 8


def length(seconds: float) -> str:
    """Finer than `duration`: 0.4s, 12.3s, 3m07s."""
    if seconds < 59.95:
        return f"{seconds:.1f}s"
    return (
        f"{round(seconds) // 60}m{round(seconds) % 60:02}s" if seconds < 3599.5 else duration(seconds + 0.5)
    )


def _tokens(number: int) -> str:
    return f"{number / 1000:.0f}k" if number >= 1000 else str(number)


class Chart:
    def __init__(self, timeline: Timeline, width: int, theme: Theme) -> None:
        self._timeline = timeline
        self._width = width
        self._theme = theme
        self._dim = theme.settings.color_idle
        self._symbols = _SYMBOLS[theme.settings.theme] | {"failure": theme.glyphs["failed"]}
        longest = max(cells(clean(lane.name)) + lane.depth for lane in timeline.lanes)
        self._margin = max(min(longest, _NAME_CELLS, width // 4), len("context"))
        self._axis = Axis(timeline, max(width - self._margin - _TOTAL_CELLS - 1, 8))
        self._calls = [(call, lane) for lane in timeline.lanes for call in lane.calls]
        times: dict[str, float] = defaultdict(float)
        self._tool_counts = Counter(call.name for call, _ in self._calls)
        for call, _ in self._calls:
            times[call.name] += call.length
        self._tool_times = dict(sorted(times.items(), key=lambda item: -item[1]))
        self._colours = dict(zip(self._tool_times, _TOOL_COLOURS, strict=False))

    def lines(self) -> list[Line]:
        if not self._axis.pieces:
            return [clip([Span("Nothing has happened in this session yet.")], self._width)]
        lines = [
            self._heading(),
            [],
            self._ticks(),
            self._milestones(),
            *map(self._lane, self._timeline.lanes),
        ]
        lines += [self._legend(), *self._sums(), *self._context()]
        if skipped := self._timeline.skipped_lines:
            lines += [[], [Span(f"{count(skipped, 'unreadable line')} skipped", self._dim)]]
        return [clip(line, self._width, self._theme.glyphs["ellipsis"]) for line in lines]

    def _heading(self) -> Line:
        axis = self._axis
        folded = f", and {count(len(axis.pieces) - 1, 'pause')} of {length(axis.paused)} in all"
        text = f"{datetime.fromtimestamp(axis.pieces[0].start):%Y-%m-%d %H:%M}  {length(axis.active)} of work"
        return [Span(text + folded * (len(axis.pieces) > 1))]

    def _row(self, name: str, drawn: Mapping[int, Span], total: str = "") -> Line:
        background = dict.fromkeys(self._axis.folds, Span(self._symbols["fold"], self._dim))
        track = [drawn.get(cell) or background.get(cell) or Span(" ") for cell in range(self._axis.width)]
        runs = [
            Span("".join(one.text for one in run), colour)
            for colour, run in groupby(track, lambda one: one.colour)
        ]
        return [Span(name + " " * (self._margin + 1 - cells(name))), *runs, Span(total.rjust(_TOTAL_CELLS))]

    def _ticks(self) -> Line:
        places = range(0, self._axis.width - len("00:00:00") + 1, _TICK_CELLS)
        times = (f"{datetime.fromtimestamp(self._axis.moment(cell)):%H:%M:%S}" for cell in places)
        return [
            Span(
                " " * (self._margin + 1) + "".join(time.ljust(_TICK_CELLS) for time in times).rstrip(),
                self._dim,
            )
        ]

    def _mark(self, kind: str) -> Span:
        settings = self._theme.settings
        colours = {"failure": settings.color_failed, "compaction": settings.color_warning}
        return Span(self._symbols[kind], colours.get(kind))

    def _milestones(self) -> Line:
        rare_last = sorted(self._timeline.milestones, key=lambda mark: mark[1] != "prompt")
        return self._row("", {self._axis.cell(at): self._mark(kind) for at, kind in rare_last})

    def _lane(self, lane: Lane) -> Line:
        work = Span(self._symbols["work"], self._dim)
        drawn = {cell: work for stretch in lane.stretches for cell in self._axis.cells(stretch)}
        by_length = sorted(lane.calls, key=lambda call: call.length)
        longest = {cell: call for call in by_length for cell in self._axis.cells(call)}
        for cell, call in longest.items():
            colour = self._theme.settings.color_failed if call.failed else self._colours.get(call.name)
            drawn[cell] = Span(self._symbols["call"], colour)
        indent = " " * min(lane.depth, 4)
        return self._row(
            indent + self._theme.fit(lane.name, self._margin - len(indent)), drawn, length(lane.length)
        )

    def _legend(self) -> Line:
        keys = [
            (self._mark(kind), kind) for kind in dict.fromkeys(kind for _, kind in self._timeline.milestones)
        ]
        keys.append((Span(self._symbols["call"]), "tool call"))
        if any(call.failed for call, _ in self._calls):
            keys.append((Span(self._symbols["call"], self._theme.settings.color_failed), "failed call"))
        if self._axis.folds:
            keys.append((Span(self._symbols["fold"], self._dim), "pause"))
        spans = [span for symbol, text in keys for span in (symbol, Span(f" {text}  ", self._dim))]
        return [Span(" " * (self._margin + 1)), *spans]

    def _sums(self) -> Iterator[Line]:
        by_type: dict[str, list[float]] = {}
        for lane in self._timeline.lanes:
            by_type.setdefault(lane.name, []).append(lane.length)
        yield from self._table(
            (Column("BY AGENT TYPE", least=13), Column("TIME", right=True), Column("RUNS", right=True)),
            [
                [[Span(self._theme.fit(name))], [Span(length(sum(times)))], [Span(str(len(times)))]]
                for name, times in sorted(by_type.items(), key=lambda item: -sum(item[1]))
            ],
        )
        yield from self._table(
            (Column("BY TOOL", least=13), Column("TIME", right=True), Column("CALLS", right=True)),
            [
                [self._tool(name), [Span(length(time))], [Span(str(self._tool_counts[name]))]]
                for name, time in self._tool_times.items()
            ],
        )
        yield from self._table(
            (
                Column("LONGEST CALLS", least=13),
                Column("TIME", right=True),
                Column("IN", least=8),
                Column("", least=8),
            ),
            [
                [
                    self._tool(call.name),
                    [Span(length(call.length))],
                    [Span(self._theme.fit(lane.name))],
                    [Span(clean(call.summary or ""))],
                ]
                for call, lane in nlargest(_MOST_ROWS, self._calls, key=lambda pair: pair[0].length)
            ],
        )

    def _tool(self, name: str) -> Line:
        return [
            Span(self._symbols["call"], self._colours.get(name)),
            Span(" " + self._theme.fit(tool_name(name))),
        ]

    def _table(self, columns: tuple[Column, ...], rows: list[list[Line]]) -> list[Line]:
        return (
            [[], *layout(columns, rows, self._width, self._dim, self._theme.glyphs["ellipsis"])]
            if rows
            else []
        )

    def _context(self) -> list[Line]:
        if not (points := self._timeline.context):
            return []
        levels, peak = self._symbols["levels"], max(tokens for _, tokens in points)
        latest = {self._axis.cell(at): tokens for at, tokens in points}
        drawn, tokens = {}, 0
        for cell in range(self._axis.width):
            if tokens := latest.get(cell, tokens):
                drawn[cell] = Span(
                    levels[(tokens * len(levels) - 1) // peak], self._theme.settings.color_working
                )
        heading = [Span(f"CONTEXT OVER TIME, peak {_tokens(peak)} tokens", self._dim)]
        return [[], heading, self._row("context", drawn, _tokens(points[-1][1]))]
