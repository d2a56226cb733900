"""A time axis in terminal cells, with long pauses and long waits folded away."""

from bisect import bisect_right
from itertools import pairwise

from ccmux.model.timeline import Stretch, Timeline, merged

LONG_PAUSE = 20.0


class Axis:
    def __init__(self, timeline: Timeline, width: int) -> None:
        wait_ends = (at for lane in timeline.lanes for wait in lane.waits for at in (wait.start, wait.end))
        moments = [Stretch(at, at) for at in (*wait_ends, *(at for at, _ in timeline.milestones))]
        stretches = [stretch for lane in timeline.lanes for stretch in lane.work]
        self.width = width
        self.pieces = merged([*moments, *stretches], LONG_PAUSE)
        self._starts = [piece.start for piece in self.pieces]
        # Each fold gets a cell of its own, unless there are so many that they would crowd out the work.
        self._fold_cells = int(len(self.pieces) <= width // 4)
        self.active = sum(piece.length for piece in self.pieces)
        room = width - 2 * self._fold_cells * (len(self.pieces) - 1)
        self._scale = (room - 0.01) / self.active if self.active else 0.0
        self._offsets = [0.0]
        for piece in self.pieces[:-1]:
            end = self._offsets[-1] + piece.length * self._scale
            self._offsets.append(int(end) + 2 if self._fold_cells else end)

    @property
    def folds(self) -> list[int]:
        return [int(offset) - 1 for offset in self._offsets[1:] if self._fold_cells]

    @property
    def gaps(self) -> list[Stretch]:
        return [Stretch(before.end, after.start) for before, after in pairwise(self.pieces)]

    def cell(self, moment: float) -> int:
        index = (bisect_right(self._starts, moment) or 1) - 1
        piece = self.pieces[index]
        within = (moment if moment < piece.end else piece.end) - piece.start
        cell = int(self._offsets[index] + within * self._scale) if within > 0 else int(self._offsets[index])
        return cell if cell < self.width else self.width - 1

    def cells(self, stretch: Stretch) -> range:
        return range(self.cell(stretch.start), self.cell(stretch.end) + 1)

    def moment(self, cell: int) -> float:
        index = max(bisect_right(self._offsets, cell) - 1, 0)
        piece = self.pieces[index]
        return min(piece.start + (cell - self._offsets[index]) / (self._scale or 1), piece.end)
