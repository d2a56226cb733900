"""What is running, from the records of one transcript."""

import gc
from enum import Enum
from itertools import chain

import pytest

from ccmux.model.session import Tasks
from ccmux.sources.claude.formats.transcript.tracker import Turn
from tests.support.records import (
    EPOCH,
    agent,
    agents_of,
    at,
    notice,
    notice_text,
    receipt,
    response,
    result,
    text,
    tools_of,
    track,
    turn_end,
    use,
    user,
)

LAUNCHED = (response("m1", agent("c1", "reviewer")), receipt("c1", "a1"))
INTERRUPT = user([text("[Request interrupted by user for tool use]")])


def test_both_tool_names_start_agents_and_neither_is_a_tool():
    tracker = track(response("m1", agent("c1", "reviewer"), use("c2", "Task"), use("c3")))
    assert (agents_of(tracker), tools_of(tracker)) == (["general-purpose", "reviewer"], ["Bash"])


def test_results_match_by_id_whatever_comes_between():
    calls = response("m1", agent("c1", "evaluator"), agent("c2", "reviewer"), use("c3"))
    assert agents_of(track(calls, result("c3"), {"type": "mode"}, result("c2"))) == ["evaluator"]


def test_a_launch_receipt_keeps_the_agent_running_through_later_turns():
    later = (
        response("m2", text(), stop="end_turn"),
        turn_end(1),
        user("More"),
        response("m3", text()),
        INTERRUPT,
    )
    assert agents_of(track(*LAUNCHED, *later)) == ["reviewer"]


def test_run_in_background_decides_nothing():
    call = response("m1", use("c1", "Agent", run_in_background=True))
    assert agents_of(track(call, result("c1", status="completed"))) == []


@pytest.mark.parametrize(
    "carrier",
    [
        notice("a1"),
        notice(call="c1"),
        notice("other", "a1", status="stopped"),
        user(notice_text("a1", status="killed")),
        user([text(notice_text("a1", status="failed"))]),
        user("A task has ended:\n" + notice_text("a1"), isMeta=True),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": notice_text("a1")}},
        result("c9", task_id="a1", task_type="local_agent"),
        result("c9", retrieval_status="success", task={"task_id": "a1", "status": "completed"}),
    ],
)
def test_any_carrier_and_either_id_ends_it(carrier):
    assert agents_of(track(*LAUNCHED, carrier)) == []


@pytest.mark.parametrize(
    "quotation",
    [
        user("What does this mean?\n" + notice_text("a1")),
        result("c9", content=notice_text("a1")),
        response("m2", text(notice_text("a1"))),
        notice("a2", prose="<result>I saw <task-id>a1</task-id></result>"),
        notice("a2", prose=f"<result>{notice_text('x')}\n{notice_text('a1')}</result>\n"),
        notice("a1", status=None, prose="<event><status>completed</status></event>"),
        notice("a1", status="running"),
        {"type": "api-request-blob", "message": {"content": notice_text("a1")}},
    ],
)
def test_a_quoted_marker_is_data(quotation):
    assert agents_of(track(*LAUNCHED, quotation)) == ["reviewer"]


def test_a_notice_may_come_before_its_launch():
    assert agents_of(track(notice("a1"), *LAUNCHED)) == []


def test_a_resumed_agent_runs_until_its_next_notice_not_the_delivery_of_its_last():
    resumed = (*LAUNCHED, notice("a1"), result("c2", resumedAgentId="a1"), user(notice_text("a1")))
    assert agents_of(track(*resumed)) == ["reviewer"]
    assert agents_of(track(*resumed, notice("a1", call="c2"))) == []


def test_an_absent_count_means_zero_only_once_counts_have_been_seen():
    assert agents_of(track(*LAUNCHED, turn_end())) == ["reviewer"]
    assert agents_of(track(*LAUNCHED, turn_end(1), turn_end())) == []


