"""Sessions on this machine whose pane holds only a client: a container's, or an inner tmux's."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from ccmux.model.screen import Pane
from ccmux.model.session import Kind
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.program import CLAUDE
from ccmux.system.processes import is_shell

_LEADS_ELSEWHERE = re.compile(r"(auto)?ssh|mosh|et$|kubectl|tmux")
_GRAPHICS_QUERY = "Gi="  # tmux takes it for a title, which stays until the first prompt


class Relays:
    """`read_clients` gives, for a tmux socket, the pane that each client's terminal shows."""

    def __init__(self, read_clients: Callable[[str], Mapping[str, str]]) -> None:
        self.has_inner_tmux = False  # no event tells of a change of window there
        self._read_clients = read_clients
        self._inner: dict[str, Mapping[str, str]] = {}  # by socket
        self._contained: dict[str, tuple[str, str]] = {}  # by key: the pane, and its command

    def look_again(self) -> bool:
        """True if an inner client has moved."""
        before, self._inner = self._inner, {socket: self._read_clients(socket) for socket in self._inner}
        return before != self._inner

    def place(self, listings: dict[str, Listing], free: list[Pane]) -> dict[str, Listing]:
        outside = [one for one in listings.values() if one.kind is Kind.INTERACTIVE and not one.panes]
        free = [pane for pane in free if not is_shell(pane.command)]
        nested = self._in_inner_tmux(outside, [pane for pane in free if pane.command.startswith("tmux")])
        contained = self._in_containers(
            outside, [one for one in free if not _LEADS_ELSEWHERE.match(one.command)]
        )
        return listings | {
            key: replace(listings[key], panes=(pane,), is_nested=key in nested)
            for key, pane in (contained | nested).items()
        }

    def _in_inner_tmux(self, outside: list[Listing], clients: list[Pane]) -> dict[str, str]:
        places = {
            one.key: (one.claude.variables["TMUX"].rsplit(",", 2)[0], one.claude.variables.get("TMUX_PANE"))
            for one in outside
            if clients and one.claude and "TMUX" in one.claude.variables
        }
        sockets = {socket for socket, _ in places.values()}
        self._inner = {
            one: self._inner[one] if one in self._inner else self._read_clients(one) for one in sockets
        }
        self.has_inner_tmux = bool(sockets)
        return {
            key: pane.id
            for key, (socket, inner_pane) in places.items()
            for pane in clients
            if inner_pane and self._inner[socket].get(pane.tty) == inner_pane
        }

    def _in_containers(self, outside: list[Listing], panes: list[Pane]) -> dict[str, str]:
        """By the name in the title, where one session and one pane have it. A pair then stays together."""
        names = {pane.id: name for pane in panes if (name := _name_in(pane))}
        commands = {pane.id: pane.command for pane in panes if pane.id in names}
        sessions = {
            one.key: one.name or CLAUDE.full_name
            for one in outside
            if one.claude and one.claude.inner_pid != one.claude.process.pid
        }
        pairs = {
            key: pair for key, pair in self._contained.items() if key in sessions and pair in commands.items()
        }
        for key, name in sessions.items():
            taken = {pane for pane, _ in pairs.values()}
            fitting = [pane for pane in names.keys() - taken if names[pane] == name]
            rivals = [other for other in sessions.keys() - pairs.keys() if sessions[other] == name]
            if rivals == [key] and len(fitting) == 1:
                pairs[key] = fitting[0], commands[fitting[0]]
        self._contained = pairs
        return {key: pane for key, (pane, _) in pairs.items()}


def _name_in(pane: Pane) -> str | None:
    if pane.title.startswith(_GRAPHICS_QUERY):
        return CLAUDE.full_name
    match = CLAUDE.match_relayed(pane)
    return match["name"] if match else None
