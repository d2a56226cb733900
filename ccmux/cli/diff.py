"""`ccmux diff`. Most of its imports wait until git has its head start."""

import sys
from argparse import Namespace

from ccmux.actions.head_start import head_start
from ccmux.cli import import_msgspec
from ccmux.cli.signals import unwind_on_signals
from ccmux.git.search import Search


def run(arguments: Namespace) -> None:
    unwind_on_signals()
    with head_start(arguments.socket_path, arguments.socket_name, arguments.session) as begun:
        import_msgspec()
        patch = _patch(arguments, begun)
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch)
    elif patch:
        from ccmux.cli.paging import show_patch

        show_patch(patch.decode(errors="replace"))


def _patch(arguments: Namespace, begun: Search | None) -> bytes:
    from ccmux.actions.checkout import patch_of
    from ccmux.actions.selecting import find_also_past
    from ccmux.cli.context import open_live
    from ccmux.sources.base import Backlog

    live = open_live(arguments)
    live.may_leave = Backlog.DISTANT
    session = find_also_past(live, arguments.session)
    return patch_of(session, with_binaries=not sys.stdout.isatty(), begun=begun)
