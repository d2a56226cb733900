"""Recognising a pasted text in an agent's input box."""

import re
import unicodedata
from itertools import dropwhile, takewhile

from ccmux.model.screen import InputBox, Screen
from ccmux.text import cut
from ccmux.unwrap import squeezed

_IMAGE_PATH = re.compile(
    r"""(?:^|(?<=\s))["']?[/~.][^\n]{0,400}?\.(?:png|jpe?g|gif|webp)["']?(?=\s|$)""", re.I
)
_LABEL = re.compile(r"\[(?:Pasted\s|Image\s+#)[^]]{0,60}\]")  # shown for a long text or an image's path
_FOLD = re.compile(
    r"\[Pasted\s+(?:text\s+#\d+(?:\s+\+(?P<lines>\d+)\s+lines?)?|Content\s+(?P<characters>\d+)\s+chars"
    r"|~(?P<rows>\d+)\s+lines?)"
)
_IMAGE = "[Image"
_POINTERS = ("❯", "›")
_LONGEST_UNFOLDED = 800
_CODE_POINT = re.compile(r"<U\+[0-9A-F]{4,6}>")  # how an invisible character is drawn
_SCROLLING_ROWS = 3  # a box shows at least this many before it scrolls
_END = 20_000  # characters: more than a box shows
_MOST_TYPED = 200
_OPEN_ENDED = re.compile(r"\A\W|[@$]|\\\Z")  # a last word after which Enter may complete it, or add a line


def as_paste(text: str) -> str:
    """With a space at its end where Enter would not send it otherwise. The agents trim that."""
    return f"{text} " if _OPEN_ENDED.search(text.rsplit(maxsplit=1)[-1]) else text


def ends_at_cursor(screen: Screen, text: str) -> bool:
    """Whether the word before the cursor is from the end of that text, or a label in its place."""
    column, row = screen.cursor
    before = cut(screen.rows[row], column, ellipsis="") or "".join(screen.rows[max(row - 1, 0) : row])
    if not (words := _LABEL.sub("\0", before).split()):
        return False
    shown = _letters(words[-1].rpartition("\0")[2])
    return shown in _letters(text[-_END:])[-2 * screen.width :] and (
        bool(shown) or words[-1] not in _POINTERS
    )


def holds(box: InputBox, text: str, *, may_have_hint: bool = False) -> bool:
    """Whether the box shows only the end of that text, or a label in its place.

    A leading "!" may have become the box's prompt sign, and a hint may follow a command.
    """
    if box.is_empty:
        return False
    shown, end = _letters(box.text), text[-_END:]
    # A label that the text does not account for stands for something that the user pasted.
    if box.text.count(_IMAGE) > text.count(_IMAGE) + len(_IMAGE_PATH.findall(end)):
        return False
    if (folds := list(_FOLD.finditer(box.text))) and (not shown or len(folds) > len(_FOLD.findall(text))):
        return not shown and len(folds) == 1 and _folds_into(text, folds[0])
    if may_have_hint and shown.startswith(_letters(end)):
        return True
    is_scrolled = box.text.count("\n") + 1 >= _SCROLLING_ROWS and bool(shown)
    forms = map(_letters, (end, end.lstrip().removeprefix("!"), _IMAGE_PATH.sub("", end)))
    return any(form == shown or (is_scrolled and form.endswith(shown)) for form in forms)


def typed_after(box: InputBox, text: str) -> str | None:
    """What follows that text in the box, or None if it is not there. In doubt, a character is the user's."""

    def ends_at(end: int) -> bool:
        return holds(InputBox(text=box.text[:end], is_empty=box.is_empty), text)

    ends = range(len(box.text), max(len(box.text) - _MOST_TYPED, 0), -1)
    fitting = list(takewhile(ends_at, dropwhile(lambda end: not ends_at(end), ends)))
    # `holds` overlooks signs such as "。", and the text may end in one.
    exact = [end for end in fitting if squeezed(box.text[:end]).endswith(squeezed(text[-8:]))]
    return box.text[min(exact or fitting) :] if fitting else None


def _folds_into(text: str, fold: re.Match[str]) -> bool:
    """Whether the label's counts fit that text. The user's own pastes get such a label too."""
    if fold["rows"]:
        return int(fold["rows"]) == text.strip().count("\n") + 1
    lines, characters = text.count("\n"), len(text)
    if len(text.expandtabs(4).encode(errors="replace")) < _LONGEST_UNFOLDED and lines < 2:
        return False
    if _IMAGE_PATH.search(text[-_END:]):  # the label's counts leave the path out
        return True
    if fold["characters"]:
        return abs(int(fold["characters"]) - characters) <= 1 + text.count("\t") * 3
    return int(fold["lines"] or 0) == lines


def _letters(text: str) -> str:
    """Only the characters that every terminal draws unchanged."""
    text = unicodedata.normalize("NFC", _CODE_POINT.sub("", _LABEL.sub("", text)))
    return "".join(char for char in text if char.isalnum() or (char.isascii() and not char.isspace()))
