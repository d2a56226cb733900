import pytest

from ccmux.model.timeline import Lane, Stretch, Timeline
from ccmux.render.chart import Chart, _time_text
from tests.support.values import coloured, page, plain, theme, timeline

WHOLE = """
2026-09-21 14:13  40.0s of work, and 1 pause of 1h00m in all

          14:13:20          14:13:33          14:13:47
          ▼                                      ┊▼     ◇     ✗
main      ─███───────────────────────────────────┊──██████─────    40.0s
 reviewer       ──────██████████████───────      ┊                 20.0s
          ▼ prompt  ◇ compaction  ✗ failure  █ tool call  █ failed call…

BY AGENT TYPE   TIME  RUNS
main           40.0s     1
reviewer       20.0s     1

BY TOOL      TIME  CALLS
█ Bash      10.0s      1
█ db:query   4.0s      1
█ Read       2.0s      1

LONGEST CALLS   TIME  IN
█ Bash         10.0s  reviewer  pytest
█ db:query      4.0s  main
█ Read          2.0s  main      cart.py

CONTEXT OVER TIME, peak 80k tokens
context   ▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂███████████████████████████▁▁▁▁▁▁▁▁     900
"""
TOP_IN_ASCII = """
2026-09-21 14:13  40.0s of work, and...

          14:13:20
          v              :v c x
main      ##-------------:###--    40.0s
 reviewer   --######---  :         20.0s
          v prompt  c compaction  x f...
"""


def test_the_whole_chart():
    assert page(Chart(timeline(), 72, theme()).lines()) == WHOLE


def test_narrow_and_in_ascii():
    lines = Chart(timeline(), 40, theme(theme="ascii")).lines()
    assert page(lines[:7]) == TOP_IN_ASCII
    assert page(lines).isascii()


def test_a_wait_is_drawn_apart_from_work_and_a_long_one_is_folded():
    lane = Lane(None, [Stretch(0, 3630)], [], waits=[Stretch(10, 20), Stretch(25, 3625)])
    heading, _, _, _, main, legend = map(plain, Chart(Timeline([lane], [], []), 72, theme()).lines()[:6])
    assert heading.endswith("  20.0s of work, 1h00m waiting for you")
    assert main == "main    " + "─" * 17 + "░" * 19 + "─" * 8 + "░░░" + "─" * 8 + "    20.0s"
    assert "░ waiting for you" in legend


def test_a_call_has_the_colour_of_its_tool_unless_it_failed():
    main, reviewer = Chart(timeline(), 72, theme()).lines()[4:6]
    colours = [colour for text, colour in coloured(main + reviewer) if "█" in text]
    assert colours == ["colour172", "colour197", "colour33"]


def test_skipped_lines_are_counted_at_the_end():
    damaged = timeline()
    damaged.skipped_lines = 2
    assert plain(Chart(damaged, 72, theme()).lines()[-1]) == "2 unreadable lines skipped"


def test_an_empty_session():
    empty = Timeline([Lane(None, [], [])], [], [])
    assert page(Chart(empty, 72, theme()).lines()) == "\nNothing has happened in this session yet.\n"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0.44, "0.4s"),
        (59.94, "59.9s"),
        (59.96, "1m00s"),
        (187, "3m07s"),
        (3599.4, "59m59s"),
        (3599.6, "1h00m"),
    ],
)
def test_length(seconds, text):
    assert _time_text(seconds) == text


def test_a_short_rest_between_turns_is_no_work():
    lane = Lane(None, [Stretch(0, 2), Stretch(12, 15)], [])
    assert plain(Chart(Timeline([lane], [], []), 72, theme()).lines()[0]).endswith("  5.0s of work")
