"""The demo's tmux server: a pane for each scene, and keys that need no prefix."""

import os
import shlex
from pathlib import Path

from ccmux.demo.home import furnish, leave_to_restore
from ccmux.demo.scenes import CODEX_PROJECT
from ccmux.monitor import lifecycle
from ccmux.surfaces import keys
from ccmux.tmux.commands import Block
from ccmux.tmux.server import Server

_HINT = " A demo, with made-up sessions.  a: dashboard   A: who needs you   e: sidebar   q: quit"


def set_stage(server: Server, home: Path) -> None:
    furnish(home)

    def playing(project: str, program: str = "claude") -> tuple[str, ...]:
        return ("-c", str(home / project), str(home / program), "-m", "ccmux.demo.scenes", project)

    columns, rows = os.get_terminal_size()
    size = ("-x", str(columns or 80), "-y", str(rows or 24))
    server.run(
        ("-f", os.devnull, "new-session", "-d", "-s", "demo", *size, *playing("webapp")),
        ("split-window", "-d", "-l", "50%", *playing("api")),
        ("split-window", "-d", "-h", "-t", ":.1", *playing("docs")),
        ("split-window", "-d", "-h", "-l", "35%", "-t", ":.0", *playing(CODEX_PROJECT, "codex")),
        ("new-window", "-d", *playing("infra")),
        ("set-option", "-g", "mouse", "on"),
        ("set-option", "-g", "@ccmux-sidebar", "on"),
        ("set-option", "-g", "status", "2"),
        ("set-option", "-g", "status-format[1]", f"#[fill=colour235,bg=colour235,fg=colour250]{_HINT}"),
    )
    leave_to_restore(home, server)
    # The keys work without the prefix too, which an outer tmux would keep for itself.
    server.run(
        *(("bind-key", "-n", key, "detach-client") for key in ("q", "C-c")),
        *(("bind-key", "-n", key, action) for key, action in _shortcuts(server).items()),
    )


def _shortcuts(server: Server) -> dict[str, Block]:
    actions = keys.actions(shlex.join(lifecycle.command_line(server)))
    return {"a": Block(actions["top"]), "A": Block(actions["next"]), "e": Block(actions["sidebar"])}