def test_a_result_before_its_call_leaves_nothing_open():
    tracker = track(result("c1"), result("c2"), response("m1", use("c1"), agent("c2", "reviewer")))
    assert (agents_of(tracker), tools_of(tracker)) == ([], [])


@pytest.mark.parametrize("ending", [INTERRUPT, response("m2", text())])
def test_an_interrupt_or_a_new_response_ends_the_foreground(ending):
    tracker = track(response("m1", use("c1"), agent("c2", "reviewer")), ending)
    assert (agents_of(tracker), tools_of(tracker)) == ([], [])


def test_blocks_of_one_response_do_not_end_each_other():
    assert tools_of(track(response("m1", use("c1")), response("m1", use("c2", "Read")))) == ["Bash", "Read"]


def test_a_call_that_started_early_survives_its_own_response_and_ends_with_the_next_request():
    started = at(5, {"type": "call-started", "toolUseId": "c1", "name": "Bash"})
    request = {"type": "api-request", "querySource": "repl_main_thread"}
    assert tools_of(track(started, at(1, request), response("m1", text()))) == ["Bash"]
    assert tools_of(track(started, at(6, request | {"querySource": "compact"}))) == ["Bash"]
    assert tools_of(track(started, at(6, request), at(4, response("m1", use("c1"))))) == []


def test_a_failure_keeps_the_last_real_figures():
    failure = response("m2", text(), tokens=0, model="<synthetic>", isApiErrorMessage=True)
    tracker = track(response("m1", text(), tokens=500), failure)
    assert (tracker.turn, tracker.tokens, tracker.model) == (Turn.FAILED, 500, "claude-opus-4-5")
    assert track(failure, user("Again")).turn is Turn.OPEN


@pytest.mark.parametrize(
    ("details", "tokens"),
    [({"postTokens": 70}, 70), ({}, None), ({"postTokens": 70, "messagesSummarized": 2}, None)],
)
def test_compaction_replaces_the_figure(details, tokens):
    boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": details}
    assert track(response("m1", text()), boundary).tokens == tokens


def linked(uuid, parent, record):
    return record | {"uuid": uuid, "parentUuid": parent}


TWO_TURNS = (
    linked("p1", None, user("Go")),
    linked("r1", "p1", response("m1", text(), tokens=10)),
    linked("p2", "r1", user("More")),
    linked("r2", "p2", response("m2", use("c1"), tokens=900)),
    linked("r3", "r2", response("m2", use("c2"), tokens=900)),
)
COMMAND = {"type": "system", "subtype": "local_command", "content": "<command-name>/cost</command-name>"}
HOOK = {"type": "attachment", "attachment": {"type": "hook_success"}}


@pytest.mark.parametrize(
    ("later", "tokens"),
    [
        ([linked("x", "r1", COMMAND)], None),
        ([linked("x", "r1", user("<bash-input>ls</bash-input>"))], None),
        ([linked("x", None, user("From the start"))], None),
        ([linked("h", "r1", HOOK), linked("x", "h", user("Again"))], None),
        ([linked("x", "r1", user("Again")), linked("y", "x", response("m3", text(), tokens=20))], 20),
        ([linked("x", "r3", COMMAND)], 900),
        ([linked("x", "r3", user("Undone")), linked("y", "r3", COMMAND)], 900),
        ([linked("x", "unwritten", result("c1")), linked("y", "x", INTERRUPT)], 900),
        ([linked("h", "p2", HOOK), linked("x", "r2", INTERRUPT)], 900),
        ([at(2, linked("x", None, user("Written late")))], 900),
        ([user("With no link", uuid="x")], 900),
    ],
)
def test_a_record_that_hangs_from_before_the_last_response_voids_the_figure(later, tokens):
    assert track(*TWO_TURNS, *later).tokens == tokens


def test_a_subagents_records_say_nothing_of_the_main_chain():
    tracker = track(response("m1", text(), tokens=5), response("m2", use("c1"), tokens=9, isSidechain=True))
    assert (tracker.tokens, tools_of(tracker)) == (5, [])


