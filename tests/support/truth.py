"""Holding a title against what a lab scenario knows to be true."""

import re

from ccmux.sources.claude.formats.versions import release

_TITLE = re.compile(r"([●◆○✓✗]) claude \[\d+\](?: 🤖 (.+?))?(?: 🔧 (.+?))?(?: · .*)?")
_GLYPHS = {"working": "●", "waiting": "◆", "idle": "○✓✗"}


def agrees(title, truth, version):
    shown = _TITLE.fullmatch(title)
    if shown is None or truth["state"] not in _GLYPHS:
        return shown is None and truth["state"] not in _GLYPHS
    agents, tools = (names.split(", ") if names else [] for names in shown.group(2, 3))
    # Before 2.1.150 no file says that a session waits, and 1.0 writes an agent's calls only at its end.
    glyphs = _GLYPHS[truth["state"]] + "●" * (truth["state"] == "waiting" and release(version) < (2, 1, 150))
    needed = set() if release(version) < (2,) and truth["agents"] else set(truth["tools"])
    has_tools = needed <= set(tools) <= {*truth["tools"], *truth["pending"]}
    return shown[1] in glyphs and agents == sorted(set(truth["agents"])) and has_tools
