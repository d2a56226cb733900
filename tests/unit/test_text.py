"""Outside text made harmless, and text fitted into cells. test_fuzz.py tries any text."""

import pytest

from ccmux.text import Span, cells, clean, clean_lines, count, cut, duration, end_of, fit, inert, markup


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  two\n\tlines ", "two lines"),
        ("\x1b]0;title\a", "]0;title"),
        ("abc\u202edef\u200b", "abcdef"),
        ("half \ud83d pair", "half pair"),
        ("⚠\ufe0f é 東京", "⚠ é 東京"),
    ],
    ids=["spaces", "escapes", "format characters", "surrogate", "variation selector"],
)
def test_clean_gives_one_line_that_a_terminal_only_shows(text, expected):
    assert clean(text) == expected


def test_clean_lines_keeps_lines_and_marks_what_would_be_hidden():
    assert clean_lines("a\tb\r\nrm\r\x1b[2K\u202e") == "a   b\nrm��[2K�"


def test_inert_leaves_tmux_nothing_to_expand_and_spares_a_number():
    assert inert(r"#(id) #{pid} #[bold] ## a\b PR #12") == "♯(id) ♯{pid} ♯[bold] ♯♯ a∖b PR #12"


@pytest.mark.parametrize(("text", "width"), [("", 0), ("abc", 3), ("東京", 4), ("🤖", 2), ("e\u0301", 1)])
def test_cells(text, width):
    assert cells(text) == width


@pytest.mark.parametrize(
    ("text", "width", "ellipsis", "expected"),
    [
        ("webapp", 6, "…", "webapp"),
        ("webapp", 5, "…", "weba…"),
        ("web app", 5, "…", "web…"),
        ("東京都庁", 6, "…", "東京…"),
        ("webapp", 5, "...", "we..."),
        ("webapp", 2, "...", ""),
        ("webapp", 0, "…", ""),
    ],
)
def test_cut(text, width, ellipsis, expected):
    assert cut(text, width, ellipsis) == expected


def test_fit_keeps_the_start_and_end_of_keeps_the_end():
    assert fit("Done.\n\nShall I push?", 10) == "Done. Sha…"
    assert end_of("Done.\n\nShall I push?", 10) == "…l I push?"


def test_markup_gives_back_the_colours_around_it():
    spans = [Span("●#", "red"), Span("", "blue"), Span(" #[bold]")]
    assert markup(spans) == "#[push-default]#[fg=red]●♯#[default]#[pop-default] ♯[bold]"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(-5, "0s"), (59.9, "59s"), (60, "1m"), (3599, "59m"), (3600, "1h00m"), (86399, "23h59m"), (86400, "1d")],
)
def test_duration(seconds, text):
    assert duration(seconds) == text


def test_only_one_is_singular():
    assert [count(number, "line") for number in (0, 1, 2)] == ["0 lines", "1 line", "2 lines"]
