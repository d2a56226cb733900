import json
from datetime import UTC, datetime

import pytest

from ccmux.model.session import Session
from ccmux.sources.codex.formats.state import describe, without_title
from ccmux.sources.codex.formats.thread import Thread, families
from ccmux.sources.codex.formats.titles import Title

BEGAN = 1_800_000_000
REPLY = [{"type": "agent_message", "message": "Done."}, {"type": "task_complete"}]
START = {"type": "task_started"}
GOAL_START = START | {"turn_attribution": {"turn_trigger": "goal"}}


def thread_of(*payloads, **meta):
    """A record each 10 ms. A number is a pause."""
    thread, at = Thread(), BEGAN
    for kind, payload in [("session_meta", meta), *(("event_msg", payload) for payload in payloads)]:
        at += 0.01 if isinstance(payload, dict) else payload
        if isinstance(payload, dict):
            stamp = datetime.fromtimestamp(at, UTC).isoformat()
            thread.apply(json.dumps({"type": kind, "timestamp": stamp, "payload": payload}).encode())
    return thread


def session_of(thread, after=60):
    return describe(Session(), thread, {}, Title(), None, thread.last_at + after)


def call(name, output=None, **arguments):
    start = {"type": "function_call", "name": name, "call_id": name, "arguments": json.dumps(arguments)}
    return [start, *([{"type": "function_call_output", "call_id": name, "output": output}] * bool(output))]


def printed(**result):
    text = json.dumps({"chunk_id": "5c", "wall_time_seconds": 0.5} | result, separators=(",", ":"))
    return [{"type": "input_text", "text": part} for part in ("Script completed\nOutput:\n", text)]


@pytest.mark.parametrize(("tokens", "percent"), [(9_000, 0), (20_050, 3), (200_050, 76), (300_000, 100)])
def test_the_context_is_what_codex_itself_shows(tokens, percent):
    info = {"last_token_usage": {"total_tokens": tokens}, "model_context_window": 258_400}
    context = thread_of({"type": "token_count", "info": info}).context
    assert (context.tokens, context.window, context.percent) == (tokens, 258_400, percent)


@pytest.mark.parametrize(
    "payloads",
    [
        [GOAL_START, *REPLY, GOAL_START, *REPLY],
        [GOAL_START, *REPLY, START, *REPLY],
        [{"type": "thread_goal_updated", "goal": {"status": "active"}}, START, *REPLY, START, *REPLY],
        [START, {"type": "thread_goal_updated", "goal": {"status": "active"}}, *REPLY],
    ],
)
def test_a_goal_has_finished_only_once_no_turn_follows(payloads):
    thread = thread_of(*payloads)
    between, after = session_of(thread, after=0.5), session_of(thread)
    assert (between.state, between.event_at) == ("working", None)
    assert between.since == pytest.approx(BEGAN, abs=0.04)
    assert (after.state, after.event_at) == ("idle", thread.last_at)


@pytest.mark.parametrize(
    "payloads",
    [
        [GOAL_START, *REPLY, 30, START, *REPLY],
        [GOAL_START, {"type": "turn_aborted"}],
        [GOAL_START, {"type": "thread_goal_updated", "goal": {"status": "complete"}}, *REPLY],
    ],
)
def test_after_a_goal_a_turn_ends_at_once(payloads):
    assert session_of(thread_of(*payloads), after=0).state == "idle"


RUNNING = "Wall time: 1 seconds\nProcess running with session ID 47\nOutput:\n"
EXITED = "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\n"


@pytest.mark.parametrize(
    ("first", "then", "is_left"),
    [
        (RUNNING, [], True),
        (RUNNING, call("write_stdin", RUNNING + EXITED, session_id=47), True),
        (RUNNING, call("write_stdin", "aborted by user", session_id=47), True),
        (RUNNING, call("write_stdin", EXITED, session_id=48), True),
        (RUNNING, call("write_stdin", EXITED, session_id=47), False),
        (RUNNING, call("write_stdin", "write_stdin failed: Unknown process id 47", session_id=47), False),
        (RUNNING, [{"type": "exec_command_end", "process_id": "47"}], False),
        (EXITED + RUNNING, [], False),
        (EXITED + '{"session_id": 47}', [], False),
        (printed(session_id=47), [], True),
        (printed(session_id=47), call("write_stdin", printed(exit_code=1), session_id=47), False),
        (printed(exit_code=0, output=printed(session_id=47)[1]["text"]), [], False),
    ],
)
def test_a_command_is_in_the_background_from_its_receipt_to_its_end(first, then, is_left):
    session = session_of(thread_of(START, *call("exec_command", first, cmd="make"), *then, *REPLY))
    assert [tool.summary for tool in session.background] == ["make"] * is_left


@pytest.mark.parametrize(
    ("meta", "role"),
    [
        ({"parent_thread_id": "a"}, "default"),
        ({"parent_thread_id": "a", "source": {"subagent": "review"}}, "review"),
        ({"parent_thread_id": "a", "source": {"subagent": {"other": "guardian"}}}, "guardian"),
        ({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "a", "agent_role": "x"}}}}, "x"),
        ({"source": {"subagent": "review"}}, None),
    ],
)
def test_a_subagent_has_its_real_name_and_is_never_a_main_thread(meta, role):
    main = thread_of(START, source="cli")
    found = families({"a": main, "b": thread_of(START, **meta)})
    assert list(found) == ["a"]
    agents = describe(Session(id="a"), main, found["a"], Title(), None, BEGAN).agents
    assert [agent.type for agent in agents] == [role] * bool(role)


@pytest.mark.parametrize(
    ("calls", "state"),
    [
        (call("exec_command", cmd="make"), "working"),
        (call("exec_command", cmd="make", sandbox_permissions="require_escalated"), "unknown"),
        (call("exec_command", EXITED, cmd="make", sandbox_permissions="require_escalated"), "working"),
        (call("request_user_input"), "waiting"),
    ],
)
def test_with_no_title_to_go_by_a_turn_that_may_be_asking_is_not_called_working(calls, state):
    thread = thread_of(START, *calls)
    assert without_title(session_of(thread), [thread]).state == state


@pytest.mark.parametrize("answer", ["Done.", None])
def test_an_older_versions_turn_that_failed_after_some_words_has_not_finished(answer):
    thread = thread_of(START, REPLY[0], {"type": "task_complete", "last_agent_message": answer})
    assert (session_of(thread).event_at is not None) == (answer is not None)


def test_a_side_chat_at_work_keeps_its_session_working_but_is_no_agent():
    main = thread_of(START, *REPLY)
    side = thread_of(
        START, *call("exec_command", cmd="ls"), thread_source="tui_side_chat", forked_from_id="a"
    )
    session = describe(Session(), main, families({"a": main, "b": side})["a"], Title(), None, BEGAN)
    assert (session.state, session.agents, [tool.agent for tool in session.tools]) == ("working", (), [None])
