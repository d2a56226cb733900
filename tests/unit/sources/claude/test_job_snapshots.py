"""The snapshots of background jobs, against Claude Code's own answers."""

import json
import shutil
from functools import partial
from unittest.mock import patch

import pytest

from ccmux.model.screen import Pane
from ccmux.model.session import as_json
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable
from tests.support import looks
from tests.support.records import FIXTURES

CASES = sorted(f"{path.parent.name}/{path.name}" for path in FIXTURES.glob("fleet/*/*"))
SECRET = "SECRET-MUST-NOT-PRINT"


class RecordedTable(ProcessTable):
    namespace = None
    lists_children = True

    def __init__(self, processes):
        self._processes = {process["pid"]: process for process in processes if process["state"] != "Z"}

    def read(self, pid):
        one = self._processes.get(pid)
        return one and Process(
            pid, one["comm"], tuple(one["argv"]), 1.0, one["procStart"], one["state"] == "T"
        )

    def is_unchanged(self, process):
        return True

    def children(self, pid):
        return [child for child, one in self._processes.items() if one["ppid"] == pid]

    def started_at(self, stamps):
        return []

    def cwd(self, pid):
        return self._processes[pid]["cwd"]

    def inner_pid(self, pid):
        return pid

    def root_of(self, pid):
        return ""

    def outer_path(self, pid, path):
        return path

    def variables(self, pid, names):
        return {}


def look(world, case, *, with_finished_jobs):
    shutil.copytree(FIXTURES / "fleet" / case / "config", world.config, dirs_exist_ok=True)
    observed = json.loads((FIXTURES / "fleet" / case / "observed.json").read_text())
    table = partial(RecordedTable, observed["processes"])
    panes = [Pane(id=p["pane_id"], pid=int(p["pane_pid"]), title=p["pane_title"]) for p in observed["panes"]]
    with patch("ccmux.sources.claude.find.processes.ProcessTable", table):
        return looks.look(panes=panes, with_finished_jobs=with_finished_jobs), observed


@pytest.mark.parametrize("with_finished_jobs", [False, True])
@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("2.1.358")])
def test_ids_states_and_pids_are_claude_codes(world, case, with_finished_jobs):
    answer = json.loads(
        (FIXTURES / "fleet" / case / ("agents-all.json" if with_finished_jobs else "agents.json")).read_text()
    )
    sessions, _ = look(world, case, with_finished_jobs=with_finished_jobs)
    ours = {(one.job and one.job.id, one.job and one.job.state, one.pid) for one in sessions if one.id}
    assert ours == {(row.get("id"), row.get("state"), row.get("pid")) for row in answer}


@pytest.mark.parametrize("case", CASES)
def test_each_pane_shows_its_job_and_no_secret_leaks(world, case):
    sessions, observed = look(world, case, with_finished_jobs=True)
    names = {pane["pane_id"]: pane["window_name"] for pane in observed["panes"]}
    shown = {names[pane]: session.job.id for session in sessions if session.job for pane in session.panes}
    assert shown == {pane: job for pane, job in observed["shown"].items() if job}
    assert len({session.label for session in sessions}) == len(sessions)
    assert SECRET not in json.dumps([as_json(session) for session in sessions])
    assert all(one.pid or one.state != "working" or one.name.startswith("sleep") for one in sessions)


@pytest.mark.parametrize("version", ["2.1.143", "2.1.358"])
def test_a_teammate_has_its_pane(world, version):
    sessions, _ = look(world, f"{version}/22-tmux-teammate", with_finished_jobs=False)
    [team] = (json.loads(path.read_text()) for path in world.config.glob("teams/*/config.json"))
    assert team["members"][-1]["tmuxPaneId"] in {session.pane for session in sessions}
