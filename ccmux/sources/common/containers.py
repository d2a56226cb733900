"""An agent in a container is not below its pane, which holds only a client. Its title gets through."""

import re
from collections.abc import Collection, Mapping

from ccmux.model.screen import Pane
from ccmux.system.processes import is_shell

_CLIENTS = re.compile(r"docker.*|podman.*|nerdctl|lxc.*|incus|distrobox.*|toolbox|nsenter")
_LEADS_ELSEWHERE = re.compile(r"(auto)?ssh|mosh|et$|kubectl|tmux")


def is_container_client(pane: Pane) -> bool:
    """A well-known one. That is worth a walk through all processes, whatever its title."""
    return _CLIENTS.fullmatch(pane.command) is not None


class Pairing:
    """By the name in the title, where one agent and one pane have it. A pair then stays together."""

    def __init__(self) -> None:
        self._pairs: dict[str, tuple[str, str]] = {}  # by key: the pane, and its command

    def pair(self, names: Mapping[str, str], titled: Collection[tuple[Pane, str]]) -> dict[str, str]:
        """The pane of each key, given each one's name, and each free pane with the name in its title."""
        shown = {
            (pane.id, pane.command): name
            for pane, name in titled
            if not is_shell(pane.command) and not _LEADS_ELSEWHERE.match(pane.command)
        }
        self._pairs = pairs = {
            key: place for key, place in self._pairs.items() if key in names and place in shown
        }
        for key, name in names.items():
            fitting = [place for place in shown.keys() - pairs.values() if shown[place] == name]
            rivals = [other for other in names.keys() - pairs.keys() if names[other] == name]
            if rivals == [key] and len(fitting) == 1:
                pairs[key] = fitting[0]
        return {key: pane for key, (pane, _) in pairs.items()}
