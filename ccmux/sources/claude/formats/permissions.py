"""What a permission dialog would allow: a command, a change to a file, or another call.

The screen decides, since a hook may have rewritten the call. The transcript adds what drawing loses: true
line breaks, tabs, and what Claude Code withholds. It is used only if it agrees with all that is drawn.
"""

import re
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from ccmux.model.screen import Dialog, DialogKind, OpenCall, Shortfall
from ccmux.sources.claude.formats import changes
from ccmux.sources.claude.formats.layout import Layout, as_typed, unquoted
from ccmux.sources.common.calls import arguments_text
from ccmux.unwrap import can_wrap_into, may_be_wrapped, one_line, prose, rows_matching, squeezed

_FRAME = re.compile(r"╌{20,}")
_ASKER = re.compile(r" · from (?:the )?(.+?)(?: agent)?$")
_QUOTED = re.compile(r"( *)│ ?(.*)")
_MARGIN = 3  # the quoting bar, its space, and a cell at the right edge
_ALWAYS_DRAWN = 2000  # characters of a plain command
_FILE_TOOLS = {"Create file": "Write", "Overwrite file": "Write", "Write file": "Write", "Edit file": "Edit"}
_ABOUT_A_FILE = re.compile(r"Doyouwantto(create|overwrite|makethisedit)")
_VALUE_WITHHELD = re.compile(r"\(value (of [\d,]+ characters )?cannot be shown in full[^)]*\)")
_NOTE_WITHHELD = re.compile(r"cannot be shown in full|doesn.t show all")
_FOOTER_WITHHELD = re.compile(r"not all shown|not shown")


class _Parts(NamedTuple):
    head: list[str]  # lines of prose: the heading, and what it is for
    framed: Sequence[str]  # rows: what would run or be written
    foot: list[str]  # lines of prose: warnings, and the question


def read_permission(rows: Sequence[str], layout: Layout, calls: Sequence[OpenCall]) -> Dialog:
    head, framed, foot = _split(rows, layout)
    heading = head[0] if head else ""
    asker = match[1] if (match := _ASKER.search(heading)) else None
    file_tool = next((name for start, name in _FILE_TOOLS.items() if heading.startswith(start)), None)
    if file_tool:
        lines, is_narrow = dedent("\n".join(framed)).splitlines(), changes.is_wrapped(framed)
    else:
        lines, is_narrow = _text_lines(framed, layout.width)
    is_withheld = bool(
        _VALUE_WITHHELD.search(one_line(lines))
        or _NOTE_WITHHELD.search(one_line(foot))
        or _FOOTER_WITHHELD.search(one_line(layout.footer))
    )
    is_in_sight = layout.hidden_rows == 0
    own = [call for call in calls if call.asker == asker or not is_in_sight]
    lookalikes = tuple(call.id for call in own if _ends_alike(call, lines, foot))

    if is_in_sight and file_tool:
        is_new_file = heading.startswith("Create file")
        drawn = changes.Drawn("".join(head[1:]), framed, is_new_file=is_new_file)
        text = _sole([changes.whole_change(call, drawn) for call in own if call.name == file_tool])
        if text is not None and is_new_file:
            lines, is_narrow, is_withheld = text.split("\n"), False, False
        elif text is not None and is_withheld:  # the diff stays: it alone has the lines around a change
            lines, is_withheld = [*lines, "", "In full:", *text.split("\n")], False
    elif is_in_sight and (text := _sole([_whole_call(call, head, lines) for call in own])) is not None:
        lines, is_narrow, is_withheld = text.split("\n"), False, False

    notes = [line for line in foot if is_withheld or not _NOTE_WITHHELD.search(line)]
    shortfall = Shortfall(rows=layout.hidden_rows, is_narrow=is_narrow)
    return Dialog(
        kind=DialogKind.PERMISSION,
        text="\n".join([*head, *lines, *notes]),
        gist=_gist(head, lines, is_file=file_tool is not None),
        is_edit=file_tool is not None and not heading.startswith("Create file"),
        asker=asker,
        lookalikes=lookalikes,
        shortfall=None if is_in_sight and not is_narrow else shortfall,
        withheld="Claude Code shows only part of it, and has not saved the rest" if is_withheld else None,
    )


