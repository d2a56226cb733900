"""Ending a process together with what it has started, and running an agent's own commands for that."""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import psutil

from ccmux.errors import CcmuxError
from ccmux.system.loop import wait_until
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_PATIENCE = 10.0  # an agent runs its hooks, and writes its last records
_LONGEST_COMMAND = 30.0


def end_process(pid: int, is_shared: Callable[[Process], bool] = lambda _: False) -> None:
    """It gets to end its own children first. One that `is_shared`, such as a daemon, is spared."""
    table = ProcessTable()
    family, launchers = list(_family(table, pid, is_shared)), list(_suspended_launchers(table, pid))
    end_processes(family[:1])
    end_processes(family[1:])
    for launcher in launchers:  # or it would wait for ever
        with suppress(psutil.Error):
            launcher.resume()


def run_utility(words: Sequence[str], variables: Mapping[str, str]) -> None:
    name = f"{os.path.basename(words[0])} {words[1]}"
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | variables,
            cwd="/",
            timeout=_LONGEST_COMMAND,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CcmuxError(f"{name} failed: {error}") from None
    if done.returncode:
        raise CcmuxError(f"{name} failed: {os.fsdecode(done.stderr or done.stdout).strip()[-300:]}")


def _family(table: ProcessTable, pid: int, is_shared: Callable[[Process], bool]) -> Iterator[Process]:
    if process := table.read(pid):
        yield process
        for child in filter(None, map(table.read, table.children(pid))):
            if not is_shared(child):
                yield from _family(table, child.pid, is_shared)


def _suspended_launchers(table: ProcessTable, pid: int) -> Iterator[psutil.Process]:
    """Ctrl-Z stops a whole process group."""
    with suppress(OSError, psutil.Error):
        for process in table.ancestors(pid):
            if process.stopped and os.getpgid(process.pid) == os.getpgid(pid):
                yield psutil.Process(process.pid)


def end_processes(processes: Sequence[Process]) -> None:
    def living() -> list[Process]:
        now = (ProcessTable().read(process.pid) for process in processes)
        return [one for one, was in zip(now, processes, strict=True) if one and one.identity == was.identity]

    for ask in (psutil.Process.terminate, psutil.Process.kill):
        for process in living():
            with suppress(psutil.Error):
                ask(handle := psutil.Process(process.pid))
                handle.resume()  # a suspended one would not notice
        if wait_until(lambda: not living(), _PATIENCE):
            return
    if not (left := living()):
        return
    pid = left[0].pid
    raise CcmuxError(f"process {pid} does not end", f"see its owner and state with: ps -l -p {pid}")
