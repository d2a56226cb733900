"""The engine, run in the test's own process."""

from ccmux.config import Settings
from ccmux.engine.engine import Engine
from ccmux.sources.base import ALL_FINISHED_JOBS, NO_FINISHED_JOBS, Inputs, Services
from ccmux.sources.registry import AGENTS
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot


def settled(stepper):
    """The report of a source or an engine that has nothing left to read."""
    while (report := stepper.step()).backlog:
        pass
    return report


def inputs_now(world):
    return Inputs(panes={pane.id: pane for pane in take_snapshot(Server(world.socket)).panes})


def look(sources=(AGENTS["claude"],), panes=(), with_finished_jobs=False, **settings):
    engine = Engine(sources, Services())
    panes = {pane.id: pane for pane in panes}
    jobs = ALL_FINISHED_JOBS if with_finished_jobs else NO_FINISHED_JOBS
    engine.update(Inputs(settings=Settings(**settings), panes=panes, finished_jobs=jobs))
    return settled(engine).sessions
