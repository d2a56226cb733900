"""Codex's own terminal title: items that the user chooses and orders, by default `⠋ NAME | PROJECT`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_ASKS = re.compile(r"\[ [!.] ] Action Required(?: \| |$)")
# The spinner has only spaces around it. One in front of a bar says that the name is being generated.
_SPINNER = re.compile(r"(?:^| )[⠀-⣿](?: (?!\|)|$)")
_SEPARATOR = re.compile(r"(?:^| )[⠀-⣿](?: \| | |$)| \| ")
_THREAD_ID = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]+)(?:\.\.\.)?")
_MOST_ITEMS = 32
_COMMENT = re.compile(r"#.*")
_SETTING = re.compile(r"""\bterminal_title["']?\s*=\s*\[([^\]]*)""")


class Layout(NamedTuple):
    """What the user's choice of items lets a title tell."""

    has_name: bool = True
    has_activity: bool = True  # the spinner, and the call for action
    has_project: bool = True


class Title(NamedTuple):
    is_spinning: bool = False
    asks: bool = False
    items: tuple[str, ...] = ()  # but for the project
    has_project: bool = False
    id_start: str | None = None  # only where the user has put it there

    @property
    def is_busy(self) -> bool:
        return self.is_spinning or self.asks

    @property
    def is_bare(self) -> bool:
        """As by default before the first prompt, and with a subagent in view."""
        return len(self.items) + self.has_project < 2

    def shown(self, name: str | None) -> str | None:
        """That name as the title has it, if it does. A long one is cut short, and any may hold a bar."""
        name = " ".join((name or "").split())
        for first in (index for index, item in enumerate(self.items) if name.startswith(item[:1])):
            for last in range(first, len(self.items)):
                shown = " | ".join(self.items[first : last + 1])
                start = shown.removesuffix("...").removesuffix("…").rstrip()
                if name == shown or (start and start != shown and name.startswith(start)):
                    return shown
        return None


@lru_cache(maxsize=256)
def read_title(text: str, cwd: str | None = None) -> Title:
    """The project is `cwd` or a folder above it."""
    asks = _ASKS.match(text)
    items = list(filter(None, _SEPARATOR.split(text[asks.end() if asks else 0 :], _MOST_ITEMS)))
    folders = reversed((cwd or "").split("/"))
    project = next(filter(None, map(Title(items=tuple(items)).shown, folders)), None)
    if project in items:
        items.remove(project)
    thread_id = next(filter(None, map(_THREAD_ID.fullmatch, items)), None)
    return Title(
        is_spinning=not asks and _SPINNER.search(text) is not None,
        asks=asks is not None,
        items=tuple(items),
        has_project=project is not None,
        id_start=thread_id[1] if thread_id else None,
    )


def read_layout(configs: Iterable[str]) -> Layout:
    """From the first of those texts that sets `tui.terminal_title`."""
    texts = (_COMMENT.sub("", text) for text in configs if "terminal_title" in text)
    if (setting := next(filter(None, map(_SETTING.search, texts)), None)) is None:
        return Layout()
    items = set(re.findall(r"[\w-]+", setting[1]))
    return Layout(
        has_name=not items.isdisjoint({"thread-name", "thread-title", "thread", "thread-id", "session-id"}),
        has_activity=not items.isdisjoint({"activity", "spinner"}),
        has_project=not items.isdisjoint({"project-name", "project"}),
    )
