"""A session's last prompt and its reply, as the dashboard draws them."""

from ccmux.model.session import Session
from ccmux.render.columns import Line
from ccmux.render.markdown import whole_markdown
from ccmux.render.theme import Theme
from ccmux.render.wrapping import paragraph
from ccmux.text import Span, clean, clean_lines, count

_MOST_CHARACTERS = 50_000  # of each; drawing more would take seconds
_PROMPT_ROWS = 2  # that stay in sight above a long reply
_JOINER = "\u200d"  # of emoji, whose width terminals disagree on


def exchange_rows(session: Session, width: int, theme: Theme) -> tuple[list[Line], int]:
    """And the row at which to begin reading."""
    prompt = [[Span("> ", theme.dim), *row] for row in _plain(_end_of(session.prompt), width - 2, theme.dim)]
    text = _end_of(session.reply)
    reply = (whole_markdown(text, width) or _plain(text, width, None)) if text else []
    link = [[], *paragraph(clean(session.pull_request), width)] if session.pull_request else []
    queue = (
        [[], *paragraph("A further prompt waits in its queue.", width, theme.dim)]
        if session.has_queue
        else []
    )
    gap: list[Line] = [[]] if prompt and reply else []
    return [*prompt, *gap, *reply, *link, *queue], max(len(prompt) - _PROMPT_ROWS, 0) if reply else 0


def _end_of(text: str | None) -> str:
    left_out = len(text or "") - _MOST_CHARACTERS
    note = f"({count(left_out, 'earlier character')} left out)\n\n" if left_out > 0 else ""
    return note + clean_lines((text or "")[-_MOST_CHARACTERS:].replace(_JOINER, ""))


def _plain(text: str, width: int, colour: str | None) -> list[Line]:
    return [row for line in text.splitlines() for row in paragraph(line, width, colour)]
