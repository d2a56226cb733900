"""Which of the daemon's threads each pane shows, where its title has no name."""

from itertools import product
from types import SimpleNamespace

import pytest

from ccmux.model.screen import Pane
from ccmux.sources.codex.fleet import Fleet
from ccmux.sources.codex.formats.commandline import Invocation, read_arguments
from ccmux.sources.codex.formats.matching import Candidate, possible
from ccmux.sources.codex.formats.origin import Base, Origin
from ccmux.sources.codex.formats.thread import Thread, Turn
from ccmux.sources.codex.formats.titles import Layout, read_title
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.sessions import Sessions
from ccmux.sources.common.followers import Followers
from ccmux.system.process_readers.base import Process

NAMELESS = Layout(has_name=False)
ASKS = "[ ! ] Action Required | "


def key(made_at):
    return f"{made_at * 1000:012x}"


def fleet_of(titles, threads, *, fresh=(), layout=None, unnamed=(), name=None):
    """Panes and threads go by the second in which each began. A thread's name is that too, or `name`."""

    def worker(pid, held):
        return Worker(Process(pid, "codex", (), pid, None, False), held)

    def rollout(origin):
        return SimpleNamespace(thread=Thread(origin), path="rollout", is_behind=False, failure=None)

    origins = {key(at): Origin(created=at, **{"cwd": "/app"} | more) for at, more in threads.items()}
    held = dict.fromkeys(origins, "rollout") | dict.fromkeys(map(key, fresh))
    return Fleet(
        rollouts={one: rollout(origin) for one, origin in origins.items()},
        panes={at: Pane(id=at, pid=at, title=title) for at, title in titles.items()},
        viewers={
            at: Viewer(worker(at, {}), Invocation(), "", layout or Layout(), "/app", "/app") for at in titles
        },
        daemons={"": worker(1, held)},
        homes={"": SimpleNamespace(names={key(at): name or str(at) for at in threads if at not in unnamed})},
    )


