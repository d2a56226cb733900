"""What the user and the agent said. ccmux shows it when asked, and never stores or logs it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ccmux.model.times import is_before, plus

EXCERPT = 200  # characters of a prompt or a reply in a Session
_SENTENCE_END = r"[.!?]\s|[\n。！？]"
_LEAD = 30  # characters before the word that was searched for, at most
_OUT_OF_ORDER = 5.0


class Message(NamedTuple):
    at: float | None
    text: str
    is_prompt: bool


def is_written_late(prompted_at: float | None, replied_at: float | None) -> bool:
    """Whether a prompt stands after its own reply in a file. That happens, but only by moments."""
    return is_before(prompted_at, replied_at) and is_before(replied_at, plus(prompted_at, _OUT_OF_ORDER))


def last_exchange(messages: Iterable[Message]) -> tuple[str | None, str | None]:
    """The last prompt, and the last reply to it."""
    prompt = reply = None
    for message in messages:
        if not message.is_prompt:
            reply = message
            continue
        prompt = message
        if reply and not is_written_late(prompt.at, reply.at):
            reply = None
    return prompt.text if prompt else None, reply.text if reply else None


def own_prompt(text: str, said: Sequence[Message]) -> int | None:
    """The place of that prompt, among what was said since it was sent."""
    # The agent may have changed it, as when it puts an image in place of its path.
    words = set(text.split())
    prompts = {index: set(message.text.split()) for index, message in enumerate(said) if message.is_prompt}
    likeness = {index: len(words & others) / len(words | others) for index, others in prompts.items()}
    if len(likeness) != 1 and not any(likeness.values()):
        return None
    return max(likeness, key=likeness.__getitem__)


def reply_to(text: str, said: Sequence[Message]) -> str | None:
    """The last reply between that prompt and the next. Prompts that follow each other share one."""
    if (own := own_prompt(text, said)) is None:
        return None
    reply = None
    for message in said[own + 1 :]:
        if not message.is_prompt:
            reply = message.text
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
    *earlier, lead = re.split(_SENTENCE_END, lead)
    rest = text[index : index + EXCERPT]
    end = re.compile(_SENTENCE_END).search(rest, len(word) - 1)
    return ("…" * (index > _LEAD and not earlier) + lead + rest[: end.end() if end else None]).strip()


def first_sentence(word: str, texts: Iterable[str]) -> str | None:
    return next(filter(None, (sentence_with(word, text) for text in texts)), None)
