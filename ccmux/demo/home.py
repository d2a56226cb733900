"""The demo's home directory: its projects, its stand-ins, and what an earlier day has left there."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

from ccmux.demo.scenes import CODEX_PROJECT, SCENES, commit
from ccmux.demo.scribe import Scribe
from ccmux.engine.record import VERSION, Record, record_file
from ccmux.errors import CcmuxError
from ccmux.model.restore import Place, Placed, Reopening
from ccmux.sources.claude import usage_notes
from ccmux.sources.registry import PROGRAMS
from ccmux.tmux.server import Server

_RESTORED_PROJECT = "search"
_FILES = {
    "webapp": {"src/cart.py": "def total(items):\n    return sum(item.price for item in items)\n"},
    "docs": {"docs/install.md": "# Installing\n\nThis needs version 2.\n"},
}
_GIT_CONFIG = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"


def furnish(home: Path) -> None:
    _install_stand_ins(home)
    (home / ".gitconfig").write_text(_GIT_CONFIG)
    for project in (*SCENES, CODEX_PROJECT, _RESTORED_PROJECT):
        _make_project(home / project)
    window = {"used_percentage": 82, "resets_at": time.time() + 2 * 3600}
    usage_notes.note(json.dumps({"rate_limits": {"five_hour": window}}).encode())


def _install_stand_ins(home: Path) -> None:
    """They come first on the PATH, so that a task from the dashboard starts no real agent."""
    (folder := home / "bin").mkdir()
    for name in PROGRAMS:
        (home / name).symlink_to(os.path.realpath(sys.executable))
        plays = 'exec ~/claude -m ccmux.demo.scenes task "$@"'
        refuses = "echo 'The demo starts only Claude Code.'; exit 1"
        (folder / name).write_text(f"#!/bin/sh\n{plays if name == 'claude' else refuses}\n")
        (folder / name).chmod(0o755)
    os.environ["PATH"] = os.pathsep.join([str(folder), os.environ.get("PATH", os.defpath)])
    if shutil.which("claude") != str(folder / "claude"):
        raise CcmuxError(f"no program may run in {home.parent}", "set TMPDIR to another directory")
    (home / ".profile").write_text('PATH="$HOME/bin:$PATH"\n')  # a login shell sets it anew


def _make_project(directory: Path) -> None:
    for name, text in {"README.md": f"# {directory.name}\n", **_FILES.get(directory.name, {})}.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    commit(directory, "Begin")


def leave_to_restore(home: Path, server: Server) -> None:
    scribe = Scribe(home / ".claude", str(home / _RESTORED_PROJECT))
    scribe.clock = time.time() - 86_400
    scribe.prompt("Make the search ignore accents")
    scribe.say("A search for cafe now finds café too.")
    os.utime(scribe.transcript, (scribe.clock, scribe.clock))
    conversation = Reopening(
        program="claude", id=scribe.session_id, directory=scribe.cwd, transcript=str(scribe.transcript)
    )
    placed = Placed(conversation, Place(session="demo", window=2))
    # As already taken over, or the monitor's message about it would cover the hints.
    record_file(server.socket, print).update(lambda _: Record(VERSION, server.identity(), (), (placed,)))
