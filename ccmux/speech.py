"""What the user and the agent said. ccmux shows it when asked, and never stores or logs it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

EXCERPT = 200  # characters of a prompt or a reply in a Session
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")
_LEAD = 30  # characters before the word that was searched for, at most
_RECOGNISED = 200  # characters by which a prompt is known again


class Saying(NamedTuple):
    at: float | None
    text: str
    is_prompt: bool


def last_exchange(sayings: Iterable[Saying]) -> tuple[str | None, str | None]:
    """The last prompt and the last reply."""
    last = {saying.is_prompt: saying.text for saying in sayings}
    return last.get(True), last.get(False)


def is_same_prompt(saying: Saying, text: str) -> bool:
    """An input box may change white space, and a hook may add to the text."""
    return saying.is_prompt and "".join(text.split())[:_RECOGNISED] in "".join(saying.text.split())


def reply_to(text: str, sayings: Iterable[Saying]) -> str | None:
    """The last reply between that prompt and the next. Prompts that follow each other share one."""
    reply, has_begun = None, False
    for saying in sayings:
        if not has_begun:
            has_begun = is_same_prompt(saying, text)
        elif not saying.is_prompt:
            reply = saying.text
        elif reply is not None:
            break
    return reply


def sentence_with(word: str, text: str) -> str | None:
    """The sentence in which the word first occurs, in any letter case."""
    if (folded_index := text.casefold().find(word.casefold())) < 0:
        return None
    # Folding makes some letters longer.
    index = bisect_left(range(len(text)), folded_index, key=lambda end: len(text[:end].casefold()))
    lead = text[max(index - _LEAD, 0) : index]
    *earlier, lead = _SENTENCE_END.split(lead)
    rest = text[index : index + EXCERPT]
    end = _SENTENCE_END.search(rest, len(word) - 1)
    return ("…" * (index > _LEAD and not earlier) + lead + rest[: end.end() if end else None]).strip()
