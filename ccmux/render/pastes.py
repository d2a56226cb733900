"""Knowing a pasted text again in an agent's input box."""

import re

from ccmux.screen import InputBox

_IMAGE_PATH = re.compile(
    r"""(?:^|(?<=\s))["']?[/~.][^\n]{0,400}?\.(?:png|jpe?g|gif|webp)["']?(?=\s|$)""", re.I
)
_STAND_IN = re.compile(r"\[(?:Pasted\s|Image\s+#)[^]]{0,60}\]")  # for a long text, or for an image's path
_SPELT_OUT = re.compile(r"<U\+[0-9A-F]{4,6}>")
_SCROLLING_ROWS = 3  # a box shows at least this many before it scrolls
_END = 20_000  # characters: more than a box shows


def holds(box: InputBox, text: str, *, is_command: bool = False) -> bool:
    """Whether all that is in sight in the box is the end of that text, or stands in for it."""
    shown = _letters(box.text)
    if box.is_empty:
        return False
    if not shown and _STAND_IN.search(box.text):
        return True
    if is_command:  # a hint may follow it, and its sign may have become the box's
        return _letters(text[:_END])[1:40] in shown or (
            bool(shown) and _letters(text[-_END:]).endswith(shown)
        )
    is_scrolled = box.text.count("\n") + 1 >= _SCROLLING_ROWS and bool(shown)
    forms = (_letters(form) for form in (text[-_END:], _IMAGE_PATH.sub("", text[-_END:])))
    return any(form == shown or (is_scrolled and form.endswith(shown)) for form in forms)


def _letters(text: str) -> str:
    """Those that every terminal draws as they are."""
    text = _SPELT_OUT.sub("", _STAND_IN.sub("", text))
    return "".join(one for one in text if one.isalnum() or (one.isascii() and not one.isspace()))
