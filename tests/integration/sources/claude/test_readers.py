"""How the sessions' readers take turns."""

from ccmux.model.screen import Pane
from ccmux.sources.base import Inputs, Services
from ccmux.sources.claude.source import ClaudeSource
from ccmux.sources.common import followers
from ccmux.system.loop import Loop
from ccmux.system.watch.watcher import Watcher
from tests.support.looks import look, settled
from tests.support.world import until


def test_in_a_crowd_only_the_tools_of_hidden_panes_wait(tmux, monkeypatch):
    monkeypatch.setattr(followers, "_CROWD", 0)
    monkeypatch.setattr(followers, "_HIDDEN_PACE", 3600)
    shown, hidden = claudes = [tmux.claude(name, status="busy") for name in ("shown", "hidden")]
    pids = {one.pane: int(tmux.format("#{pane_pid}", one.pane)) for one in claudes}
    loop = Loop()
    tmux.callback(loop.close)
    source = ClaudeSource(Services(loop, Watcher(loop)))
    panes = {key: Pane(id=key, pid=pid, is_shown=key == shown.pane) for key, pid in pids.items()}
    source.update(Inputs(panes=panes))
    settled(source)

    def tools():
        loop.wait(0.02)
        return {one.pane: [tool.name for tool in one.tools] for one in settled(source).sessions}

    hidden.call("Grep")
    shown.call("Read")
    until(tools, {shown.pane: ["Read"], hidden.pane: []})
    hidden.ask()
    until(tools, {shown.pane: ["Read"], hidden.pane: ["Grep"]})


def test_a_first_prompt_that_was_withdrawn_is_no_work(world):
    claude = world.claude_outside(arguments=["--verbose", "Fix it"], status="no file")
    claude.prompt("Fix it")
    claude.status("idle")
    until(lambda: look()[0].state, "idle")
