"""Which conversation a pane shows. Its title has the name, and the log says what its process has run."""

import time
from collections.abc import Container, Sequence

from ccmux.sources.opencode.formats.commandline import BLANK_TITLE, Invocation, is_shown_as, name_in, start_of
from ccmux.sources.opencode.formats.rows import SessionRow
from ccmux.sources.opencode.store import Store

_LOG_DELAY = 5.0


class View:
    def __init__(self, invocation: Invocation, started: float) -> None:
        self._invocation, self._started = invocation, started
        self._fitting: list[str] = []
        self._newest: list[SessionRow] = []  # when a name was last looked for
        self._title: str | None = None

    def fitting(
        self,
        store: Store,
        title: str,
        cwd: str | None,
        ran: Sequence[SessionRow] | None,
        claimed: Container[str],
    ) -> list[str]:
        """The ids of those that it may show. `ran` has the latest first, and is None without the log."""
        if (name := name_in(title)) is not None:
            self._fitting = self._with_name(store, name, cwd, ran or (), is_new=title != self._title)
        elif title == BLANK_TITLE:
            self._fitting = self._with_no_name(store, cwd, ran, claimed)
        elif ran:  # as after Ctrl-Z, it has no title
            self._fitting = self._fitting if self._title != title and self._fitting else [ran[0].id]
        elif not self._fitting:
            begun = [row.id for row in self._begun_here(store, cwd)] if ran is None else []
            self._fitting = begun or list(filter(None, [self._invocation.session]))
        self._title = title
        return self._fitting

    def _with_name(
        self, store: Store, name: str, cwd: str | None, ran: Sequence[SessionRow], *, is_new: bool
    ) -> list[str]:
        if own := next((row.id for row in ran if is_shown_as(row.title, name)), None):
            return [own]
        if not is_new and self._fitting:
            return self._fitting
        newest, before = store.newest(), self._newest
        self._newest = newest
        return self._named(store, name, cwd) if is_new or newest != before else []

    def _with_no_name(
        self, store: Store, cwd: str | None, ran: Sequence[SessionRow] | None, claimed: Container[str]
    ) -> list[str]:
        begun = self._begun_here(store, cwd)
        if ran is not None:  # the log, which says whose each is, comes a second late
            recently = time.time() - _LOG_DELAY
            begun = [row for row in begun if row.id not in claimed and row.created / 1000 > recently] or list(
                ran[:1]
            )
        return [row.id for row in begun if row.name is None]

    def _named(self, store: Store, name: str, cwd: str | None) -> list[str]:
        alike = (
            row for row in store.named(start_of(name)[:16].strip("\ufffd")) if is_shown_as(row.title, name)
        )
        roots = list({root.id: root for row in alike if (root := store.root_of(row.id))}.values())
        roots = [row for row in roots if row.directory == cwd] or roots
        given = [row for row in roots if row.id == self._invocation.session]
        if self._invocation.continues and self._title in (None, BLANK_TITLE) and not given:
            given = sorted(roots, key=lambda row: row.updated)[-1:]
        since_start = [row for row in roots if row.updated / 1000 >= self._started]
        return [row.id for row in given or since_start or roots]

    def _begun_here(self, store: Store, cwd: str | None) -> list[SessionRow]:
        here = (row for row in store.newest() if row.directory == cwd and row.parent is None)
        return [row for row in here if row.created / 1000 >= self._started]
