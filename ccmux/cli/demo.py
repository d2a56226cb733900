"""`ccmux demo`: the real monitor, in a tmux server and a home directory of its own."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import ccmux
from ccmux.demo.actor import SCENES
from ccmux.errors import CcmuxError
from ccmux.monitor import lifecycle
from ccmux.tmux import keys
from ccmux.tmux.server import NoServer, Server, script

_KEPT = ("PATH", "TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "LANG", "LC_ALL", "LC_CTYPE", "TZ")
_HINT = " A demo, with made-up sessions.  a: dashboard   A: who needs you   q: quit"


def run(arguments: Namespace) -> None:
    Server().check_program()
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CcmuxError("the demo needs a terminal")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    # A socket's path must be short, which macOS's own temporary directory is not.
    parent = None if len(tempfile.gettempdir()) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="ccmux-demo-", dir=parent) as scratch:
        home = Path(scratch).resolve()
        _leave_the_users_world(home)
        server = Server(str(home / "tmux"))
        try:
            _set_stage(server, home)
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


def _set_stage(server: Server, home: Path) -> None:
    (home / "claude").symlink_to(os.path.realpath(sys.executable))
    for project in SCENES:
        (home / project).mkdir()

    def playing(project: str) -> tuple[str, ...]:
        return ("-c", str(home / project), str(home / "claude"), "-m", "ccmux.demo.actor", project)

    columns, rows = os.get_terminal_size()
    size = ("-x", str(columns or 80), "-y", str(rows or 24))
    server.run(
        ("-f", os.devnull, "new-session", "-d", "-s", "demo", "-n", "shop", *size, *playing("webapp")),
        ("split-window", "-d", "-l", "50%", *playing("api")),
        ("split-window", "-d", "-h", "-t", ":.1", *playing("docs")),
        ("new-window", "-d", "-n", "infra", *playing("infra")),
        ("set-option", "-g", "mouse", "on"),
        ("set-option", "-g", "status", "2"),
        ("set-option", "-g", "status-format[1]", f"#[fill=colour235,bg=colour235,fg=colour250]{_HINT}"),
        # The keys work without the prefix too, which an outer tmux would keep for itself.
        *(("bind-key", "-n", key, "detach-client") for key in ("q", "C-c")),
        *(("bind-key", "-n", key, action) for key, action in _shortcuts(server).items()),
    )


def _shortcuts(server: Server) -> dict[str, str]:
    actions = keys.actions(shlex.join(lifecycle.command_line(server)))
    return {"a": script(*actions["top"]), "A": script(*actions["next"])}
