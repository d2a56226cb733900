"""Writing for people and for scripts."""

import json
import sys

from ccmux.render.text import clean


def complain(text: str) -> None:
    print(f"ccmux: {clean(text)}", file=sys.stderr)


def print_json(value: object, *, compact: bool = False) -> None:
    """All in ASCII, so that no locale can spoil it and no terminal can obey it."""
    text = json.dumps(value, indent=None if compact else 2, separators=(",", ":") if compact else None)
    print(text.replace("\x7f", "\\u007f"), flush=True)
