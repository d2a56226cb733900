import pytest

from ccmux.model.session import Agent, State
from ccmux.sources.claude.formats import jobs
from ccmux.sources.claude.formats.activity import open_calls
from ccmux.sources.claude.formats.sidecars import InFlight, JobFile, SessionFile, Worker
from ccmux.sources.claude.formats.state import Evidence, judge
from tests.support.records import EPOCH, at, notice, response, result, stamp, text, track, turn_end, use, user

PROMPT = user("Go", version="2.1.100", cwd="/a")
ANSWERED = (PROMPT, response("m1", text(), stop="end_turn"))
CALLING = (PROMPT, response("m1", use("c1")))


def verdict_on(records, status=None, waiting_for=None, *, after=60, **seen):
    main = track(*records)
    file = SessionFile(1, "s", status=status, waiting_for=waiting_for) if status else None
    facts = {"agents": [], "tools": open_calls(main, None, None), "status_at": EPOCH + 10} | seen
    return judge(Evidence(now=EPOCH + 10 + after, main=main, file=file, **facts))


def state(*given, **seen):
    verdict = verdict_on(*given, **seen)
    return f"{verdict.state} {verdict.reason or ''}".strip()


@pytest.mark.parametrize(
    ("status", "waiting_for", "expected"),
    [
        ("busy", None, "working"),
        ("waiting", "permission prompt", "waiting permission"),
        ("waiting", "input needed", "waiting question"),
        ("waiting", "sandbox request", "waiting sandbox request"),
        ("waiting", "dialog open", "idle"),
        ("shell", None, "idle"),
        ("something new", None, "idle"),
    ],
)
def test_the_session_files_word(status, waiting_for, expected):
    assert state(ANSWERED, status, waiting_for) == expected


def test_agents_work_on_behind_a_menu():
    assert state(ANSWERED, "waiting", "dialog open", agents=[Agent("a", "x")]) == "working"


@pytest.mark.parametrize("was", [State.WORKING, None])
def test_the_idle_blip_is_ridden_out_even_at_a_first_look(was):
    assert state(ANSWERED, "idle", after=0.25, was=was) == "working"
    assert state(ANSWERED, "idle", after=0.35, was=was) == "idle"
    assert state(ANSWERED, "idle", after=0.7, was=was, agents_seen_at=EPOCH + 10) == "working"


def test_a_process_that_has_just_started_is_not_in_a_blip():
    assert state(CALLING, "idle", after=0, started=EPOCH + 9) == "idle"


def test_what_an_earlier_process_left_does_not_count():
    failed = (PROMPT, response("m1", text(), isApiErrorMessage=True))
    assert state(failed, "idle") == "failed"
    assert state(failed, "idle", started=EPOCH + 9) == "idle"
    assert state(CALLING, started=EPOCH + 9) == "unknown"


def test_with_no_status_the_transcript_and_the_title_decide():
    assert state(CALLING) == "working"
    assert state((PROMPT, response("m1", text(), stop=None))) == "idle"
    assert state((PROMPT, response("m1", use("c1", "AskUserQuestion")))) == "waiting question"
    assert state(ANSWERED, title="⠂ topic") == "working"
    assert state(CALLING, title="✳ topic", title_spins=True) == "waiting permission"


def test_a_title_that_never_spins_says_nothing():
    assert state(CALLING, title="✳ topic", was=State.WORKING) == "working"
    assert state([], title="✳ topic") == "unknown"


def test_a_spinner_that_stops_with_nothing_written_is_a_dialog_only_where_the_screen_shows_one():
    stopped = {"title": "✳ topic", "title_spins": True, "was": State.WORKING}
    assert state([PROMPT], **stopped) == "unknown"
    assert state([PROMPT], **stopped, request="permission") == "waiting permission"
    assert state([PROMPT], **stopped, is_at_prompt=True) == "idle interrupted"
    assert state([PROMPT], **stopped | {"was": State.WAITING}) == "unknown"


def test_a_shared_turn_that_began_before_the_process_is_not_its_own():
    main = track(*ANSWERED)
    for began, is_own in ((main.prompted_at - 1, True), (main.prompted_at + 0.001, False)):
        file = SessionFile(1, "s", status="idle", started_at=began * 1000)
        facts = {"agents": [], "tools": [], "status_at": main.last_at, "is_shared": True}
        assert bool(judge(Evidence(now=EPOCH + 99, main=main, file=file, **facts)).event_at) == is_own


def test_anothers_open_turn_is_no_reason_to_doubt_an_idle_status():
    just_begun = {"status_at": EPOCH - 1, "after": -10}
    assert state([PROMPT], "idle", **just_begun) == "working"
    assert state([PROMPT], "idle", **just_begun, is_shared=True) == "idle"


def test_a_transcript_under_another_sessions_name_is_a_copy_however_fresh():
    assert state(CALLING, may_be_abandoned=True) == "working"
    assert state(CALLING, may_be_abandoned=True, is_renamed=True) == "unknown"


def test_the_end_of_a_shared_transcript_counts_only_for_the_process_that_then_came_to_rest():
    end = track(*ANSWERED).last_at

    def has_answered(status_at):
        return verdict_on(ANSWERED, "idle", status_at=status_at, is_shared=True).event_at is not None

    assert [has_answered(end + later) for later in (-30, 0.1, 30)] == [False, True, False]
    resting = {"title": "✳ topic", "title_spins": True, "status_at": None, "is_shared": True}
    assert state(CALLING, **resting, title_at=end - 30) == "unknown"
    assert state(ANSWERED, **resting, title_at=end) == "idle"


