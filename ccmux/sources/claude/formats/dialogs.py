"""What a dialog of Claude Code's asks: from its screen, and from its call where that is on disk."""

import re
from collections.abc import Sequence
from textwrap import dedent

from msgspec.structs import replace

from ccmux.model.screen import PLAN, Dialog, DialogKind, OpenCall, Screen, Shortfall
from ccmux.sources.claude.formats.choices import MARGINS, with_choices
from ccmux.sources.claude.formats.layout import CHOICE, Layout, find_layout, unquoted
from ccmux.sources.claude.formats.permissions import read_permission
from ccmux.unwrap import may_be_wrapped, prose, rows_matching

_PLACE = re.compile(r" {2,}(\d+) of \d+$")
_PERMISSION = re.compile(r" *(Do you want to|Would you like to) ")
_QUESTION_TABS = re.compile(r"Ask [· ]|(←  )?[☐☒] ")  # the second is 2.1.250's
_PLAN_HEADING = "Ready to code?"
_PLAN_RULE = re.compile(r" {0,2}(╌{20,}|─{20,})")
_PLAN_SCROLLED = re.compile(r"(.*?) +[↑↓]")
_PLAN_CHOICES = 3


def read_dialog(screen: Screen, calls: Sequence[OpenCall] = ()) -> Dialog:
    layout = find_layout(screen)
    kind = _kind(layout.body) if layout.choice_rows else DialogKind.OTHER
    if kind is DialogKind.OTHER:
        return _unknown(layout)
    heading, *rest = layout.body
    place, rows = _PLACE.search(heading), [_PLACE.sub("", heading), *rest]
    if kind is DialogKind.PERMISSION:
        dialog = read_permission(rows, layout, calls)
    elif kind is DialogKind.PLAN:
        dialog = _plan(rows, layout, calls)
    else:
        dialog = _question(rows, layout)
    dialog = replace(dialog, drawn_width=layout.width, place=int(place[1]) if place else None)
    return with_choices(dialog, layout)


def _kind(rows: Sequence[str]) -> DialogKind:
    texts = [row.strip() for row in rows if row.strip()]
    has_frame = any(row.startswith("╌") for row in rows)
    if texts[:1] == [_PLAN_HEADING]:
        return DialogKind.PLAN
    if any(map(_QUESTION_TABS.match, texts[:4])) and not has_frame:
        return DialogKind.QUESTION
    return DialogKind.PERMISSION if any(map(_PERMISSION.match, texts[-5:])) else DialogKind.OTHER


def _unknown(layout: Layout) -> Dialog:
    """It may also be a known dialog of which too little is in sight."""
    text = dedent("\n".join(layout.rows)).strip("\n")
    hidden = None if text.lstrip().startswith(_PLAN_HEADING) else layout.hidden_rows
    is_drawn = not layout.has_box  # the session file can say "waiting" before the dialog is drawn
    has_choice = any(match and match["focus"] for match in map(CHOICE.fullmatch, layout.rows))
    is_cramped = is_drawn and (bool(hidden) or (hidden is None and has_choice))
    return Dialog(
        kind=DialogKind.OTHER,
        text=text,
        drawn_width=layout.width,
        gist=text if layout.has_top and is_drawn else "",
        shortfall=Shortfall(rows=hidden) if is_cramped else None,
        obstacle="ccmux does not know this dialog",
    )


def _question(rows: Sequence[str], layout: Layout) -> Dialog:
    lines = [line.strip() for line in prose(unquoted(rows), layout.width - MARGINS[DialogKind.QUESTION])]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    hidden = layout.hidden_rows
    shortfall = None if hidden == 0 else Shortfall(rows=hidden)
    return Dialog(kind=DialogKind.QUESTION, text=text, gist=text.rpartition("\n")[2], shortfall=shortfall)


def _plan(rows: Sequence[str], layout: Layout, calls: Sequence[OpenCall]) -> Dialog:
    rules = list(rows_matching(_PLAN_RULE, rows))
    start, end = (rules[0] + 1, rules[1]) if len(rules) > 1 else (1, len(rows) - 1)
    edge = layout.width - MARGINS[DialogKind.PLAN]
    plan_rows = rows[start:end]
    arrows = [_PLAN_SCROLLED.fullmatch(row) if may_be_wrapped([row], edge) else None for row in plan_rows]
    shown = [arrow[1] if arrow else row for arrow, row in zip(arrows, plan_rows, strict=True)]
    lines = prose(shown, edge)
    plan = dedent("\n".join(lines)).strip("\n")
    on_disk = next((call.input["text"] for call in calls if call.name == PLAN), None)
    is_scrolled, is_narrow = any(arrows), len(lines) < len(shown)
    if on_disk and _is_same_plan(plan, on_disk, is_scrolled=is_scrolled):
        plan, is_scrolled, is_narrow = on_disk.strip("\n"), False, False
    hidden = None if is_scrolled or len(layout.choice_rows) < _PLAN_CHOICES else layout.hidden_rows
    shortfall = Shortfall(rows=hidden, is_narrow=is_narrow)
    return Dialog(
        kind=DialogKind.PLAN,
        text=f"{_PLAN_HEADING}\n\n{plan}\n\nWould you like to proceed?",
        gist=" ".join(plan.split()),
        shortfall=shortfall if hidden != 0 or is_narrow else None,
    )


def _is_same_plan(shown: str, markdown: str, *, is_scrolled: bool) -> bool:
    """Drawing changes Markdown's punctuation, list numbers and code fences, but no other letter."""

    def letters(text: str) -> str:
        return "".join(re.findall(r"[^\W\d_]+", re.sub(r"(?m)^ *(```.*|[a-z]{1,4}\. )", "", text)))

    drawn, saved = letters(shown), letters(markdown)
    return bool(drawn) and (drawn in saved if is_scrolled else drawn == saved)
