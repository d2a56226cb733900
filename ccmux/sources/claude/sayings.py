"""A transcript's prompts and replies, whole."""

from collections.abc import Iterator
from contextlib import suppress

from ccmux.sources.claude.formats import events as ev
from ccmux.sources.claude.formats.parser import TranscriptParser
from ccmux.speech import Saying
from ccmux.system.tail import Rewritten, Tail


def sayings(path: str, offset: int) -> Iterator[Saying]:
    tail, parser = Tail(path, offset), TranscriptParser()
    with suppress(OSError, Rewritten):
        while (lines := tail.read()) or tail.is_behind:
            said = (event for event in parser.parse(lines) if isinstance(event, ev.Said))
            yield from (Saying(event.at, event.text, event.is_prompt) for event in said)
