"""Finding an agent's process below each pane, and noticing when one exits, stops or resumes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ccmux.model.screen import Pane
from ccmux.model.session import Session, State
from ccmux.system.loop import Alarm, Loop
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ExitWatch, ProcessTable

_MOST_VISITED = 200  # processes below one pane
_CHECK_BEATS = 3  # Ctrl-Z and `fg` raise no event


def outermost(table: ProcessTable, root: int, is_agent: Callable[[Process], object]) -> Iterator[Process]:
    """The agents from that process down. One that an agent has started in turn is only its tool."""
    queue = deque([root])
    for _ in range(_MOST_VISITED):
        if not queue:
            return
        if (process := table.read(queue.popleft())) and is_agent(process):
            yield process
        elif process:
            queue += table.children(process.pid)


def precedence(process: Process, prints: bool) -> tuple[bool, bool, float]:
    """Among one shell's jobs: running before suspended, interactive before printing, then the newest."""
    return process.stopped, prints, -process.started


class Finder:
    """`search` gives the agent below a pane's own process. `on_change` says that a scan is due."""

    def __init__(
        self,
        loop: Loop | None,
        table: ProcessTable,
        search: Callable[[int], Process | None],
        on_change: Callable[[], object],
    ) -> None:
        self._table = table
        self._search = search
        self._on_change = on_change
        self._panes: Mapping[str, Pane] = {}
        self._found: dict[str, Process] = {}
        self._watched: dict[int, Process] = {}
        self._sessions: Sequence[Session] = ()
        self._exits = ExitWatch(loop, on_change)
        self._alarm = Alarm(loop, self._check)

    def scan(
        self, panes: Mapping[str, Pane], *, has_new: bool, is_final: Callable[[Process], bool]
    ) -> dict[str, Process]:
        """The agent of each pane that has one.

        `has_new` says that one may have started with no sign in tmux. `is_final` says that no other could
        take this one's place, short of stopping it.
        """
        self._table.forget()
        # Where /proc does not list children, one search walks every process on the machine.
        searches_all = has_new or self._table.lists_children

        def agent_in(pane: Pane) -> Process | None:
            before, known = self._panes.get(pane.id), self._found.get(pane.id)
            is_same_command = before is not None and (before.pid, before.command) == (pane.pid, pane.command)
            if not (before and is_same_command) or (known and not self._table.has_same_status(known)):
                return self._search(pane.pid)
            may_have_changed = searches_all or before.title != pane.title
            is_kept = not may_have_changed or (known and not known.stopped and is_final(known))
            return known if is_kept else self._search(pane.pid)

        self._found = {key: process for key, pane in panes.items() if (process := agent_in(pane))}
        self._panes = panes
        return self._found

    def watch(self, processes: Iterable[Process], sessions: Sequence[Session] = ()) -> None:
        """All that the sessions depend on, in a pane or not."""
        self._watched, self._sessions = {process.pid: process for process in processes}, sessions
        self._exits.follow(set(self._watched))
        self._alarm.set_on_beat(_CHECK_BEATS)

    def _check(self) -> None:
        """Look at those that could have been stopped or resumed, and those whose exit would go unseen."""
        pids = {session.pid for session in self._sessions if session.state not in (State.IDLE, State.UNKNOWN)}
        pids |= {process.pid for key, process in self._found.items() if self._panes[key].is_current}
        likely = [process for pid, process in self._watched.items() if process.stopped or pid in pids]
        uncovered = [pid for pid in self._watched if not self._exits.covers(pid)]
        if not (all(map(self._table.exists, uncovered)) and all(map(self._table.has_same_status, likely))):
            self._on_change()
        if likely or uncovered:
            self._alarm.set_on_beat(_CHECK_BEATS)
