"""What runs beside a session that is being closed: the user's own, or detached from it."""

import os
import re
from contextlib import suppress

from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.system.checkouts import top_of
from ccmux.system.ending import end_processes
from ccmux.system.loop import wait_until
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable, is_shell, terminal_of
from ccmux.tmux.places import pane_places

_LONGEST_RETURN = 3.0  # to the shell, through an agent's launcher
# Others may have come to rely on these since an agent started them.
_SHARED = re.compile(r"tmux.*|screen|ssh.*|.*-agent|code|cursor|zed.*|electron|emacs.*|.*vim|firefox.*", re.I)


def sessions_below(live: Live, session: Session) -> list[str]:
    has_process = session.is_local and session.job is None and session.pid
    below = (
        {process.pid for process in ProcessTable().descendants(session.pid or 0)} if has_process else set()
    )
    others = (other for other in live.sessions if other.is_local and other.job is None)
    return [other.shown_name for other in others if other.pid != session.pid and other.pid in below]


def commands_inside(live: Live, session: Session, top: str) -> list[str]:
    """A shell that only rests there loses nothing."""
    with_agents = {pane for other in live.sessions for pane in other.panes} | {*session.panes}
    own = {process.pid for process in ProcessTable().ancestors(os.getpid())} | {os.getpid()}
    panes = pane_places(live.server) if live.snapshot else []
    inside = (pane for pane in panes if f"{pane.directory}/".startswith(f"{top}/") and pane.pid not in own)
    return [pane.command for pane in inside if pane.id not in with_agents and not is_shell(pane.command)]


def close_pane(live: Live, session: Session, pane: str) -> str | None:
    """Unless something else of the user's runs there, such as an editor in whose terminal the agent was."""
    other: str | None = None

    def is_free() -> bool:
        nonlocal other
        facts = live.server.expand("#{pane_id} #{pane_dead} #{pane_pid}", pane)
        found, table = re.fullmatch(rf"{pane} 0 (\d+)", facts), ProcessTable()
        if found is None:
            other = None
        else:
            other = next(
                (one.name for one in table.descendants(int(found[1])) if _is_users(one, session)), None
            )
        return other is None

    with suppress(CcmuxError):  # the pane has gone with its agent, and the server with it
        if not wait_until(is_free, _LONGEST_RETURN):
            return f"pane {pane} stays, since {other} runs there"
        live.server.run(("kill-pane", "-t", pane), check=False)
    return None


def _is_users(process: Process, session: Session) -> bool:
    is_viewer = session.job is not None and re.match(PROGRAMS[session.program].command_pattern, process.name)
    is_for_the_prompt = is_shell(process.name) or process.name.startswith("gitstatusd")
    return process.pid != os.getpid() and (process.stopped or not (is_viewer or is_for_the_prompt))


def end_detached(session: Session, directory: str | None) -> None:
    """What it has started with `nohup` or `setsid` in its checkout. A variable says whose that is."""
    table, variable = ProcessTable(), PROGRAMS[session.program].session_variable
    if not (variable and session.id and directory):
        return
    top = top_of(directory)

    def is_its_own(process: Process) -> bool:
        if process.pid == os.getpid() or not f"{table.cwd(process.pid)}/".startswith(f"{top}/"):
            return False
        if table.variables(process.pid, variable).get(variable) != session.id or terminal_of(process):
            return False
        line = (one for one in (process, *table.ancestors(process.pid)) if table.variables(one.pid, variable))
        return not any(_SHARED.fullmatch(one.name) or one.name.startswith(tuple(PROGRAMS)) for one in line)

    end_processes(list(filter(is_its_own, table.everyone())))
