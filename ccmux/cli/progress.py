"""A progress bar on standard error, for work that turns out to be slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

_QUICK = 1.0


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes how much is done, and of how much."""
    shows_at = time.monotonic() + _QUICK

    @cache
    def start() -> Callable[..., None]:
        from rich.console import Console  # slow to import
        from rich.progress import Progress

        bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
        return partial(bar.update, bar.add_task(title))

    def show(done: int, total: int) -> None:
        if time.monotonic() > shows_at and sys.stderr.isatty():
            start()(completed=done, total=total)

    with ExitStack() as stack:
        yield show