def shown(titles, threads, *, before=None, **more):
    fleet = fleet_of(titles, threads, **more)
    pools = fleet.pools(fleet.candidates(0), dict.fromkeys(titles, before and key(before)))
    return [[int(one.id, 16) // 1000 for one in pool] for pool in pools.values()]


def test_by_default_no_name_means_no_thread():
    assert shown({100: "app", 200: "201 | app"}, {101: {}, 201: {}}, fresh=[300]) == [[], [201]]


def test_a_thread_that_a_goal_began_has_no_name_and_keeps_its_pane():
    goal = {"threads": {150: {}}, "unnamed": [150]}
    assert shown({100: "app", 200: "app"}, **goal, fresh=[201]) == [[150], []]
    assert shown({100: "app", 149: "app"}, **goal, fresh=[101]) == [[], [150]]
    assert shown({100: "app"}, **goal, fresh=[160], before=150) == [[]]  # after /new
    assert shown({100: "app"}, **goal, fresh=[120], before=150) == [[150]]
    assert shown({100: "app"}, **goal, fresh=[50]) == [[150]]


def test_a_first_name_reaches_the_title_and_the_disk_in_either_order():
    assert shown({100: "Fix | app"}, {150: {}}, unnamed=[150], before=150) == [[150]]
    assert shown({100: "Fix | app"}, {150: {}}, before=150) == [[]]
    named = Candidate("a", "Fix", "Fix the till", "/app", False, False, 0)
    assert possible(read_title("Fix the till | app", "/app"), ["/app"], [named], (), "a") == [named]


def test_with_a_side_chat_or_a_subagent_in_view_it_is_still_the_main_threads_pane():
    for other in ({"side_chat_of": key(101)}, {"role": "x", "parent_id": key(101)}):
        threads = {101: {}, 150: other}
        assert shown({100: "app", 200: "app"}, threads, fresh=[201]) == [[101], []]
        assert shown({100: "app"}, threads, fresh=[160]) == [[]]
        assert shown({100: "101 | app", 200: "app"}, threads) == [[101], []]
        assert shown({200: "app"}, threads) == [[]]  # as in `codex agents`


def test_a_side_chat_with_a_name_of_its_own_is_part_of_its_main_thread():
    assert shown({100: "150 | app"}, {101: {}, 150: {"side_chat_of": key(101)}}) == [[101]]


def test_a_title_that_never_has_a_name_goes_by_elimination():
    titles = {100: "app | gpt", 200: "app | gpt"}
    assert shown(titles, {50: {}, 101: {}}, fresh=[201], layout=NAMELESS) == [[101], []]
    assert shown(titles, {101: {}, 900: {}}, layout=NAMELESS) == [[101], [900]]
    assert shown(titles, {101: {}, 201: {}, 900: {}}, layout=NAMELESS) == [[101, 900], [201, 900]]


@pytest.mark.parametrize(
    ("other", "thread", "fresh", "has_cleared"),
    [
        ("app", 101, 200, True),
        ("101 | app", 101, 200, False),
        ("app", 50, 200, False),
        ("app", 101, 102, False),
    ],
)
def test_a_pane_has_cleared_only_if_it_can_have_left_a_turn_behind(other, thread, fresh, has_cleared):
    fleet = fleet_of({100: "app", 90: other}, {thread: {}}, fresh=[fresh])
    fleet.rollouts[key(thread)].thread.last_at = 150
    assert fleet.has_cleared(100, 300) == has_cleared


def test_a_task_of_the_same_name_elsewhere_cannot_be_showing_the_cleared_thread():
    fleet = fleet_of({100: "app", 90: "101 | other"}, {101: {}}, fresh=[200])
    fleet.viewers[90] = fleet.viewers[90]._replace(cwd="/other")
    fleet.rollouts[key(101)].thread.last_at = 150
    assert fleet.has_cleared(100, 300)


@pytest.mark.parametrize(
    ("other", "is_the_others"),
    [
        ({"invocation": read_arguments(["codex", "resume"])}, False),
        ({"began_in": "/other", "cwd": "/other"}, False),
        ({"cwd": "/other"}, True),
        ({"began_in": "/other", "cwd": "/other", "other_cwds": frozenset({"/app"})}, True),
    ],
)
def test_a_thread_is_the_panes_that_began_just_before_only_if_that_can_have_made_it(other, is_the_others):
    fleet = fleet_of({100: "⠋ Go | app", 200: "Go | app"}, {101: {}, 210: {}}, name="Go")
    fleet.viewers[200] = fleet.viewers[200]._replace(**other)
    old, new = fleet.candidates(0)[100]
    candidates = dict.fromkeys(fleet.viewers, (old, new := new._replace(is_main_in_turn=True)))
    assert fleet.pools(candidates, dict.fromkeys(fleet.viewers))[100] == [old if is_the_others else new]


class Watcher:
    """Of the pane that began at 100, from one look to the next."""

    def __init__(self, resumes=None):
        self._followers, self._invocation = Followers(None), Invocation(resumes=resumes)
        self.sessions = Sessions(self._followers, lambda _: None)

    def look(self, now, titles, threads, *, working=(), turns=1, **more):
        fleet = fleet_of(titles, threads, **more)
        fleet.viewers[100] = fleet.viewers[100]._replace(invocation=self._invocation)
        for at in working:
            thread = fleet.rollouts[key(at)].thread
            thread.turn, thread.turn_since, thread.turns = Turn.OPEN, at, turns
        self._followers.by_key = fleet.rollouts
        self.every = self.sessions.now(fleet, now)
        self.session = self.every[0]
        return self.session.id and int(self.session.id, 16) // 1000


@pytest.mark.parametrize(
    ("twin", "its_pane", "working"), [(50, {}, []), (150, {140: "150 | app"}, []), (150, {}, [150])]
)
@pytest.mark.parametrize("is_unloaded", [False, True])
def test_a_title_that_may_name_only_a_namesake_is_believed_after_a_wait(twin, its_pane, working, is_unloaded):
    watcher, titles, both = Watcher(), {100: f"{twin} | app"} | its_pane, {101: {}, twin: {"cwd": "/b/app"}}
    threads, lock = ({twin: both[twin]}, [101]) if is_unloaded else (both, [])
    for start in (200, 300):
        assert watcher.look(start, titles | {100: "101 | app"}, both, working=working) == 101
        for now in (start + 10, start + 12):
            shown = watcher.look(now, titles, threads, unnamed=[101], working=working, fresh=lock)
            assert (shown, watcher.session.cwd) == (None if is_unloaded else 101, "/app")
        assert watcher.sessions.clock.recheck_at == start + 13
    assert watcher.look(313, titles, threads, unnamed=[101], working=working) == twin


@pytest.mark.parametrize(
    ("thread", "resumes", "unnamed"), [(150, None, [60]), (50, key(50), [60]), (50, None, [])]
)
def test_but_at_once_if_it_made_or_resumed_that_thread_or_none_lacks_a_name(thread, resumes, unnamed):
    watcher, threads = Watcher(resumes), {thread: {}, 60: {}}
    assert watcher.look(200, {100: "app"}, threads, unnamed=unnamed) is None
    assert watcher.look(300, {100: f"{thread} | app"}, threads, unnamed=unnamed) == thread


def test_and_at_a_first_look():
    assert Watcher().look(200, {100: "50 | app"}, {50: {}, 60: {}}, unnamed=[60]) == 50


def test_a_title_that_names_its_own_thread_too_causes_no_wait():
    fleet = fleet_of({100: "Go | app"}, {50: {}, 60: {}, 101: {}}, unnamed=[60])
    twin, unnamed, own = fleet.candidates(0)[100]
    assert fleet.may_name_only_namesakes(100, [twin], [unnamed], own.id, set())
    assert not fleet.may_name_only_namesakes(100, [twin, own], [unnamed], own.id, set())
    assert fleet.may_name_only_namesakes(100, [twin], [own._replace(prompt="Go")], own.id, set())


def test_a_job_stays_listed_while_a_pane_only_may_be_showing_it():
    watcher, threads = Watcher(), {50: {}, 60: {}}
    watcher.look(200, {100: "app"}, threads, working=[50, 60])
    watcher.look(210, {100: "⠋ Go | app"}, threads, working=[50, 60], name="Go")
    watcher.look(220, {100: "⠋ Go | app"}, threads, working=[50, 60], name="Go")
    assert [one.id for one in watcher.every] == [None, key(50), key(60)]


def test_a_pane_keeps_its_first_thread_during_its_first_turn_when_a_namesakes_pane_has_gone():
    twins = {"titles": {100: "⠋ Go | app"}, "threads": {101: {}, 151: {}}, "name": "Go"}
    assert Watcher().look(200, **twins, working=[101, 151]) == 101
    assert Watcher().look(200, **twins, working=[101, 151], turns=2) is None
    assert Watcher().look(200, **twins, working=[151]) == 151


@pytest.mark.parametrize(("directory", "found"), [("/app", None), ("/other", 106)])
def test_two_panes_that_began_together_do_not_both_get_the_one_thread_still_at_work(directory, found):
    titles, threads = dict.fromkeys((100, 101), "⠋ Go | app"), {105: {"cwd": directory}, 106: {}}
    assert Watcher().look(200, titles, threads, working=[106], name="Go") == found


@pytest.mark.parametrize(("fork", "found"), [({}, [101, 150]), ({"cwd": "/other"}, [101])])
def test_the_thread_that_a_pane_has_left_by_a_fork_may_be_another_panes(fork, found):
    threads = {101: {}, 150: {"base": Base(key(101), 1, 1)} | fork}
    assert shown({100: "Go | app", 300: "Go | app"}, threads, name="Go")[1] == found


def test_a_pane_may_show_a_thread_that_has_no_rollout():
    watcher = Watcher()
    assert watcher.look(200, {100: "app | gpt"}, {101: {}}, fresh=[150], layout=NAMELESS) is None
    assert [thread.origin.created for thread in watcher.sessions.possible_threads(100)] == [101]


def test_a_forked_thread_is_not_that_of_a_pane_whose_title_does_not_name_it():
    threads, titles = {51: {}, 60: {"base": Base(key(51), 1, 1)}}, {100: "⠋ app", 50: "⠋ Go | app"}
    assert Watcher().look(400, titles, threads, working=[51], name="Go") is None


def singled_out(title, began, threads):
    """The directories, for the first of the panes that began there. One more pane has another name."""
    named = [Candidate(key(at), "Go", None, cwd, busy, busy, 0) for at, (cwd, busy) in enumerate(threads)]
    fleet = fleet_of(dict.fromkeys(range(len(began) + 1), f"{title}Go | app"), {})
    fleet.viewers = {at: one._replace(began_in=f"{began}z"[at]) for at, one in fleet.viewers.items()}
    named_by = dict.fromkeys(range(len(began)), named) | {len(began): [named[0]._replace(id="other")]}
    return {thread.cwd for thread in fleet.singled_out(0, named_by)}


def test_of_tasks_with_one_name_a_place_is_told_only_if_all_have_stayed_or_traded_places():
    """Each has begun in one directory and works in one. A move after its prompt leaves a thread behind."""
    for tasks in product(product("abc", "abc", [False, True]), repeat=3):
        began, now, _ = map(list, zip(*tasks, strict=True))
        left = [(first, False) for first, last, is_left in tasks if is_left and first != last]
        found = singled_out(ASKS, "".join(began), [*((cwd, True) for cwd in now), *left])
        if began == now:
            assert found == {now[0]}
        elif left or sorted(began) != sorted(now):
            assert not found, tasks


@pytest.mark.parametrize(
    ("title", "began", "found"),
    [(ASKS, "a", {"b"}), ("", "a", set()), (ASKS, "ab", set()), (ASKS, "ba", {"b"}), ("", "ba", set())],
)
def test_a_pane_may_have_resumed_another_thread_so_only_a_turn_that_asks_singles_one_out(title, began, found):
    assert singled_out(title, began, [("a", False), ("b", True)]) == found
