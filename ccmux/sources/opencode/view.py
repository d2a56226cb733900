"""Which conversation a pane shows. Its title has the name, and the log says what its process has run."""

from collections.abc import Sequence

from ccmux.sources.opencode.formats.commandline import BLANK_TITLE, Invocation, is_shown_as, name_in, start_of
from ccmux.sources.opencode.formats.rows import SessionRow
from ccmux.sources.opencode.store import Store


class View:
    def __init__(self, invocation: Invocation, started: float) -> None:
        self._invocation, self._started = invocation, started
        self._fitting: list[str] = []
        self._title: str | None = None

    def fitting(
        self, store: Store, title: str, cwd: str | None, ran: Sequence[SessionRow] | None
    ) -> list[str]:
        """The ids of those that it may show. `ran` has the latest first, and is None without the log."""
        if (name := name_in(title)) is not None:
            if own := [row.id for row in ran or () if is_shown_as(row.title, name)][:1]:
                self._fitting = own
            elif title != self._title or not self._fitting:
                self._fitting = self._named(store, name, cwd)
        elif title == BLANK_TITLE:  # none, or one that has no name yet
            rows = self._begun_here(store, cwd) if ran is None else ran[:1]
            self._fitting = [row.id for row in rows if row.name is None]
        elif ran:  # as after Ctrl-Z, it has no title
            self._fitting = self._fitting if self._title != title and self._fitting else [ran[0].id]
        elif not self._fitting:
            begun = [row.id for row in self._begun_here(store, cwd)] if ran is None else []
            self._fitting = begun or list(filter(None, [self._invocation.session]))
        self._title = title
        return self._fitting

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
