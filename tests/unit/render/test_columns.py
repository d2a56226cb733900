import pytest

from ccmux.config import Settings
from ccmux.render.columns import Column, clip, layout
from ccmux.render.theme import Theme
from ccmux.text import Span
from tests.support.values import plain

COLUMNS = (
    Column("NAME", least=5),
    Column("N", right=True, drop=1),
    Column("EMPTY"),
    Column("NOTE", least=6, drop=2),
)
ROWS = [
    [[Span(text)] for text in row]
    for row in (("payments", "120", "", "a long note"), ("東京", "7", "", "ok"))
]


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (None, ["NAME        N  NOTE", "payments  120  a long note", "東京        7  ok"]),
        (21, ["NAME       N  NOTE", "paymen…  120  a long…", "東京       7  ok"]),
        (18, ["NAME     N  NOTE", "paym…  120  a lon…", "東京     7  ok"]),
        (17, ["NAME        N", "payments  120", "東京        7"]),
        (9, ["NAME", "payments", "東京"]),
        (4, ["NAM…", "pay…", "東…"]),
    ],
)
def test_columns_are_cut_evenly_and_then_dropped_in_order(width, expected):
    assert [plain(line) for line in layout(COLUMNS, ROWS, width, Theme(Settings()))] == expected


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (6, [("abc", "red"), ("def", "blue")]),
        (5, [("abc", "red"), ("d…", "blue")]),
        (4, [("abc", "red"), ("…", "blue")]),
        (3, [("ab…", "red")]),
    ],
)
def test_a_clipped_line_keeps_its_colours_and_always_says_so(width, expected):
    assert clip([Span("abc", "red"), Span("def", "blue")], width) == expected
