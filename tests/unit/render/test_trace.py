from ccmux.model.timeline import Call, Lane, Stretch, Timeline
from ccmux.render.trace import trace
from tests.support.values import timeline


def events(of, phase, *keys):
    return [
        tuple(one[key] for key in keys) for one in trace(of, "claude")["traceEvents"] if one["ph"] == phase
    ]


def test_slices_are_in_microseconds_from_the_start():
    assert events(timeline(), "X", "tid", "cat", "name", "ts", "dur", "args") == [
        (1, "agent", "main", 0, 30e6, {"description": ""}),
        (1, "agent", "main", 3630e6, 10e6, {"description": ""}),
        (1, "tool", "Read", 1e6, 2e6, {"summary": "cart.py", "failed": False}),
        (1, "tool", "db:query", 3632e6, 4e6, {"summary": "", "failed": True}),
        (2, "agent", "reviewer", 5e6, 20e6, {"description": "Review"}),
        (2, "tool", "Bash", 10e6, 10e6, {"summary": "pytest", "failed": False}),
    ]


def test_the_process_and_each_thread_are_named():
    assert events(timeline(), "M", "tid", "name", "args") == [
        (0, "process_name", {"name": "claude"}),
        (1, "thread_name", {"name": "main"}),
        (1, "thread_sort_index", {"sort_index": 1}),
        (2, "thread_name", {"name": "reviewer"}),
        (2, "thread_sort_index", {"sort_index": 2}),
    ]


def test_milestones_are_instants_and_the_context_is_a_counter():
    instants = [("prompt", 0), ("prompt", 3630e6), ("compaction", 3635e6), ("failure", 3640e6)]
    assert events(timeline(), "i", "name", "ts") == instants
    counts = [(0, {"tokens": 20_000}), (15e6, {"tokens": 80_000}), (3635e6, {"tokens": 900})]
    assert events(timeline(), "C", "ts", "args") == counts


def test_calls_that_overlap_go_on_threads_of_their_own():
    lane = Lane(None, [Stretch(0, 9)], [Call(0, 4, "a"), Call(2, 6, "b\x1b"), Call(4, 8, "c")])
    assert events(Timeline([lane], [], []), "X", "tid", "name") == [(1, "main"), (1, "a"), (1, "c"), (2, "b")]


def test_a_wait_is_a_slice_between_those_of_work():
    lane = Lane(None, [Stretch(0, 9)], [], waits=[Stretch(2, 6)])
    slices = events(Timeline([lane], [], []), "X", "cat", "ts", "dur")
    assert slices == [("agent", 0, 2e6), ("agent", 6e6, 3e6), ("wait", 2e6, 4e6)]
