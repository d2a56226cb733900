"""A tmux client that waits for a hook's signal, then prints a snapshot: one process for both.

Control mode would be quicker, but a control client counts as attached, and disturbs the user's own.
"""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from ccmux.system.loop import Loop
from ccmux.tmux.commands import if_as_read, script, set_variable
from ccmux.tmux.names import CHANNEL, DIRTY
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import SNAPSHOT_COMMANDS, Snapshot, parse_snapshot

_LEAST_INTERVAL = 0.05  # a program that rewrites its title without pause must not keep ccmux forking


class Waiter:
    """`on_snapshot` gets None when the client ends with no whole listing, as when the server does."""

    def __init__(self, server: Server, loop: Loop, on_snapshot: Callable[[Snapshot | None], object]):
        wait = if_as_read(f"#{{?{DIRTY},0,1}}", ("wait-for", CHANNEL))
        commands = (*wait, set_variable(DIRTY, None), *SNAPSHOT_COMMANDS)
        self._script = "".join(script(command) + "\n" for command in commands).encode()
        self._argv = server.argv(("source-file", "-"))
        self._loop = loop
        self._on_snapshot = on_snapshot
        self._client: subprocess.Popen[bytes] | None = None
        self._output = b""
        self._parked_at = 0.0
        self._park()

    def close(self) -> None:
        if self._client:
            self._client.kill()
            self._release()

    def _park(self) -> None:
        self._parked_at, self._output = time.monotonic(), b""
        pipe = subprocess.PIPE
        self._client = subprocess.Popen(
            self._argv, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
        )
        assert self._client.stdin and self._client.stdout
        with suppress(BrokenPipeError), self._client.stdin as given:
            given.write(self._script)
        self._loop.add_reader(self._client.stdout.fileno(), self._read)

    def _release(self) -> None:
        assert self._client and self._client.stdout
        self._loop.remove_reader(self._client.stdout.fileno())
        self._client.stdout.close()
        self._client.wait()
        self._client = None

    def _read(self) -> None:
        assert self._client and self._client.stdout
        if chunk := os.read(self._client.stdout.fileno(), 1 << 16):
            self._output += chunk
            return
        self._release()
        snapshot = parse_snapshot(self._output.decode(errors="replace").split("\n"))
        self._loop.after(
            self._parked_at + (_LEAST_INTERVAL if snapshot else 1) - time.monotonic(), self._park
        )
        self._on_snapshot(snapshot if snapshot and snapshot.is_whole else None)
