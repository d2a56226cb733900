"""Spans as Rich text. Rich is never given markup, so no outside text can become any."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rich.style import Style
from rich.text import Text

from ccmux.text import Span


def styled(spans: Iterable[Span]) -> Text:
    parts = ((span.text, style_of(span.colour)) for span in spans)
    return Text.assemble(*parts, no_wrap=True, overflow="crop")


@lru_cache(maxsize=256)
def style_of(colour: str | None) -> Style:
    if colour is None or colour == "terminal":
        return Style.null()
    return Style.parse(re.sub(r"bright(?!_)", "bright_", re.sub(r"colou?r(\d+)", r"color(\1)", colour)))
