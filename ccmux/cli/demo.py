"""`ccmux demo`: the real monitor, in a tmux server and a home directory of its own."""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import ccmux
from ccmux.cli.signals import unwind_on_signals
from ccmux.demo.stage import set_stage
from ccmux.errors import CcmuxError
from ccmux.monitor import lifecycle
from ccmux.tmux.server import NoServer, Server

_KEPT = ("PATH", "TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "LANG", "LC_ALL", "LC_CTYPE", "TZ")


def run(arguments: Namespace) -> None:
    Server().check_program()
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the demo needs a terminal", "run it in one, with no pipe or redirection")
    unwind_on_signals()
    # A socket's path must be short, which macOS's own temporary directory is not.
    parent = None if len(tempfile.gettempdir()) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="ccmux-demo-", dir=parent) as scratch:
        home = Path(scratch).resolve()
        _leave_the_users_world(home)
        server = Server(str(home / "tmux"))
        try:
            set_stage(server, home)
            lifecycle.start(server)
            subprocess.run(server.argv(("attach-session",)), check=False)
        finally:
            with suppress(NoServer):
                lifecycle.stop(server)
                server.run(("kill-server",))


def _leave_the_users_world(home: Path) -> None:
    kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
    # With another HOME, Python would not find a ccmux that `pip install --user` put in place.
    modules = os.pathsep.join([str(Path(ccmux.__file__).parent.parent), *filter(os.path.isabs, sys.path)])
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), SHELL="/bin/sh", PYTHONPATH=modules)