def test_a_request_that_was_never_answered_is_esc_and_a_local_command_is_no_turn():
    request = {"type": "api-request", "querySource": "repl_main_thread"}
    assert state((PROMPT, request), "idle") == "idle interrupted"
    assert state((PROMPT, request, ANSWERED[1]), "idle") == "idle"
    assert state((*ANSWERED, user("<command-name>/rename</command-name>")), "idle") == "idle command"
    assert state((*ANSWERED, user("<command-name>/compact</command-name>")), "idle") == "idle"


def job(tempo, *, created, updated=0, parked=False, in_flight=None):
    stored = JobFile("working", tempo, in_flight, created_at=stamp(created), updated_at=stamp(updated))
    files = [SessionFile(9, "old", parked_job_id="j")] * parked
    return jobs.merge({"j": stored}, jobs.Daemon(True, {"j": Worker(1)}), files)[0]


def test_a_new_worker_is_not_idle_before_it_has_taken_up_its_prompt():
    assert state([], "idle", after=2, job=job("active", created=9)) == "working"
    assert state([], "idle", after=60, job=job("active", created=9)) == "idle"
    assert state(ANSWERED, "idle", after=-2, status_at=EPOCH + 5, job=job("active", created=0)) == "idle"


def test_a_parked_session_needs_nobody_while_its_worker_starts():
    parked = job("blocked", created=9, parked=True, in_flight=InFlight())
    assert state([], after=0, job=parked) == "suspended"
    assert state([], "idle", after=0.5, job=parked, was=State.SUSPENDED) == "suspended"
    assert state([], "busy", after=0.5, job=parked, was=State.SUSPENDED) == "working"
    assert state([], "idle", after=2, job=parked, was=State.SUSPENDED) == "idle"


def test_a_session_parked_with_work_is_not_idle_before_a_slow_worker_has_taken_that_over():
    parked = job("blocked", created=9, parked=True)
    assert state([], after=20, job=parked) == "suspended"
    assert state([], "idle", after=5, job=parked, was=State.SUSPENDED) == "suspended"
    assert state([], "idle", after=20, job=parked, was=State.SUSPENDED) == "idle"


@pytest.mark.parametrize(("stored", "is_finished"), [("working", False), ("stopped", True)])
def test_a_job_that_was_just_parked_has_not_finished_for_want_of_a_supervisor(stored, is_finished):
    parked = SessionFile(9, "old", parked_job_id="j")
    assert jobs.merge({"j": JobFile(stored)}, jobs.Daemon(), [parked])[0].is_finished == is_finished


def test_a_job_that_is_blocked_after_an_answer_needs_you():
    assert state(ANSWERED, "idle", job=job("blocked", created=-1, updated=9)) == "waiting question"
    assert state(ANSWERED, "idle", job=job("blocked", created=9, updated=9)) == "idle"


@pytest.mark.parametrize(
    ("records", "has_finished"),
    [
        (ANSWERED, True),
        ((*ANSWERED, turn_end()), True),
        ((*CALLING, result("c1"), turn_end()), True),
        ((), False),
        ((PROMPT,), False),
        ((*ANSWERED, turn_end(1)), False),
        ((*ANSWERED, notice("a1", status="killed")), False),
        ((*ANSWERED, user("<bash-input>ls</bash-input>"), user("<bash-stdout></bash-stdout>")), False),
    ],
)
def test_only_an_answer_is_a_finish(records, has_finished):
    verdict = verdict_on(records, "idle")
    assert (verdict.state, verdict.event_at is not None) == (State.IDLE, has_finished)


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


def test_a_queued_prompt_is_work_until_it_has_run_or_is_withdrawn():
    queued = (PROMPT, queue("enqueue", "Next"), ANSWERED[1], turn_end())
    assert state(queued, "idle", after=30) == "working"
    assert state((*queued, queue("dequeue")), "idle", after=3) == "working"
    assert state((*queued, queue("popAll", "Next")), "idle", after=1) == "idle"
    assert (
        state(
            (*queued, queue("dequeue"), user("Next"), response("m2", text(), stop="end_turn")),
            "idle",
            after=1,
        )
        == "idle"
    )
    assert state(queued, "idle", after=1, started=EPOCH + 9) == "idle"


def test_a_status_that_lands_late_gets_its_grace_from_then():
    assert state(ANSWERED, "idle", after=2, was=State.WORKING, status_seen_at=EPOCH + 11.9) == "working"


def test_a_prompt_that_is_newer_than_the_status_is_work():
    assert state((at(11, PROMPT),), "idle", after=2) == "working"


def test_a_prompt_in_the_arguments_is_work_until_it_is_on_record():
    assert state([], "idle", after=20, has_first_prompt=True) == "working"
    assert state(ANSWERED, "idle", after=20, has_first_prompt=True) == "idle"


def test_a_lead_rests_when_its_teammates_do():
    spawn = response("m1", use("c1", "Agent")), result("c1", name="rita", is_splitpane=True)
    spawned = (PROMPT, *spawn, ANSWERED[1])
    message = '<teammate-message teammate_id="rita">\n{"type":"idle_notification"}\n</teammate-message>'
    heard = (*spawned, user(message), response("m3", text(), stop="end_turn"))
    busy = {"status_at": EPOCH}
    assert state(spawned, "busy", **busy) == "working"
    assert state(spawned, "busy", teammates={"rita": False}, **busy) == "working"
    assert state(heard, "busy", **busy) == "idle"
    assert state(heard, "busy", teammates={"rita": False, "sam": True}, **busy) == "working"
    assert state((*heard, user("More")), "busy", **busy) == "working"
