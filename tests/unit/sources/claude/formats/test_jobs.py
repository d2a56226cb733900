"""The rules for background jobs that no snapshot shows."""

import pytest

from ccmux.sources.claude.formats import jobs
from ccmux.sources.claude.formats.commandline import Invocation
from ccmux.sources.claude.formats.jobs import Daemon
from ccmux.sources.claude.formats.sidecars import Dispatch, JobFile, SessionFile, Worker

SPARE = Worker(1, dispatch=Dispatch("spare"))


def daemon(worker, *, lives=True):
    return Daemon(True, {"j": worker}, frozenset({"j"} if lives else ()))


@pytest.mark.parametrize(
    ("worker", "stored", "is_listed"),
    [
        (Worker(1, dispatch=Dispatch("fleet")), {}, True),
        (Worker(1), {}, True),
        (Worker(1, dying=True), {}, False),
        (SPARE, {}, False),
        (SPARE, {"j": JobFile("working")}, True),
    ],
)
def test_which_live_workers_are_listed(worker, stored, is_listed):
    assert [job.id for job in jobs.merge(stored, daemon(worker), [])] == ["j"] * is_listed


def test_a_dead_worker_with_no_state_is_a_zombie():
    dead = daemon(Worker(1), lives=False)
    assert (jobs.merge({}, dead, []), jobs.zombies({}, dead)) == ([], 1)
    assert jobs.zombies({"j": JobFile("done")}, dead) == 0


@pytest.mark.parametrize(
    ("stored", "supervisor", "expected"),
    [
        ("working", daemon(Worker(1), lives=False), ("working", "suspended", False)),
        ("crashed", daemon(Worker(1), lives=False), ("working", "suspended", False)),
        ("working", Daemon(), ("failed", "failed", True)),
        ("done", Daemon(), ("done", "ended", True)),
    ],
)
def test_a_job_with_no_process_never_works(stored, supervisor, expected):
    [job] = jobs.merge({"j": JobFile(stored)}, supervisor, [])
    assert (job.state, job.state_without_session, job.is_finished) == expected


def test_a_view_of_two_jobs_with_one_name_shows_neither():
    files = [SessionFile(n, f"s{n}", kind="bg", job_id=f"j{n}", name="fix", status="busy") for n in (1, 2)]
    viewer = Invocation(viewer="agents")
    assert jobs.shown_job(jobs.merge({}, Daemon(), files), viewer, "✳ fix", True) is None
    assert jobs.shown_job(jobs.merge({}, Daemon(), files[:1]), viewer, "✳ fix", True).id == "j1"