def test_background_commands_last_until_their_notice():
    records = (response("m1", use("c1", command="serve")), result("c1", backgroundTaskId="b1"))
    assert [command.summary for command in track(*records).work.commands.values()] == ["serve"]
    assert not track(*records, notice("b1")).work.commands
    assert not track(*records, result("c2", shell_id="b1")).work.commands


def test_the_latest_todo_list_counts():
    todos = [
        {"status": "completed"},
        {"status": "in_progress", "activeForm": "Testing"},
        {"status": "pending"},
    ]
    tracker = track(
        response("m1", use("c1", "TodoWrite", todos=[])), response("m2", use("c2", "TodoWrite", todos=todos))
    )
    assert tracker.todos == Tasks(1, 3, "Testing")


def objects_in(value):
    """How many it holds, at any depth."""
    parts = vars(value).values() if hasattr(value, "__dict__") else gc.get_referents(value)
    if isinstance(value, dict):  # the collector may skip its keys
        parts = [*value, *value.values()]
    return 1 + sum(objects_in(part) for part in parts if not callable(part) and not isinstance(part, Enum))


def test_memory_is_bounded():
    def after(launches):
        runs = (
            (response(f"m{n}", agent(f"c{n}", "x")), receipt(f"c{n}", f"a{n}"), notice(f"a{n}"))
            for n in range(launches)
        )
        return track(*chain.from_iterable(runs))

    fewer, more = after(3000), after(6000)
    assert objects_in(fewer) == objects_in(more)
    assert more.work.forgotten_until is not None


def test_an_agent_that_waits_for_its_own_command_runs_until_its_next_notice():
    waits = '<summary>Agent "Test" is waiting on its own background work</summary>'
    paused = (
        *LAUNCHED,
        turn_end(1),
        notice("a1", prose=waits),
        user(notice_text("a1", prose=waits)),
        turn_end(),
    )
    assert agents_of(track(*paused)) == ["reviewer"]
    assert agents_of(track(*paused, notice("a1"))) == []
    quoted = '<summary>Agent "is waiting on its own background work" finished</summary>'
    assert agents_of(track(*LAUNCHED, notice("a1", prose=quoted))) == []


@pytest.mark.parametrize("wrap", [str, lambda words: [text(words)]])
def test_an_mcp_call_that_moved_to_the_background(wrap):
    receipt = 'MCP tool "ci/build" is still running after 120s. It was moved to the background as task k1 and'
    call = response("m1", use("c1", "mcp__ci__build"))
    moved = (call, result("c1", wrap(receipt)))
    assert [command.name for command in track(*moved).work.commands.values()] == ["mcp__ci__build"]
    assert not track(*moved, notice("k1")).work.commands
    assert not track(call, result("c1", wrap("The log says: " + receipt))).work.commands


MOVED = 'MCP tool "ci/build" is still running after 120s. It was moved to the background as task k1 and'


@pytest.mark.parametrize("tool", ["Read", "Grep", "mcp__files__read"])
@pytest.mark.parametrize(
    "quotation",
    [
        result("c1", MOVED),
        result("c1", [text(MOVED)]),
        result("c1", backgroundTaskId="b1"),
        result("c1", taskId="b1", timeoutMs=5),
        result("c1", taskId="b1", status="async_launched"),
        result("c1", resumedAgentId="a1"),
        result("c1", id="t", nextFireAt=(EPOCH + 50) * 1000),
        result("c1", scheduledFor=(EPOCH + 50) * 1000),
        result("c1", name="rita", is_splitpane=True),
    ],
)
def test_another_tools_receipt_starts_nothing(tool, quotation):
    tracker = track(response("m1", use("c1", tool)), quotation)
    assert (tracker.work.commands, agents_of(tracker), tracker.teammates) == ({}, [], {})
    assert tracker.schedules.next_due(None, EPOCH) is None


