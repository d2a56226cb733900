import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccmux.model.limits import Reading, limits_from
from ccmux.model.session import Limit
from ccmux.render.limits import limit_rows
from tests.support.values import page, session, theme

NOW = 1_790_000_040 - 1  # the last second of a minute


def heard(percent, minutes_ago=0, resets_in=9000):
    return Reading(300, percent, NOW + resets_in, NOW + 1 - 60 * minutes_ago)


@given(
    st.permutations(
        [heard(99, 9, -1), heard(90, 8, 100), heard(7), heard(5, resets_in=9002), heard(float("nan"))]
    )
)
def test_the_latest_reset_and_its_highest_figure_win_in_any_order(readings):
    assert limits_from(readings, NOW) == (Limit(300, 7, NOW + 9002),)


@pytest.mark.parametrize(
    ("readings", "minutes_left"),
    [
        ([heard(60, 10), heard(70)], 30),
        ([heard(5, 200), heard(60, 40), heard(70)], 120),
        ([heard(10, 180), heard(70)], 90),  # it was used elsewhere meanwhile
        ([heard(90, 5), heard(91)], None),
        ([heard(10, 90), heard(90, 40)], None),  # at rest since
        ([heard(60, 1), heard(70)], None),  # too short to tell
        ([heard(10, 20), heard(11)], None),  # it resets first
    ],
)
def test_when_it_will_be_reached(readings, minutes_left):
    assert limits_from(readings, NOW)[0].full_at == (minutes_left and NOW + 1 + 60 * minutes_left)


def test_a_narrow_place_has_a_row_for_each_window():
    limits = (Limit(300, 82.9, NOW + 3000, full_at=NOW + 600), Limit(10080, 3, NOW + 200_000))
    rows = limit_rows([session(limits=limits)], 35, NOW, theme())
    assert page(rows) == "\nclaude\n  5h 82% ↻15:03, full by 14:23\n  7d 3% ↻Wed 21:47\n"
