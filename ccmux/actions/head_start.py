"""Setting git to work while `diff` still finds its session, which takes a while and uses one core."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ccmux.errors import CcmuxError
from ccmux.git.command import Git
from ccmux.git.search import Search, search_in
from ccmux.system.checkouts import checkout_at
from ccmux.tmux import names
from ccmux.tmux.server import Server

_PATIENCE = 0.2  # by then there is no time left to gain
_PANE = ("#{pane_id}", names.PROGRAMS_TITLE, "#{pane_current_path}")


@contextmanager
def head_start(socket_path: str | None, socket_name: str | None, name: str) -> Iterator[Search | None]:
    """In the checkout that the name most likely means. It is a guess, so that one is not trusted."""
    with ExitStack() as stack:
        search = None
        with suppress(CcmuxError):
            if top := _likely_checkout(Server(socket_path, socket_name, _PATIENCE), name):
                search = stack.enter_context(search_in(Git(top, is_confined=True)))
        yield search


def _likely_checkout(server: Server, name: str) -> str | None:
    """A session is called after its directory, with a number if it is not alone there, or has its title."""
    folders = (f"/{name}", "/" + re.sub(r"-\d+$", "", name))
    for pane, title, directory in server.list_panes(_PANE):
        is_meant = name == pane or title.endswith(f" {name}") or directory.endswith(folders)
        if is_meant and (checkout := checkout_at(directory)):
            return checkout.top
    return None
