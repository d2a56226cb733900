"""The agents that ccmux knows, and the two sources that are no agent. No other module names a source."""

from importlib import import_module

from ccmux.sources.base import Inputs, Integration, LazySource, Services, Source
from ccmux.system.files import read_small
from ccmux.system.processes import is_shell

_FOLDERS = ("claude", "codex")

AGENTS: dict[str, Integration] = {
    name: import_module(f"ccmux.sources.{name}.program").INTEGRATION for name in _FOLDERS
}
PROGRAMS = {name: agent.program for name, agent in AGENTS.items()}


def _open_hosts(services: Services) -> Source:
    from ccmux.sources.ssh.source import SshSource

    return SshSource(services)


def _open_titles(services: Services) -> Source:
    from ccmux.sources.title import TitleSource

    return TitleSource(services, PROGRAMS.values())


def _has_relayed_title(inputs: Inputs) -> bool:
    panes = (pane for pane in inputs.panes.values() if not is_shell(pane.command))
    return any(program.match_relayed(pane) for pane in panes for program in PROGRAMS.values())


SOURCES = (
    *AGENTS.values(),
    LazySource(name="hosts", is_present=lambda inputs: bool(inputs.settings.hosts), open_source=_open_hosts),
    LazySource(name="titles", is_present=_has_relayed_title, open_source=_open_titles),
)


def agent_for_file(path: str) -> Integration:
    """Claude Code's transcripts can begin with any record, so it gets what no other agent recognises."""
    start = read_small(path, 200) or b""
    return next((agent for agent in AGENTS.values() if agent.recognises_file(start)), AGENTS["claude"])
