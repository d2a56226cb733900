"""Reading Codex's dialogs. No rule frames one, but everything outside it begins in column 0."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ccmux.model.screen import PLAN, Choice, Dialog, DialogKind, OpenCall, Screen, Shortfall
from ccmux.sources.codex.formats import approvals
from ccmux.sources.codex.formats.questions import (
    CHOICE,
    is_waiting_question_cut,
    read_waiting_question,
    with_notes,
)
from ccmux.sources.codex.formats.screen import FOOTER, box_rows, focused_chat
from ccmux.text import cells
from ccmux.unwrap import indent_of, one_line, prose, rows_matching

_HEADINGS = {
    DialogKind.PERMISSION: re.compile(
        r"Would you like to (run|make|grant|send) .*\?|Do you want to approve .*\?|Field 1/1"
    ),
    DialogKind.PLAN: re.compile(r"Implement this plan\?"),
    DialogKind.QUESTION: re.compile(r"Question \d+/\d+.*"),
}
_SHORTCUT = re.compile(r" \((\S{1,12})\)$")
_HIDDEN_LINES = re.compile(r"  \[… (\d+) lines\].*")
_HIDDEN_CHOICES = re.compile(r"option \d+/\d+")
_YES = (
    "Yes, proceed",
    "Yes, just this once",
    "Yes, grant these permissions for this turn",
    "Yes, implement this plan",
    "Yes",
    "Allow",
)
_NO = (  # in order of preference
    "No, and tell Codex what to do differently",
    "No, continue without running it",
    "No, continue without permissions",
    "No, stay in Plan mode",
    "No",
    "Cancel",
)
_STARTUP_FOOTER = re.compile(r"enter (to )?(continue|confirm)(?!.*go back).{0,60}$", re.I)
# A small pane has no room for the footer.
_STARTUP_CHOICE = re.compile(r"[›>] 1\. (Trust and continue|Update now|Sign in with|Unarchive)")
_TRUST_QUESTION = re.compile(r" *(Trust this folder\?|Do you trust the contents).*")  # or for the choices
_KEY_COLUMN = len("  › ")


def read_dialog(screen: Screen, calls: Sequence[OpenCall] = ()) -> Dialog:
    chat = focused_chat(screen)
    rows = "\n".join(chat.rows).rstrip().split("\n")
    footer = max(rows_matching(FOOTER, rows), default=None)
    if footer is None or box_rows(chat) is not None or not all(map(indent_of, rows[footer:])):
        if is_waiting_question_cut(chat):
            return replace(_unknown(rows), drawn_width=chat.width, shortfall=Shortfall(rows=None))
        return read_waiting_question(chat, calls) or _unknown(rows)
    while footer and FOOTER.fullmatch(rows[footer - 1]):  # in a narrow pane it has several rows
        footer -= 1
    # The cursor is parked at the edge of what was drawn.
    is_parked = chat.cursor[1] >= footer and chat.cursor[0] >= max(map(cells, rows))
    width = chat.cursor[0] if is_parked else chat.width
    first = _first_choice(rows[:footer])
    headings = _headings(rows[:first]) if first else []
    if first is None or not headings:
        is_cramped = all(indent_of(row) or not row or CHOICE.fullmatch(row) for row in rows)
        shortfall = Shortfall(rows=None) if is_cramped else None
        return replace(_unknown(rows), drawn_width=width, shortfall=shortfall)

    top, kind = headings[0]
    body = [row[2:] for row in "\n".join(rows[top:first]).rstrip().split("\n")]
    choices = _choices(rows[first:])
    yes = next((choice.key for choice in choices if choice.text in _YES), None)
    no = next((choice.key for text in _NO for choice in choices if choice.text == text), None)
    if body[0] == "Field 1/1" and yes is None and not _HIDDEN_CHOICES.search(rows[footer]):
        return _unknown(rows)  # a form of an MCP server's own
    dialog = _content(kind, body, choices, width, calls)
    if len(headings) > 1 and not dialog.call:
        dialog = replace(dialog, withheld="ccmux cannot tell the dialog from the text above it")
    hidden_lines = _HIDDEN_LINES.fullmatch(f"  {body[-1]}")
    lacks_refusal = no is None and kind is not DialogKind.QUESTION
    if hidden_lines or lacks_refusal or _HIDDEN_CHOICES.search(" ".join(rows[footer - 1 :])):
        rows_needed = int(hidden_lines[1]) if hidden_lines else None
        dialog = replace(dialog, shortfall=Shortfall(rows=rows_needed))
    dialog = replace(dialog, choices=choices, drawn_width=width, takes_prompt=_is_main_agents(dialog, calls))
    if kind is not DialogKind.QUESTION:
        return replace(dialog, yes=yes, no=no)
    pointed = (match["key"] for match in rows_matching(CHOICE, rows[first:]).values() if match["focus"])
    return with_notes(dialog, chat, next(pointed, None), " ".join(rows[footer:]))


def _is_main_agents(dialog: Dialog, calls: Sequence[OpenCall]) -> bool:
    """The screen names a subagent only while another thread is in view."""
    may_be_its = [call for call in calls if call.id == dialog.call] or calls
    return dialog.asker is None and not any(call.asker for call in may_be_its)


def has_plan_dialog(screen: Screen) -> bool:
    return read_dialog(screen).kind is DialogKind.PLAN


def has_startup_dialog(screen: Screen) -> bool:
    """Such as the question whether to trust a folder, the offer of an update, or the sign-in."""
    text = one_line(screen.rows)
    has_choices = any(re.match(r" *[›>] \d\. ", row) for row in screen.rows)
    if has_choices:
        return bool(_STARTUP_FOOTER.search(text) or _STARTUP_CHOICE.search(text))
    return box_rows(screen) is None and any(map(_TRUST_QUESTION.fullmatch, screen.rows))


def _unknown(rows: Sequence[str]) -> Dialog:
    text = "\n".join(rows).strip("\n")
    return Dialog(kind=DialogKind.OTHER, text=text, obstacle="ccmux does not know this dialog")


def _first_choice(rows: Sequence[str]) -> int | None:
    """The text above can look like choices, but it comes earlier; a choice's further rows are indented."""
    found = rows_matching(CHOICE, rows)
    return max((number for number, match in found.items() if _is_choice(match, 1)), default=None)


