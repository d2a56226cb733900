"""Writing for people and for scripts."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from ccmux.render.escapes import escaped
from ccmux.text import Span, clean

_QUICK = 1.0  # work that ends sooner gets no progress bar


def complain(text: str) -> None:
    print(f"ccmux: {clean(text)}", file=sys.stderr)


def print_json(value: object, *, compact: bool = False) -> None:
    """All in ASCII, so that no locale can spoil it and no terminal can obey it."""
    import json  # a table does without it

    text = json.dumps(value, indent=None if compact else 2, separators=(",", ":") if compact else None)
    print(text.replace("\x7f", "\\u007f"), flush=True)


def terminal_width() -> int | None:
    """None for a pipe or a file, where nothing should be cut."""
    if sys.stdout.isatty() or os.environ.get("COLUMNS", "").isdecimal():
        import shutil

        return shutil.get_terminal_size().columns
    return None


def print_lines(lines: Iterable[Sequence[Span]]) -> None:
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for line in lines:
        print(escaped(line) if has_colour else "".join(span.text for span in line).rstrip())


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
