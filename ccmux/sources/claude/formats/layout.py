"""Finding a dialog on Claude Code's screen, and its parts.

A dialog holds outside text, which can look like choices or rules. So only what that text cannot forge is
trusted: a rule that starts in the first column, and the cursor, which rests on the focused choice.
"""

import re
import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from ccmux.model.screen import Screen
from ccmux.sources.claude.formats.screen import box_rows
from ccmux.unwrap import DIVIDER, halves, indent_of, rows_matching

CHOICE = re.compile(r" *(?:(?P<focus>❯) |[↑↓] )?(?P<key>\d+)\. (?P<text>.*)")
_TOP = re.compile(r"─{20,}|▔{20,}")
_RULE = re.compile(rf"(?P<line>─{{20,}}|▔{{20,}}|╌{{20,}})(?P<panel>{DIVIDER}.*)?")
_CHAT = re.compile(r"[❯ ] \d\. Chat about this")
_UNNUMBERED = ((" ❯ No", "   Yes"), ("   No", " ❯ Yes"))
_SPELT_OUT = re.compile(r"<U\+([0-9A-F]{4})>")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]")
_MORE_LINES = re.compile(r" {0,2}(?:[↑↓] (\d+) more lines?\b.*)")
_MORE_CHOICES = re.compile(r" {0,4}(?:[↑↓] \d+ more|\+\d+ more options?)")


class Layout(Struct, frozen=True, kw_only=True):
    rows: Sequence[str]  # from below its top rule, or from the top of the screen
    width: int  # as it was drawn, without a panel beside it
    has_top: bool
    choice_rows: Sequence[int]  # empty if it has none that ccmux can read
    has_focus: bool  # the cursor is on a choice
    field_row: int | None  # the choice whose text field has the focus
    has_box: bool  # the input box is below it, and has the focus
    has_keys: bool  # otherwise the numbers of its choices are made up

    @property
    def body(self) -> Sequence[str]:
        return self.rows[: self.choice_rows[0]]

    @property
    def focus(self) -> str | None:
        """The key of the choice that is pointed at."""
        rows = (CHOICE.fullmatch(self.rows[number]) for number in self.choice_rows)
        return next((match["key"] for match in rows if match and match["focus"]), None)

    @property
    def footer(self) -> Sequence[str]:
        """What follows the last choice and its further rows."""
        if not self.choice_rows:
            return self.rows[-4:]
        last = CHOICE.fullmatch(self.rows[self.choice_rows[-1]])
        assert last
        return [row for row in self.rows[self.choice_rows[-1] + 1 :] if indent_of(row) < last.start("text")]

    @property
    def hidden_rows(self) -> int | None:
        """How many are scrolled out of sight; None if some are, and it does not say how many."""
        counts = [int(match[1]) for row in self.footer if (match := _MORE_LINES.fullmatch(row))]
        if counts:
            return sum(counts)
        return 0 if self.has_top and not any(map(_MORE_CHOICES.fullmatch, self.footer)) else None


def as_typed(text: str) -> str:
    """A form in which a text and its drawing compare: <U+200B> is decoded, and controls are dropped."""
    text = _SPELT_OUT.sub(lambda match: chr(int(match[1], 16)), text)
    return unicodedata.normalize("NFC", _CONTROL.sub("", text))


def unquoted(rows: Sequence[str]) -> list[str]:
    """With blanks in place of the bar that begins a quoted row."""
    return [re.sub(r"^( *)│ ?", r"\1  ", row) for row in rows]


def find_layout(screen: Screen) -> Layout:
    box = box_rows(screen)
    rows, width = _without_panel(screen.rows[: box.start - 1 if box else None], screen.width)
    rows = _without_rule_among_choices(rows)
    top = max(rows_matching(_TOP, rows), default=-1)
    rows, cursor_row = rows[top + 1 :], screen.cursor[1] - top - 1
    numbered = _with_numbers(rows, cursor_row)
    has_keys, rows = numbered is None, numbered or rows
    at_cursor = CHOICE.fullmatch(rows[cursor_row]) if 0 <= cursor_row < len(rows) else None
    has_focus = at_cursor is not None and at_cursor.start("focus") == screen.cursor[0]
    choice_rows = _choice_rows(rows, cursor_row if has_focus else None)
    pointed_at = [number for number in choice_rows if rows[number].lstrip().startswith("❯")]
    is_in_field = not (has_focus or box) and bool(pointed_at) and pointed_at[0] <= cursor_row
    return Layout(
        rows=rows,
        width=width,
        has_top=top >= 0,
        choice_rows=choice_rows,
        has_focus=has_focus,
        field_row=pointed_at[0] if is_in_field else None,
        has_box=box is not None,
        has_keys=has_keys,
    )


def _without_panel(rows: Sequence[str], width: int) -> tuple[Sequence[str], int]:
    """The dialog's rules end where the diff panel begins."""
    rule = next(filter(None, map(_RULE.fullmatch, reversed(rows))), None)
    if rule is None:
        return rows, width
    edge = len(rule["line"])
    return [halves(row, edge)[0] for row in rows] if rule["panel"] else rows, edge


def _without_rule_among_choices(rows: Sequence[str]) -> Sequence[str]:
    """2.1.250 draws one before a question's last choice."""
    pairs = zip(rows, [*rows[1:], ""], strict=False)
    return ["" if _TOP.fullmatch(row) and _CHAT.fullmatch(following) else row for row, following in pairs]


def _with_numbers(rows: Sequence[str], cursor_row: int) -> list[str] | None:
    """2.1.358 leaves them out where it wants a deliberate yes."""
    for first in (cursor_row - 1, cursor_row):
        if first > 0 and tuple(rows[first : first + 2]) in _UNNUMBERED:
            no, yes = rows[first : first + 2]
            return [*rows[:first], f"{no[:3]}1. No", f"{yes[:3]}2. Yes", *rows[first + 2 :]]
    return None


def _choice_rows(rows: Sequence[str], focused: int | None) -> list[int]:
    """The last run of rows that count up from 1 in the focused choice's column."""
    found = rows_matching(CHOICE, rows)
    if not found:
        return []
    column = found[max(found) if focused is None else focused].start("key")
    run: list[int] = []
    for number, match in found.items():
        if match.start("key") == column:
            run = [number] if match["key"] == "1" else [*run, number]
    is_whole = [int(found[number]["key"]) for number in run] == list(range(1, len(run) + 1))
    return run if is_whole and len(run) > 1 and run[0] > 0 and focused in (None, *run) else []
