"""What a permission dialog would allow: a command, a change to a file, or another call.

The screen says which call is meant, and the disk has its exact characters. A hook may have rewritten the
call, so the disk counts only where it agrees with all that Claude Code draws.
"""

import difflib
import json
import re
from collections.abc import Sequence
from itertools import pairwise
from textwrap import dedent, indent
from typing import NamedTuple

from ccmux.render.unwrap import may_be_wrapped, prose, squeezed
from ccmux.screen import Dialog, DialogKind, OpenCall, Shortfall
from ccmux.sources.claude.formats.layout import Layout

_FRAME = re.compile(r"╌{20,}")
_ASKER = re.compile(r" · from (?:the )?(.+?)(?: agent)?$")
_QUOTED = re.compile(r"( *)│ ?(.*)")
_MARGIN = 3  # the quoting bar, its space, and a cell at the right edge
_FILE_TOOLS = {"Create file": "Write", "Overwrite file": "Write", "Write file": "Write", "Edit file": "Edit"}
_NUMBERED = re.compile(r" *\d+(?: |$)")
_SPELT_OUT = re.compile(r"<U\+([0-9A-F]{4})>")
_VALUE_WITHHELD = re.compile(r"\(value (of [\d,]+ characters )?cannot be shown in full[^)]*\)")
_LINE_STOPS = re.compile(r" ?… ?\[\+ ?\d+ ?chars\]")
_NOTE_WITHHELD = re.compile(r"cannot be shown in full|doesn.t show all")
_FOOTER_WITHHELD = re.compile(r"not all shown|not shown")


class _Parts(NamedTuple):
    head: list[str]  # lines of prose: the heading, and what it is for
    framed: Sequence[str]  # rows: what would run or be written
    foot: list[str]  # lines of prose: warnings, and the question


def read_permission(rows: Sequence[str], layout: Layout, calls: Sequence[OpenCall]) -> Dialog:
    parts = _split(rows, layout)
    heading = parts.head[0] if parts.head else ""
    asker = match[1] if (match := _ASKER.search(heading)) else None
    tool = next((name for start, name in _FILE_TOOLS.items() if heading.startswith(start)), None)
    lines, is_narrow = _file_lines(parts.framed) if tool else _text_lines(parts.framed, layout.width)
    is_withheld = bool(
        _VALUE_WITHHELD.search(" ".join(" ".join(lines).split()))
        or _NOTE_WITHHELD.search(" ".join(parts.foot))
        or _FOOTER_WITHHELD.search(" ".join(" ".join(layout.footer).split()))
    )
    if layout.hidden_rows == 0:
        own = [call for call in calls if call.asker == asker]
        exact = {text for call in own if (text := _exact(call, tool, parts, lines)) is not None}
        if len(exact) == 1:
            lines, is_narrow, is_withheld = exact.pop().split("\n"), False, False
            parts = parts._replace(foot=[line for line in parts.foot if not _NOTE_WITHHELD.search(line)])
    shortfall = Shortfall(drawn_width=layout.width, rows=layout.hidden_rows, is_narrow=is_narrow)
    return Dialog(
        kind=DialogKind.PERMISSION,
        text="\n".join([*parts.head, *lines, *parts.foot]),
        gist=_gist(parts.head, lines, is_file=tool is not None),
        asker=asker,
        shortfall=shortfall if layout.hidden_rows != 0 or is_narrow else None,
        withheld="Claude Code shows only part of it, and has not saved the rest" if is_withheld else None,
    )


def _split(rows: Sequence[str], layout: Layout) -> _Parts:
    def lines(part: Sequence[str]) -> list[str]:
        unquoted = [_QUOTED.sub(r"\1  \2", row, count=1) if _QUOTED.match(row) else row for row in part]
        return [line.strip() for line in prose(unquoted, layout.width - 1) if line.strip()]

    frames = [number for number, row in enumerate(rows) if _FRAME.fullmatch(row)]
    if len(frames) > 1:
        first, last = frames[0], frames[-1]
        framed = [row for row in rows[first + 1 : last] if not _FRAME.fullmatch(row)]
        return _Parts(lines(rows[:1]) + lines(rows[1:first]), framed, lines(rows[last + 1 :]))
    if frames:  # the upper one is out of sight
        return _Parts([], rows[: frames[0]], lines(rows[frames[0] + 1 :]))
    # Only Claude Code's own note begins in the first column. It stands in place of a file.
    if note := next((number for number, row in enumerate(rows) if row[:1].strip()), None):
        return _Parts(lines(rows[:1]) + lines(rows[1:note]), [], [" ".join(" ".join(rows[note:]).split())])
    return _Parts(lines(rows[:1]), rows[1:-1], lines(rows[-1:]))  # 2.1.100 frames no command


def _text_lines(rows: Sequence[str], width: int) -> tuple[list[str], bool]:
    """A line for each row, and whether some of those may be wrapped."""
    lines = [f"{match[1]}{match[2]}" if (match := _QUOTED.fullmatch(row)) else row for row in rows]
    text = "\n".join(line.removeprefix(" ") for line in lines).strip("\n")
    return text.split("\n"), may_be_wrapped(lines, width - _MARGIN)


