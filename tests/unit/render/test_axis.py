import pytest

from ccmux.model.timeline import Lane, Stretch, Timeline
from ccmux.render.axis import Axis


def axis(width, *stretches):
    return Axis(Timeline([Lane(None, [Stretch(*one) for one in stretches], [])], [], []), width)


def test_time_is_spread_over_the_width_and_stays_within_it():
    whole = axis(10, (100, 200))
    assert [whole.cell(at) for at in (0, 100, 115, 155, 200, 900)] == [0, 0, 1, 5, 9, 9]
    assert whole.cells(Stretch(115, 135)) == range(1, 4)
    assert whole.moment(5) == pytest.approx(150, abs=0.1)


def test_a_long_pause_takes_one_cell():
    folded = axis(22, (0, 10), (1000, 1010))
    assert (folded.active, folded.gaps, folded.folds) == (20, [Stretch(10, 1000)], [10])
    assert [folded.cell(at) for at in (10, 500, 1000, 1010)] == [9, 9, 11, 20]
    assert [folded.moment(cell) for cell in (10, 11)] == [10, 1000]


@pytest.mark.parametrize(("pause", "active"), [(20, 40), (21, 20)])
def test_a_short_pause_counts_as_work(pause, active):
    assert axis(40, (0, 10), (10 + pause, 20 + pause)).active == active


def test_too_many_pauses_get_no_cells():
    crowded = axis(10, *((start, start + 1) for start in range(0, 500, 100)))
    assert (crowded.folds, crowded.cell(401)) == ([], 9)


def test_a_single_moment():
    point = axis(10, (5, 5))
    assert (point.cell(5), point.moment(9)) == (0, 5)
