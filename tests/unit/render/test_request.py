"""A request on a page of any size."""

from hypothesis import given
from hypothesis import strategies as st

from ccmux.config import Settings
from ccmux.model.screen import Choice, Dialog, DialogKind
from ccmux.render.request import lay_out
from ccmux.render.theme import Theme
from ccmux.text import clean_lines, width_of

CHOICES = (Choice("1", "Yes"), Choice("2", "Yes, and always allow " + "/long/path" * 9), Choice("3", "No"))


@given(st.text("ab 日\n\t↪\u0301\u202e", max_size=400), st.integers(12, 90), st.integers(4, 30))
def test_every_character_is_kept_and_every_choice_is_in_sight(text, width, height):
    dialog = Dialog(kind=DialogKind.PERMISSION, text=text, choices=CHOICES)
    page = lay_out(dialog, width, height, Theme(Settings()))
    assert page.has_choices and page.room + page.has_counter + len(page.choices) <= height
    assert all(width_of(row) <= width for row in (*page.text, *page.choices))
    assert [row[0].text for row in page.choices if row[0].text.strip()] == ["1 ", "2 ", "3 "]

    rows = ["".join(span.text for span in row) for row in page.text]
    joined = "".join(row[2:] if row.startswith("↪") else "\n" + row[2:] for row in rows)
    assert joined.startswith("\n" + clean_lines(text))
    everything = "".join(span.text for row in (*page.text, *page.choices) for span in row)
    assert "/long/path" * 9 in everything.replace(" ", "")