def test_without_its_call_a_receipt_in_words_needs_the_details_of_an_mcp_tool():
    assert not track(result("c1", MOVED, stdout=MOVED)).work.commands
    assert list(track(result("c1", [text(MOVED)]) | {"toolUseResult": [text(MOVED)]}).work.commands) == ["k1"]


def test_what_the_user_typed_or_ran_is_no_message_from_a_teammate_or_a_task():
    quoted = '<teammate-message teammate_id="rita">Hello</teammate-message>'
    assert track(user(f"<bash-stdout>{quoted}</bash-stdout>")).turn is Turn.OVER
    assert track(user(quoted, origin={"kind": "human"})).prompt == quoted
    assert agents_of(track(*LAUNCHED, user(notice_text("a1"), origin={"kind": "human"}))) == ["reviewer"]


def test_a_server_side_call_is_a_tool():
    call = response("m1", use("s1", "advisor") | {"type": "server_tool_use"}, stop="end_turn")
    answer = response("m1", {"type": "advisor_tool_result", "tool_use_id": "s1"}, stop="end_turn")
    assert (tools_of(track(call)), track(call).turn) == (["advisor"], Turn.OPEN)
    assert (tools_of(track(call, answer)), track(call, answer).turn) == ([], Turn.OPEN)


def test_retries_are_counted_until_a_response():
    first = {"type": "api-request", "querySource": "repl_main_thread", "tail": ["hash"]}
    again = first | {"tail": []}
    assert track(user("Go"), first, first).retries == 0
    assert track(user("Go"), first, again, again).retries == 2
    assert track(user("Go"), first, again, response("m1", text())).retries == 0
    assert track(user("Go"), {"type": "system", "subtype": "api_error", "retryAttempt": 3}).retries == 3


def test_a_recurring_schedule_is_due_again_until_it_is_deleted():
    made = (
        response("m1", use("c1", "CronCreate")),
        result("c1", id="t", recurring=True, nextFireAt=(EPOCH + 50) * 1000),
    )
    fired = at(50, {"type": "system", "subtype": "scheduled_task_fire", "taskId": "t", "cron": "* * * * *"})
    deleted = response("m2", use("c2", "CronDelete", id="t"))
    assert track(*made).schedules.next_due(None, EPOCH) == EPOCH + 50
    assert track(*made).schedules.next_due(EPOCH + 10, EPOCH) is None
    assert track(*made, fired).schedules.next_due(None, EPOCH) == (EPOCH + 50) // 60 * 60 + 60
    assert track(*made, fired, deleted).schedules.next_due(None, EPOCH) is None


def test_a_turn_is_recurring_from_a_monitors_event_until_the_user_speaks():
    event = user(notice_text("m", status=None, prose="<event>step</event>"))
    fired = {"type": "system", "subtype": "scheduled_task_fire"}
    assert track(event).is_recurring and track(fired, user("tick")).is_recurring
    assert not track(user(notice_text("b1"))).is_recurring
    assert not track(event, user("Go")).is_recurring
    assert not track(fired, user("tick"), user("Go")).is_recurring


def test_the_note_that_a_command_leaves_begins_no_turn_until_the_model_is_asked():
    def local(content):
        return at(9, {"type": "system", "subtype": "local_command", "content": content})

    command = (
        at(1, response("m1", text(), stop="end_turn")),
        local("<command-name>/context</command-name>"),
        local("<local-command-stdout>20k</local-command-stdout>"),
    )
    note = at(9, user("## Context Usage", isMeta=True))
    assert track(*command, note).turn is Turn.OVER
    assert track(*command, note, at(9, {"type": "api-request", "querySource": "sdk"})).turn is Turn.OPEN
    for prompt in (at(9, user("Go")), at(9, user(notice_text("a1"))), at(20, user("Hook", isMeta=True))):
        assert track(*command, prompt).turn is Turn.OPEN
