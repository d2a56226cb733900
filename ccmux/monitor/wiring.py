"""The engine, kept told of what one tmux server has. The monitor and the commands share this."""

from collections.abc import Callable
from functools import partial

from ccmux.config import Settings
from ccmux.engine.engine import Engine
from ccmux.sources.base import NO_FINISHED_JOBS, FinishedJobs, Inputs, Report, Services
from ccmux.sources.registry import DORMANT, SOURCES
from ccmux.system.loop import Loop
from ccmux.system.watch.watcher import Watcher
from ccmux.tmux.capture import capture, panes_by_terminal
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import Snapshot


class Wiring:
    """`ask_tmux` is called when the panes may have changed unannounced, and should `tell` the answer."""

    def __init__(
        self,
        server: Server,
        loop: Loop | None,
        ask_tmux: Callable[[], object],
        warn: Callable[[str], object],
        jobs: FinishedJobs = NO_FINISHED_JOBS,
        *,
        is_monitor: bool = False,
    ) -> None:
        services = Services(loop, Watcher(loop), partial(capture, server), panes_by_terminal, is_monitor)
        self.engine = Engine(SOURCES, services, warn, DORMANT)
        self._ask_tmux = ask_tmux
        self._jobs = jobs
        self._report: Report | None = None

    def tell(self, snapshot: Snapshot, settings: Settings) -> None:
        panes = {key: view.pane for key, view in snapshot.views.items()}
        self.engine.tell(
            Inputs(
                settings=settings,
                panes=panes,
                exits=snapshot.exits,
                labels=snapshot.labels,
                finished_jobs=self._jobs,
            )
        )

    def step(self) -> Report:
        before, report = self._report, self.engine.step()
        if before and report is not before and _has_new_process_outside(report, before):
            self._ask_tmux()  # its pane may be new, and `respawn-pane` fires no hook
            report = self.engine.step()
        self._report = report
        return report


def _has_new_process_outside(report: Report, before: Report) -> bool:
    def outside(one: Report) -> set[int]:
        return {
            session.pid for session in one.sessions if session.pid and session.is_local and not session.panes
        }

    return not outside(report) <= outside(before)
