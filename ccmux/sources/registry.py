"""The agents that ccmux knows, and the two sources that are no agent. No other module names a source."""

from functools import partial
from importlib import import_module

from ccmux.sources.base import Inputs, Integration, LazySource, lazily
from ccmux.system.files import read_small
from ccmux.system.processes import is_shell

_FOLDERS = ("claude", "codex", "opencode")

AGENTS: dict[str, Integration] = {
    name: import_module(f"ccmux.sources.{name}.program").INTEGRATION for name in _FOLDERS
}
PROGRAMS = {name: agent.program for name, agent in AGENTS.items()}


def _has_relayed_title(inputs: Inputs) -> bool:
    panes = (pane for pane in inputs.panes.values() if not is_shell(pane.command))
    return any(program.match_relayed(pane) for pane in panes for program in PROGRAMS.values())


SOURCES = (
    *AGENTS.values(),
    LazySource(
        name="hosts",
        is_present=lambda inputs: bool(inputs.settings.hosts),
        open_source=lazily("ccmux.sources.ssh.source", "SshSource"),
    ),
    LazySource(
        name="titles",
        is_present=_has_relayed_title,
        open_source=partial(lazily("ccmux.sources.title", "TitleSource"), PROGRAMS.values()),
    ),
)


def agent_for_file(path: str) -> Integration:
    """Claude Code's transcripts can begin with any record, so it gets what no other agent recognises."""
    start = read_small(path, 200) or read_small(path.rpartition("#")[0], 200)  # FILE#ID, for a database
    return next((agent for agent in AGENTS.values() if agent.recognises_file(start)), AGENTS["claude"])
