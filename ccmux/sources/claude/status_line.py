"""For `ccmux doctor`: whether ccmux gets the usage figures, and the setting with which it would."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator

from msgspec import Struct, to_builtins
from msgspec.json import Decoder
from msgspec.structs import replace

from ccmux.model.finding import Finding, Level, ok
from ccmux.sources.common.decoding import decode
from ccmux.system.files import read_small


class _StatusLine(Struct, rename="camel", omit_defaults=True):
    type: str | None = None
    command: str = ""
    padding: int | None = None
    refresh_interval: int | float | None = None


class _Settings(Struct, rename="camel"):
    status_line: _StatusLine | None = None


def status_line_findings(config_dir: str) -> Iterator[Finding]:
    if not os.path.isdir(config_dir):
        return
    settings = decode(Decoder(_Settings), read_small(path := os.path.join(config_dir, "settings.json")))
    line = (settings and settings.status_line) or _StatusLine()
    if re.search(r"ccmux\W* statusline\b", line.command):
        yield ok(f"{path}: its status line gives ccmux the usage limits and the cost")
        return
    own = f" -- sh -c {shlex.quote(line.command)}" if line.command else ""
    wanted = to_builtins(replace(line, type="command", command=f"{_ccmux()} statusline{own}"))
    remedy = f"to see them, put this in {path}" + (", in place of your own, which it runs" if own else "")
    text = "Claude Code gives its usage limits and cost only to a status line"
    yield Finding(Level.NOTE, text, remedy, f'"statusLine": {json.dumps(wanted)}')


def _ccmux() -> str:
    """Claude Code's PATH may lack it."""
    script, home = os.path.join(os.path.dirname(sys.executable), "ccmux"), os.path.expanduser("~/")
    program, flags = (script, "") if os.path.exists(script) else (sys.executable, " -P -m ccmux")
    is_at_home = program.startswith(home)
    return "~/" * is_at_home + shlex.quote(program.removeprefix(home)) + flags
