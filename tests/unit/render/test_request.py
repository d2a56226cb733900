"""A request on a page of any size."""

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from ccmux.config import Settings
from ccmux.model.screen import Choice, Dialog, DialogKind
from ccmux.render.request import text_lines
from ccmux.render.request_page import lay_out, text_rows
from ccmux.render.theme import Theme
from ccmux.text import width_of
from tests.support.values import coloured, plain

THEME = Theme(Settings())
CHOICES = (Choice("1", "Yes"), Choice("2", "Yes, and always allow " + "/long/path" * 9), Choice("3", "No"))


@given(st.text("ab 日☰\n\t↪\u0301\u202e", max_size=400), st.integers(12, 90), st.integers(4, 30))
def test_every_character_is_kept_and_every_choice_is_in_sight(text, width, height):
    dialog = Dialog(kind=DialogKind.PERMISSION, text=text, choices=CHOICES)
    page = lay_out(dialog, text_rows(dialog, width, THEME), None, (width, height), THEME)
    assert page.has_choices and page.room + page.has_counter + len(page.choices) <= height
    assert all(width_of(row) <= width for row in (*page.text, *page.choices))
    assert all(cell_len(plain(row)) <= width for row in page.text)
    assert [row[0].text for row in page.choices if row[0].text.strip()] == ["1 ", "2 ", "3 "]

    rows = ["".join(span.text for span in row) for row in page.text]
    joined = "".join(row[2:] if row.startswith("↪") else "\n" + row[2:] for row in rows)
    assert joined.startswith("\n" + text.replace("\t", "→   ").replace("\u202e", "<U+202E>"))
    everything = "".join(span.text for row in (*page.text, *page.choices) for span in row)
    assert "/long/path" * 9 in everything.replace(" ", "")


def test_what_cannot_be_seen_is_spelt_out():
    dialog = Dialog(kind=DialogKind.PERMISSION, text="a\u00a0b\r\x1b\u3164\ufe0f\u2028é日")
    assert plain(text_lines(dialog, THEME)[0]) == "a<U+00A0>b<U+000D><U+001B><U+3164><U+FE0F><U+2028>é日"


def test_only_an_edit_is_in_colour():
    text = " 1  - kept\n 2 -old\n 2 +new\n+added"

    def colours(is_edit):
        lines = text_lines(Dialog(kind=DialogKind.PERMISSION, text=text, is_edit=is_edit), THEME)
        return [colour for line in lines for _, colour in coloured(line)]

    assert (colours(True), colours(False)) == (["red", "green", "green"], [])
