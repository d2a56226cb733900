"""Making outside text harmless, and fitting text into terminal cells."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

# Control, format, surrogate and unassigned characters. tmux drops a whole title that holds one.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Cn"})
_VARIATION_SELECTOR = re.compile("[\ufe0e\ufe0f]")  # tmux and terminals disagree on the width that they give
# Letters and marks that Unicode calls printable, but that draw nothing.
_BLANK_LOOKING = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_TAB_SIGN = "→   "
_FORMAT_SIGN = re.compile(r"#(?![0-9])")


class Span(NamedTuple):
    text: str
    colour: str | None = None  # as tmux names it. What only the dashboard draws can have any of Rich's styles


def clean(text: str) -> str:
    """All outside text passes through here. It becomes one line, with nothing that a terminal would obey."""
    if not text.isprintable():
        text = "".join(char for char in text if char.isspace() or _is_printable(char))
    return " ".join(_VARIATION_SELECTOR.sub("", text).split())


def clean_lines(text: str) -> str:
    """Outside text that keeps its lines. What a terminal would obey or hide becomes U+FFFD."""
    text = text.replace("\r\n", "\n").expandtabs(4)
    return "".join(char if char == "\n" or _is_printable(char) else "\ufffd" for char in text)


def revealed(line: str, colour: str | None, sign_colour: str) -> list[Span]:
    """One line of a request. Each character that has no look of its own gets a sign, in `sign_colour`."""
    if line.isascii() and line.isprintable():
        return [Span(line, colour)]
    spans = []
    for is_hidden, run in groupby(line, _is_hidden):
        text = "".join(run)
        spans.append(Span("".join(map(_sign_for, text)), sign_colour) if is_hidden else Span(text, colour))
    return spans


def _sign_for(character: str) -> str:
    return _TAB_SIGN if character == "\t" else f"<U+{ord(character):04X}>"


def _is_hidden(character: str) -> bool:
    return not character.isprintable() or re.match(_BLANK_LOOKING, character) is not None


def _is_printable(character: str) -> bool:
    return unicodedata.category(character) not in _UNPRINTABLE


def end_of(text: str, width: int, ellipsis: str = "…") -> str:
    """Like `fit`, but it cuts off the start."""
    return cut(clean(text)[::-1], width, ellipsis[::-1])[::-1]


def inert(text: str) -> str:
    """Clean text, made safe for tmux. No escaping works everywhere it is drawn, so use look-alikes."""
    return _FORMAT_SIGN.sub("♯", text).replace("\\", "∖")


def cells(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells_of, text))


@lru_cache(maxsize=1024)
def _cells_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def fit(text: str, width: int, ellipsis: str = "…") -> str:
    """Outside text, cleaned, and cut to `width` cells."""
    return cut(clean(text), width, ellipsis)


def cut(text: str, width: int, ellipsis: str = "…") -> str:
    if cells(text) <= width:
        return text
    room, kept = width - cells(ellipsis), ""
    for character in text:
        if (room := room - _cells_of(character)) < 0:
            break
        kept += character
    return kept.rstrip() + ellipsis if width >= cells(ellipsis) else ""


def width_of(spans: Iterable[Span]) -> int:
    return sum(cells(span.text) for span in spans)


def markup(spans: Iterable[Span]) -> str:
    """Spans in tmux's style markup, leaving the colours around them as they were."""
    return "".join(
        f"#[push-default]#[fg={colour}]{inert(text)}#[default]#[pop-default]" if colour else inert(text)
        for text, colour in spans
        if text
    )


def duration(seconds: float) -> str:
    """Such as 8s, 3m, 2h05m or 4d."""
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    if minutes < 1:
        return f"{max(int(seconds), 0)}s"
    if hours < 1:
        return f"{minutes}m"
    return f"{hours}h{minutes % 60:02}m" if hours < 24 else f"{hours // 24}d"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f", and {len(names) - most} more" if len(names) > most else "")
