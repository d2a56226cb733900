"""A span's colour as a Rich style. Rich is never given markup, so no outside text can become any."""

import re
from functools import lru_cache

from rich.style import Style


@lru_cache(maxsize=256)
def style_of(colour: str | None) -> Style:
    if colour is None or colour == "terminal":
        return Style.null()
    return Style.parse(re.sub(r"bright(?!_)", "bright_", re.sub(r"colou?r(\d+)", r"color(\1)", colour)))
