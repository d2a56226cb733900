"""Which calls wait for the user's permission. The log has each request, but no answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ccmux.model.screen import Pane, Screen
from ccmux.model.times import is_since, latest
from ccmux.sources.common.dialog_watch import DialogWatch
from ccmux.sources.opencode.formats import state
from ccmux.sources.opencode.formats.log import Ask
from ccmux.sources.opencode.formats.rows import Part
from ccmux.sources.opencode.formats.screen import asks_permission

_LOOKS = (0.3, 1.0, 2.5)
_QUICK = ("read", "write", "edit", "patch", "apply_patch", "glob", "grep", "list", "skill")  # once allowed


class Asked(NamedTuple):
    call: Part
    at: float
    is_sure: bool  # its row would show an approval


def asked(calls: Sequence[Part], asks: Sequence[Ask] | None) -> list[Asked]:
    """With no log, any of them may have asked."""
    if asks is None:
        return [Asked(call, call.started, False) for call in calls if call.started]
    times = ((call, state.asked_at(call, asks)) for call in calls)
    return [Asked(call, at, state.is_sure_while_asking(call)) for call, at in times if at]


class PermissionWatch:
    def __init__(self, read_screen: Callable[[str], Screen | None], now: float) -> None:
        self.dialog = DialogWatch(read_screen, asks_permission, _LOOKS)
        self._began = now
        self._answered_at: float | None = None  # the last request that was seen to have left the screen

    def in_view(self, requests: Sequence[Asked], pane: Pane, scan: int, now: float) -> Sequence[Asked]:
        """Those that are open."""
        sure = [request for request in requests if request.is_sure]
        last = None if sure else latest(*(request.at for request in requests))
        self.dialog.update(pane, last, scan, now)
        if last and not self.dialog.is_open:
            self._answered_at = last
        return requests if self.dialog.is_open else sure

    def out_of_view(self, requests: Sequence[Asked]) -> Sequence[Asked] | None:
        """None if one may have been allowed before ccmux looked, and runs on."""
        left = [one for one in requests if one.is_sure or not is_since(self._answered_at, one.at)]
        known = [one for one in left if one.is_sure or one.call.tool in _QUICK or one.at >= self._began]
        return None if left and not known else known