def _is_choice(match: re.Match[str], number: int) -> bool:
    return match["key"] == str(number) and match.start("key") <= _KEY_COLUMN


def _headings(rows: Sequence[str]) -> list[tuple[int, DialogKind]]:
    """Each row at which a heading begins. A heading may be wrapped."""
    start = max((number + 1 for number, row in enumerate(rows) if row[:1].strip()), default=0)
    found = []
    for number in range(start, len(rows)):
        if indent_of(rows[number]) == 2:
            texts = [one_line(rows[number : number + count]) for count in (1, 2, 3, 4)]
            found += [(number, kind) for kind, form in _HEADINGS.items() if any(map(form.fullmatch, texts))]
    return found


def _content(
    kind: DialogKind, body: Sequence[str], choices: Sequence[Choice], width: int, calls: Sequence[OpenCall]
) -> Dialog:
    if kind is DialogKind.PERMISSION:
        return approvals.read_approval(body, choices, width, calls)
    if kind is DialogKind.PLAN:
        plan = next((str(call.input["text"]).strip("\n") for call in calls if call.name == PLAN), None)
        text = "\n\n".join(filter(None, (plan, "\n".join(body))))
        withheld = None if plan else "ccmux cannot find the plan in its transcript"
        return Dialog(kind=kind, text=text, gist=body[0], withheld=withheld)
    lines = prose(body, width - 4)
    return Dialog(kind=kind, text="\n".join(lines), gist=lines[-1])


def _choices(rows: Sequence[str]) -> tuple[Choice, ...]:
    texts: list[str] = []
    for row in rows:
        match = CHOICE.fullmatch(row)
        if match and _is_choice(match, len(texts) + 1):
            texts.append(match["text"])
        elif indent_of(row) > _KEY_COLUMN:
            texts[-1] += f" {row.strip()}"
        else:
            break
    return tuple(_choice(str(number), text) for number, text in enumerate(texts, 1))


def _choice(key: str, text: str) -> Choice:
    quotes_command = _SHORTCUT.search(text) and "`" in text  # two blanks in that do not begin a detail
    label, _, detail = (text, "", "") if quotes_command else text.partition("  ")
    return Choice(key, _SHORTCUT.sub("", label), detail.strip())
