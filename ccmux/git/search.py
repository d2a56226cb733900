"""The search for a checkout's untracked files. It can begin before it is known to be needed."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from ccmux.errors import CcmuxError
from ccmux.git.command import Git, names_of

_LONGEST_HEAD_START = 0.25  # a file that is staged in between would show twice


class Search(NamedTuple):
    """It is under way, and `names` waits for its end."""

    top: str
    began: float
    names: Callable[[], list[str]]


@contextmanager
def search_in(git: Git, begun: Search | None = None) -> Iterator[Search]:
    """It reads names alone, so it starts none of the repository's filters.

    `begun` is a head start. One that is of another checkout, is stale or fails is done without.
    """
    if begun and begun.top == git.directory and time.monotonic() - begun.began < _LONGEST_HEAD_START:
        yield begun._replace(names=partial(_finish, begun, git))
    else:
        with git.started("ls-files", "-z", "--others", "--exclude-standard") as finish:
            yield Search(git.directory, time.monotonic(), lambda: names_of(finish()))


def _finish(begun: Search, git: Git) -> list[str]:
    with suppress(CcmuxError):  # it was confined, and this one may not be
        return begun.names()
    with search_in(git) as search:
        return search.names()
