"""Codex's own terminal title: `NAME | PROJECT`, behind a spinner or a call for action."""

import re
from typing import NamedTuple

_TITLE = re.compile(r"(?P<spinner>[⠀-⣿] )?(?P<asks>\[ [!.] ] Action Required(?: \| |$))?(?P<rest>.*)", re.S)
_THREAD_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+")


class Title(NamedTuple):
    is_spinning: bool = False
    asks: bool = False
    name: str | None = None
    id_start: str | None = None  # only where the user has put it there
    is_set: bool = False

    def names(self, name: str | None) -> bool:
        """Whether the title shows that name. A long one is cut short."""
        shown, name = self.name or "", " ".join((name or "").split())
        start = shown.removesuffix("...").removesuffix("…").rstrip()
        return bool(start) and (name == shown or (start != shown and name.startswith(start)))


def read_title(text: str) -> Title:
    match = _TITLE.fullmatch(text)
    assert match
    name, thread_id = match["rest"].rpartition(" | ")[0], _THREAD_ID.search(text)
    name = re.sub(r" ?[⠀-⣿] ?", "", name)  # a spinner shows while the name is being generated
    id_start = thread_id[0] if thread_id else None
    return Title(bool(match["spinner"]), bool(match["asks"]), name or None, id_start, bool(text))
