"""For `ccmux doctor`: whether ccmux gets the usage figures, and the setting with which it would."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from ccmux.model.finding import Finding, Level, ok
from ccmux.sources.common.decoding import decode
from ccmux.system.files import read_small


class _Settings(Struct, rename="camel"):
    status_line: dict[str, Any] = {}


def status_line_findings(config_dir: str) -> Iterator[Finding]:
    if not os.path.isdir(config_dir):
        return
    settings = decode(Decoder(_Settings), read_small(path := os.path.join(config_dir, "settings.json")))
    line = settings.status_line if settings else {}
    own = str(line.get("command") or "")
    if re.search(r"ccmux\W* statusline\b", own):
        yield ok(f"{path}: its status line gives ccmux the usage limits and the cost")
        return
    wanted = line | {"type": "command", "command": _command(own)}
    remark = ", in place of yours. It has your own command, so leave it out of a report" if own else ""
    text = "Claude Code gives its usage limits and cost only to a status line"
    yield Finding(
        Level.NOTE, text, f"to see them, put this in {path}{remark}", f'"statusLine": {json.dumps(wanted)}'
    )


def _command(own: str) -> str:
    """With -m, since the script that an older pip writes imports `re`, which is slow."""
    python, script = _word(sys.executable), os.path.join(os.path.dirname(sys.executable), "ccmux")
    noting = f"{python} -P -m ccmux statusline"
    if not own:
        return noting
    # The user's own line must outlast ccmux.
    is_installed = f"[ -x {python} ]" + f" && [ -x {_word(script)} ]" * os.path.exists(script)
    return f'own={shlex.quote(own)}; {is_installed} && exec {noting} -- sh -c "$own"; eval "$own"'


def _word(path: str) -> str:
    home = os.path.expanduser("~/")
    return "~/" + shlex.quote(path.removeprefix(home)) if path.startswith(home) else shlex.quote(path)
