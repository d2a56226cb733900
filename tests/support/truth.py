"""Holding titles against what a lab scenario knows to be true."""

import re

from ccmux.sources.claude.formats.versions import release
from tests.support.world import until

_TITLE = re.compile(r"([●◆○✓✗]) (?:claude|codex) \[\d+\](?: 🤖 (.+?))?(?: 🔧 (.+?))?(?: · .*)?")
_GLYPHS = {"working": "●", "waiting": "◆", "idle": "○✓"}
_BUSY = {"working", "waiting"}
_INPUTS = ("prompt", "keys", "shell")
_SEPARATOR = "¶"


def _is_before(version, *numbers):
    """`version` is Claude Code's, or None for Codex."""
    return version is not None and release(version) < numbers


def _glyphs(truth, version):
    if truth.get("failed"):
        return "✗"
    # Before 2.1.150 no file says that a session waits.
    may_miss_it = truth["state"] == "waiting" and _is_before(version, 2, 1, 150)
    return _GLYPHS.get(truth["state"], "") + "●" * may_miss_it


def agrees(title, truth, version=None):
    shown = _TITLE.fullmatch(title)
    if shown is None or truth["state"] not in _GLYPHS:
        return shown is None and truth["state"] not in _GLYPHS
    agents, tools = (names.split(", ") if names else [] for names in shown.group(2, 3))
    # 1.0 writes an agent's calls only at its end.
    needed = set() if _is_before(version, 2) and truth["agents"] else set(truth["tools"])
    has_tools = needed <= set(tools) <= {*truth["tools"], *truth["pending"]}
    return shown[1] in _glyphs(truth, version) and agents == sorted(set(truth["agents"])) and has_tools


class Titles:
    """Every title that the panes of one tmux server get, from mark to mark.

    The monitor may skip a state that is soon over, so no one sequence is the right one. But each title on
    the way to a mark must be one that the way allows. `log` is the lab's or the replay's, and grows.
    """

    def __init__(self, tmux, log, version=None):
        self.marks = 0
        self._tmux, self._log, self._version = tmux, log, version
        self._last = {}  # by pane: the truth at its last mark, and the length of the log then
        tmux("set-hook", "-g", "pane-title-changed[1]", f"set -pFa @titles '#{{pane_title}}{_SEPARATOR}'")

    def reach(self, pane, truth):
        self.marks += 1
        until(
            lambda: (self._tmux("display-message", "-pt", pane, "#T"), self.marks, truth),
            lambda seen: agrees(seen[0], truth, self._version),
        )
        way = self._tmux("display-message", "-pt", pane, "#{@titles}", ";", "set", "-put", pane, "@titles")
        ours = [title for title in way.split(_SEPARATOR) if _TITLE.fullmatch(title)]
        before, start = self._last.get(pane, ({"state": "gone"}, 0))
        allowed = self._allowed(before, truth, self._log[start:])
        wrong = [title for title in ours if title[0] not in allowed]
        assert not wrong, f"{wrong[0]} on the way to mark {self.marks}, {truth}: {ours}"
        # With no new title, the monitor may not yet have seen what was typed.
        self._last[pane] = truth, len(self._log) if ours else start

    def _allowed(self, before, truth, events):
        was_typed = any(event["event"] in _INPUTS for event in events)
        allowed = _glyphs(before, self._version) + _glyphs(truth, self._version)
        states = {before["state"], truth["state"]}
        if was_typed:  # whole turns may have gone by, but none that asks or fails
            return allowed + "●○✓"
        if truth["state"] == "gone" and any(event["event"] == "api_response_end" for event in events):
            allowed += "○✓"  # `claude -p` writes its answer, and then exits
        # The end of a background command starts a turn.
        return allowed + "●" * bool(states & _BUSY or before.get("background"))