def _file_lines(rows: Sequence[str]) -> tuple[list[str], bool]:
    """A file's lines are numbered, so a row without a number goes on with the last."""
    gutter = min((match.end() for row in rows if (match := _NUMBERED.match(row))), default=0)

    def goes_on(row: str) -> bool:
        text = row[gutter:].strip()
        return not row[:gutter].strip() and text not in ("", "...") and not text.startswith("\\ No newline")

    return dedent("\n".join(rows)).split("\n") if rows else [], gutter > 0 and any(map(goes_on, rows))


def _exact(call: OpenCall, file_tool: str | None, parts: _Parts, lines: Sequence[str]) -> str | None:
    """The call as text, if it is the one that is drawn."""
    if file_tool:
        return _exact_change(call, parts) if call.name == file_tool else None
    shown = _comparable("\n".join(lines))
    command = call.input.get("command")
    if call.name == "Bash" and isinstance(command, str) and parts.head[0].startswith("Bash command"):
        is_withheld = _VALUE_WITHHELD.fullmatch(" ".join(" ".join(lines).split()))
        is_described = _comparable(str(call.input.get("description"))) == _comparable("".join(parts.head[1:]))
        return command if shown == _comparable(command) or (is_withheld and is_described) else None
    if call.name.startswith("mcp__") and parts.head[0].startswith("Tool use"):
        is_named = _letters(call.name.rpartition("__")[2]) in _letters("".join(parts.head[1:]))
        text = "\n".join(_argument(name, value) for name, value in call.input.items())
        return text if is_named and _agrees(" ".join(" ".join(lines).split()), text) else None
    return None


def _agrees(shown: str, text: str) -> bool:
    """Whether they have the same letters, but for the values that are withheld."""
    pieces = [re.escape(_letters(piece)) for piece in _VALUE_WITHHELD.split(shown)[::2]]
    return re.fullmatch(".*".join(pieces), _letters(text)) is not None


def _argument(name: str, value: object) -> str:
    if isinstance(value, str) and "\n" in value:
        return f"{name}:\n{indent(value, '  ')}"
    if isinstance(value, str):
        return f'{name}: "{value}"'
    return f"{name}: {json.dumps(value, ensure_ascii=False)}"


def _exact_change(call: OpenCall, parts: _Parts) -> str | None:
    path, shown_path = call.input.get("file_path"), squeezed("".join(parts.head[1:]))
    if not (
        isinstance(path, str) and squeezed(f"/{path}").endswith(re.sub(r"^(~|\.\./)*/?", "/", shown_path))
    ):
        return None
    content, old, new = (call.input.get(name) for name in ("content", "old_string", "new_string"))
    if call.name == "Write" and isinstance(content, str):
        is_diff = parts.head[0].startswith("Overwrite")
        drawn = _changed_lines(parts.framed, "+" if is_diff else "")
        whole, numbered = _comparable(content), enumerate(content.removesuffix("\n").split("\n"), 1)
        if not all(line in whole for line in drawn):
            return None
        return "\n".join(f"{number} {line}" for number, line in numbered)
    if call.name == "Edit" and isinstance(old, str) and isinstance(new, str):
        if not (_has_lines_of(new, parts.framed, "+") and _has_lines_of(old, parts.framed, "-")):
            return None
        note = ["At every place in the file:"] if call.input.get("replace_all") else []
        return "\n".join([*note, *_difference(old.split("\n"), new.split("\n"))])
    return None


def _changed_lines(rows: Sequence[str], sign: str) -> list[str]:
    """Those with that sign, as far as they are drawn, in comparable form."""
    gutter = min((match.end() for row in rows if (match := _NUMBERED.match(row))), default=0)
    starts = [number for number, row in enumerate(rows) if _NUMBERED.match(row[:gutter])]
    lines = []
    for start, end in pairwise([*starts, len(rows)]):
        pieces = [row[gutter:] for row in rows[start:end] if row[gutter:].startswith(sign)]
        if rows[start][gutter:].startswith(sign):
            line = "".join(piece.removeprefix(sign) for piece in pieces)
            lines.append(_comparable(_LINE_STOPS.split(line)[0]))
    return lines


def _has_lines_of(text: str, rows: Sequence[str], sign: str) -> bool:
    """The diff has whole lines, while the text may begin and end in the middle of one."""
    whole, own = _comparable(text), [_comparable(line) for line in text.split("\n")]
    return all(line in whole or own[0] in line or own[-1] in line for line in _changed_lines(rows, sign))


def _difference(old: Sequence[str], new: Sequence[str]) -> list[str]:
    lines = []
    for change, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(
        None, old, new
    ).get_opcodes():
        if change == "equal":
            lines += [f" {line}" for line in old[old_start:old_end]]
        else:
            lines += [f"-{line}" for line in old[old_start:old_end]]
            lines += [f"+{line}" for line in new[new_start:new_end]]
    return lines


def _comparable(text: str) -> str:
    """Without what drawing changes: white space, and the spelling of invisible characters."""
    text = _SPELT_OUT.sub(lambda match: chr(int(match[1], 16)), squeezed(text))
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffd]", "", squeezed(text))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]", re.sub(r"\\[nt]", "", _comparable(text)))).casefold()


def _gist(head: Sequence[str], lines: Sequence[str], *, is_file: bool) -> str:
    if is_file:
        return ": ".join(head[:2])
    subject = head[1:2] if head[:1] == ["Tool use"] else head[:1]
    return ": ".join([*(text.rstrip(":") for text in subject), " ".join(" ".join(lines).split())])
