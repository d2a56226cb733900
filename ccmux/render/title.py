"""A pane's title. It has no colours, clocks or percentages, so it changes only when the facts do."""

import re
from collections.abc import Iterable

from ccmux.config import Settings
from ccmux.model.session import Mark, Session
from ccmux.render.theme import GLYPHS, Theme, shows_reason, tool_names
from ccmux.text import clean, inert

_MOST_NAMES = 16
_BEYOND_BMP = re.compile("[\U00010000-\U0010ffff]")
_WORD = re.compile(r"\w{3}")
_FIELD = re.compile(r"\{(\w+)\}")


def title(session: Session, pane_index: int, theme: Theme) -> str:
    agents = _names(theme, "agents", (agent.type for agent in session.agents))
    tools = _names(theme, "tools", tool_names(session))
    if shows_reason(session):
        note = theme.fit(session.reason or "")
    else:
        note = "" if agents or tools else theme.background(session) or theme.fit(session.name or "")
    fields = {
        "glyph": theme.glyphs[session.mark],
        "program": session.program,
        "index": str(pane_index),
        "label": theme.fit(session.label),
        "name": theme.fit(session.name or session.label),
        "agents": agents,
        "tools": tools,
        "note": f" {theme.glyphs['dot']} {note}" if note else "",
    }
    return inert(clean(_FIELD.sub(lambda match: fields[match[1]], theme.settings.title_template)))


def _names(theme: Theme, glyph: str, names: Iterable[str]) -> str:
    shown = list(theme.tally(names))
    if len(shown) > _MOST_NAMES:
        shown[_MOST_NAMES:] = [theme.ellipsis]
    return f" {theme.glyphs[glyph]} {', '.join(shown)}" if shown else ""


def without_new_symbols(text: str, theme: Theme) -> str:
    """For tmux 3.3a, which refuses a title with a character that its C library does not know yet."""
    ours = "".join(theme.glyphs.values())
    return _BEYOND_BMP.sub(lambda match: match[0] if match[0] in ours else "?", text)


def title_pattern(theme: Theme, programs: Iterable[str]) -> re.Pattern[str]:
    """Matches ccmux's own titles, since tmux-resurrect restores stale ones."""
    glyphs = {table[mark] for table in (*GLYPHS.values(), theme.glyphs) for mark in Mark}
    fields = {"glyph": f"(?:{'|'.join(map(re.escape, sorted(glyphs)))})", "index": r"\d+"}
    patterns = []
    templates = {Settings().title_template, clean(theme.settings.title_template)}
    for template in {form.replace("{program}", name) for name in programs for form in templates}:
        pieces = _FIELD.split(template)
        # Without a word of its own, "{glyph} {name}" would match another program's "✓ build passed".
        if "{glyph}" in template and _WORD.search(" ".join(pieces[::2])):
            pieces[::2] = [re.escape(inert(piece)) for piece in pieces[::2]]
            pieces[1::2] = [fields.get(name, ".*") for name in pieces[1::2]]
            patterns.append(re.sub(r"(\.\*)+", ".*", "".join(pieces)))
    return re.compile("|".join(patterns))
