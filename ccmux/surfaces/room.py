"""How much of the status line is left for the sessions, beside the tabs and the user's own parts."""

import re
from typing import NamedTuple

from ccmux.surfaces import formats
from ccmux.text import cells
from ccmux.tmux.names import ADDED_STATUS, BADGE_PLACEHOLDER, CROWDED, LIMITS, OPTION_PREFIX, SESSIONS, STATUS
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import Snapshot

_JOB = re.compile(r"#\((?:[^()]|\([^()]*\))*\)")
_JOB_CELLS = 8  # a guess: running the user's script to find out would cost them a run
_STYLE = re.compile(r"#\[[^]]*]")
_REFERENCE = re.compile(rf"#\{{(?:[ET]:)?(?!{OPTION_PREFIX})(@[\w-]+)\}}")
_OUR_SESSIONS = re.compile(rf"#\{{({SESSIONS}|E:@{SESSIONS}|E:{ADDED_STATUS})\}}")
_OUR_COUNTS = re.compile(rf"#\{{(E:@)?({STATUS}|{LIMITS})\}}")
_OUR_BADGE = re.compile(rf"{re.escape(BADGE_PLACEHOLDER)}|#\{{E:{OPTION_PREFIX}\w*badge\}}")
_WINDOW_NAME = re.compile(r"#W|#\{window_name\}")
_SESSION_NAME = re.compile(r"#S|#\{session_name\}")
_PANE_TITLE = re.compile(r"#\{=(\d{1,3}):pane_title\}")
_SIDES = ("status-left", "status-right")
_MOST_DEPTH = 8


class Layout(NamedTuple):
    """In cells."""

    sides: int = 0  # of the left and right parts, less ccmux's own and the tmux session's name
    has_session_name: bool = False
    tab: int = 0  # around a window's name
    most: int | None = None  # that the sessions' own side allows them and the counts
    yielding: int = 0  # of `sides`, the part that gives way when the line is crowded
    is_beside_tabs: bool = False  # or else they have a line or a border to themselves

    def room(self, snapshot: Snapshot) -> int | None:
        """For the counts and the sessions, on the narrowest client. None where there is no limit."""
        rooms = [] if self.most is None else [self.most]
        for client in snapshot.clients:
            if client.width and not client.is_control and (session := snapshot.sessions.get(client.session)):
                tabs = sum(session.windows.values()) + self.tab * len(session.windows)
                rooms.append(client.width - self.sides - tabs - session.name_cells * self.has_session_name)
        return min(rooms, default=None) if self.is_beside_tabs and snapshot.clients else None


def measure(server: Server) -> Layout:
    names = (*_SIDES, "window-status-format", "window-status-separator")
    values = server.options((*names, *(f"{side}-length" for side in _SIDES)))
    texts = {name: with_references(server, values[name]) for name in names}
    drawn = dict(zip(names, _drawn_cells(server, list(texts.values())), strict=True))
    limits = {side: int(values[f"{side}-length"] or 0) or 10_000 for side in _SIDES}
    ours = [side for side in _SIDES if _OUR_SESSIONS.search(texts[side])]
    return Layout(
        sides=sum(min(drawn[side], limits[side]) for side in _SIDES),
        has_session_name=any(_SESSION_NAME.search(texts[side]) for side in _SIDES),
        tab=drawn["window-status-format"] + drawn["window-status-separator"],
        most=min((limits[side] - drawn[side] for side in ours), default=None),
        yielding=drawn["status-right"] * (CROWDED in values["status-right"]),
        is_beside_tabs=bool(ours),
    )


def with_references(server: Server, text: str) -> str:
    """Themes build their formats from options of their own, which may name further ones."""
    values: dict[str, str] = {}
    for _ in range(_MOST_DEPTH):
        if not (names := set(_REFERENCE.findall(text)) - values.keys()):
            break
        values.update(server.options(names))
        text = _REFERENCE.sub(lambda match: values[match[1]], text)
    return text


def _drawn_cells(server: Server, texts: list[str]) -> list[int]:
    def bare(text: str) -> str:
        text = _JOB.sub("x" * _JOB_CELLS, formats.without_autosave(text)).replace("#(", "(")
        text = _PANE_TITLE.sub(lambda match: "x" * int(match[1]), formats.without_yielding(text))
        for ours in (_OUR_SESSIONS, _OUR_COUNTS, _WINDOW_NAME, _SESSION_NAME):
            text = ours.sub("", text)
        # An option that is still named may hold a script, so it is not expanded any further.
        return _OUR_BADGE.sub("x", text).replace("#{E:@", "#{@").replace("#{T:@", "#{@").replace("\n", " ")

    lines = server.run(*(("display-message", "-p", f"<{bare(text)}>") for text in texts), check=False)
    widths = [max(cells(_STYLE.sub("", line)) - len("<>"), 0) for line in lines]
    return widths if len(widths) == len(texts) else [0] * len(texts)
