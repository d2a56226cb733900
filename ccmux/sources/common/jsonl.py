"""An archive whose conversations are files with a line of JSON for each record."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from msgspec.json import Decoder

from ccmux.model.messages import Message, first_sentence, last_exchange
from ccmux.sources.base import Archive
from ccmux.sources.common.decoding import decode_exactly
from ccmux.system.files import modified
from ccmux.system.tail import Rewritten, Tail, lines_back

T = TypeVar("T")

_FIRST_READ = 256 << 10
_GROWTH = 8


class JsonlArchive(Archive, ABC):
    @abstractmethod
    def files_in(self, config_dir: str) -> Iterable[tuple[str, str]]:
        """The id and the path of each conversation."""

    @abstractmethod
    def messages_in(self, slices: Iterable[bytes]) -> Iterator[Message]: ...

    def searchable(self, line: bytes) -> Iterable[str]:
        return (message.text for message in self.messages_in([line]))

    def conversations(self, id_start: str = "") -> list[tuple[str, float]]:
        files = (file for config_dir in self.config_dirs for file in self.files_in(config_dir))
        return [(path, modified(path) or 0) for key, path in files if key.startswith(id_start)]

    def exists(self, ref: str) -> bool:
        return os.path.exists(ref)

    def position(self, ref: str) -> int:
        with suppress(OSError):
            return os.path.getsize(ref)
        return 0

    def messages(self, ref: str, since: int = 0) -> Iterator[Message]:
        with suppress(OSError, Rewritten):
            yield from self.messages_in(Tail(ref, since).slices())

    def last_exchange(self, ref: str) -> tuple[str | None, str | None]:
        size, length = self.position(ref), _FIRST_READ
        while True:
            prompt, reply = last_exchange(self.messages(ref, max(size - length, 0)))
            if prompt or length >= size:
                return prompt, reply
            length *= _GROWTH

    def search(self, ref: str, word: str, on_progress: Callable[[], object]) -> str | None:
        texts = (text for line in lines_about(word, ref, on_progress) for text in self.searchable(line))
        return first_sentence(word, texts)


def lines_about(word: str, path: str, on_progress: Callable[[], object]) -> Iterator[bytes]:
    """Those that may hold the word, once they are decoded."""
    from ccmux.system.search import lines_with  # only a search pays for its library

    return lines_with(path, word, on_progress)


def records_back(
    path: str, marker: bytes, decoder: Decoder[T], on_last_slice: Callable[[bytes], object]
) -> Iterator[T]:
    """The records whose lines hold the marker, the latest first. A file that cannot be read has none."""
    with suppress(OSError):
        for number, lines in enumerate(lines_back(path)):
            if number == 0:
                on_last_slice(lines)
            marked = (line for line in reversed(lines.splitlines()) if marker in line)
            yield from filter(None, (decode_exactly(decoder, line) for line in marked))