def _split(rows: Sequence[str], layout: Layout) -> _Parts:
    def lines(part: Sequence[str]) -> list[str]:
        return [line.strip() for line in prose(unquoted(part), layout.width - 1) if line.strip()]

    frames = list(rows_matching(_FRAME, rows))
    if len(frames) > 1:
        first, last = frames[0], frames[-1]
        framed = [row for row in rows[first + 1 : last] if not _FRAME.fullmatch(row)]
        return _Parts(lines(rows[:1]) + lines(rows[1:first]), framed, lines(rows[last + 1 :]))
    if frames:  # the upper one is out of sight
        return _Parts([], rows[: frames[0]], lines(rows[frames[0] + 1 :]))
    # Only Claude Code's own note begins in the first column. It stands in place of a file.
    if note := next((number for number, row in enumerate(rows) if row[:1].strip()), None):
        return _Parts(lines(rows[:1]) + lines(rows[1:note]), [], [one_line(rows[note:])])
    return _Parts(lines(rows[:1]), rows[1:-1], lines(rows[-1:]))  # 2.1.100 frames no command


def _text_lines(rows: Sequence[str], width: int) -> tuple[list[str], bool]:
    """A line for each row, and whether some of those may be wrapped."""
    lines = [f"{match[1]}{match[2]}" if (match := _QUOTED.fullmatch(row)) else row for row in rows]
    text = "\n".join(line.removeprefix(" ") for line in lines).strip("\n")
    return text.split("\n"), may_be_wrapped(lines, width - _MARGIN)


def _sole(texts: Sequence[str | None]) -> str | None:
    found = {text for text in texts if text is not None}
    return found.pop() if len(found) == 1 else None


def _whole_call(call: OpenCall, head: Sequence[str], lines: Sequence[str]) -> str | None:
    """A command or an MCP call as text, if it is the one that is drawn."""
    heading, about = "".join(head[:1]), "".join(head[1:])
    if call.name == "Bash" and heading.startswith("Bash command"):
        text = str(call.input.get("command"))
        is_described = _letters(str(call.input.get("description"))) == _letters(about)
        is_too_much = len(text) > _ALWAYS_DRAWN or not squeezed(text).isprintable()
        has_only_note = _VALUE_WITHHELD.fullmatch(one_line(lines)) is not None
        is_withheld_here = is_described and is_too_much and has_only_note
    elif call.name.startswith("mcp__") and heading.startswith("Tool use"):
        if _letters(call.name.rpartition("__")[2]) not in _letters(about):
            return None
        text = arguments_text(call.input)
        pieces = [re.escape(_letters(piece)) for piece in _VALUE_WITHHELD.split(one_line(lines))[::2]]
        is_withheld_here = len(pieces) > 1 and re.fullmatch(".*".join(pieces), _letters(text)) is not None
    else:
        return None
    return text if is_withheld_here or can_wrap_into(as_typed(text), list(map(as_typed, lines))) else None


def _ends_alike(call: OpenCall, lines: Sequence[str], foot: Sequence[str]) -> bool:
    """Whether its dialog could end as this one does. That is all that a small pane shows."""
    question = squeezed("".join(foot))
    if call.name in _FILE_TOOLS.values():
        return squeezed(str(call.input.get("file_path"))).rpartition("/")[2] + "?" in question
    text = str(call.input.get("command")) if call.name == "Bash" else arguments_text(call.input)
    return _letters("".join(lines[-3:]))[-200:] in _letters(text) and not _ABOUT_A_FILE.search(question)


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", re.sub(r"\\[nt]", "", as_typed(text)))).casefold()


def _gist(head: Sequence[str], lines: Sequence[str], *, is_file: bool) -> str:
    if is_file:
        return ": ".join(head[:2])
    subject = head[1:2] if head[:1] == ["Tool use"] else head[:1]
    return ": ".join([*(text.rstrip(":") for text in subject), one_line(lines)])
