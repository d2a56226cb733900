"""Spans as Rich text. Rich is never given markup, so no outside text can become any."""

import re
from collections.abc import Iterable

from rich.text import Text

from ccmux.text import Span


def styled(spans: Iterable[Span]) -> Text:
    parts = ((span.text, _rich_colour(span.colour)) for span in spans)
    return Text.assemble(*parts, no_wrap=True, overflow="crop")


def _rich_colour(colour: str | None) -> str:
    if colour in (None, "terminal"):
        return ""
    return re.sub(r"colou?r(\d+)", r"color(\1)", colour).replace("bright", "bright_")
