"""What Claude Code's own terminal title says. It is a hint, never proof."""

import re

_SPINNER = re.compile(r"[\u2800-\u28ff◐◑◒◓] ")
_RESTING = "✳ "
_AGENTS_LIST = re.compile(r"(.* · )?claude agents")


def is_spinning(title: str) -> bool:
    return _SPINNER.match(title) is not None


def is_resting(title: str) -> bool:
    return title.startswith(_RESTING)


def is_agents_list(title: str) -> bool:
    return _AGENTS_LIST.fullmatch(title) is not None


def without_glyph(title: str) -> str:
    return title[2:] if is_spinning(title) or is_resting(title) else title


def topic(title: str) -> str | None:
    """The session's name, from a title that has one of Claude Code's glyphs."""
    name = without_glyph(title)
    return name if name not in (title, "Claude Code") else None
