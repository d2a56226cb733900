"""The dashboard under Textual's pilot, on real panes and processes."""

import asyncio
import time
from functools import wraps

import pytest

from ccmux.dashboard.app import Dashboard, HelpScreen
from ccmux.live import Live
from ccmux.tmux.server import Server
from tests.support.world import PATIENCE


def synchronous(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


async def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not check():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)


def open_dashboard(world):
    live = Live(Server(world.socket), print, follow=True)
    live.look()
    world.callback(live.close)
    return Dashboard(live)


def rows(app):
    lines = ("".join(span.text for span in app.fleet.text_at(y)) for y in range(1, app.fleet.size.height))
    return [line for line in lines if line]


def labels(app):
    return [session.label for session in app.fleet.sessions]


@pytest.fixture
def fleet(tmux):
    idle, busy, asking = tmux.claude("docs"), tmux.claude("webapp"), tmux.claude("api")
    busy.work()
    busy.tasks(3, 7)
    reviewer = busy.launch("reviewer", "Read [bold]it[/]")
    busy.call("Grep", busy.launch("Explore", "Look \x1b[31m", reviewer), pattern="charge")
    asking.ask()
    return idle, busy, asking


@pytest.fixture
def app(tmux, fleet):
    return open_dashboard(tmux)


@synchronous
async def test_rows_at_80_by_24(app):
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        asking, busy, parent, child, idle = rows(app)
        assert asking.startswith("◆ permission") and idle.startswith("○ idle")
        assert all(part in busy for part in ("webapp", "%2", "opus-4-5", "10%", "3/7"))
        assert parent.startswith("  └ reviewer  Read [bold]it[/]") and "12%" in parent
        assert child.startswith("    └ Explore  Look [31m") and child.endswith("🔧 Grep charge")


@synchronous
async def test_moving_folding_and_choosing(app, world):
    async with app.run_test() as pilot:
        assert app.fleet.selected.label == "api"
        for key, label in zip(
            ("j", "down", "j", "k", "up", "G", "g", "j"),
            ("webapp", "docs", "docs", "webapp", "api", "docs", "api", "webapp"),
            strict=True,
        ):
            await pilot.press(key)
            assert app.fleet.selected.label == label
        await pilot.press("space")
        assert len(rows(app)) == 3
        pane = app.fleet.selected.pane
        await pilot.press("enter")
        await eventually(lambda: app.return_value)
    assert app.return_value.pane == pane == world.format("#{pane_id}")


@synchronous
async def test_the_list_follows_the_selection_and_the_size(app):
    async with app.run_test(size=(80, 8)) as pilot:
        await pilot.pause()
        assert "docs" not in "".join(rows(app))
        await pilot.press("G")
        assert "docs" in rows(app)[-1]
        await pilot.resize_terminal(40, 24)
        await eventually(lambda: len(rows(app)) == 5 and max(map(len, rows(app))) < 40)


@synchronous
async def test_the_selection_stays_on_its_session_when_rows_move(app, fleet):
    async with app.run_test():
        fleet[2].status("busy")
        fleet[0].ask()
        await eventually(lambda: labels(app) == ["docs", "webapp", "api"])
        assert app.fleet.selected.label == "api"
        fleet[2].kill()
        await eventually(lambda: app.fleet.selected.label == "webapp")


@synchronous
async def test_filtering(app):
    async with app.run_test() as pilot:
        await pilot.press("slash", *"explore", "enter")
        await eventually(lambda: labels(app) == ["webapp"])
        await pilot.press("slash", "q")
        await eventually(lambda: app.empty.display and "Nothing matches" in str(app.empty.content))
        await pilot.press("escape")
        await eventually(lambda: len(labels(app)) == 3)


@synchronous
async def test_hiding_help_and_quitting(app, tmux):
    async with app.run_test() as pilot:
        await pilot.press("h")
        await eventually(lambda: labels(app)[-1] == "api")
        assert [one["label"] for one in tmux.sessions() if one["hidden"]] == ["api"]
        await pilot.press("h")
        await eventually(lambda: labels(app)[0] == "api")
        await pilot.press("question_mark")
        assert isinstance(app.screen, HelpScreen)
        await pilot.press("q")
        assert not isinstance(app.screen, HelpScreen) and app.return_code is None
        await pilot.press("q")
    assert (app.return_code, app.return_value) == (0, None)


@synchronous
async def test_the_preview_in_colour_and_the_timeline(app, tmux, fleet):
    async with app.run_test(size=(160, 40)) as pilot:
        await pilot.press("p")
        tmux.write_to(fleet[2].pane, "\x1b[31m[bold]Proceed?\x1b[0m")
        await eventually(lambda: app.detail.has_class("pane") and app.detail.text.plain.endswith("Proceed?"))
        assert "[bold]Proceed?" in app.detail.text.plain
        assert app.detail.text.spans[-1].style.color.number == 1
        await pilot.press("j", "t")
        await eventually(lambda: "BY AGENT TYPE" in app.detail.text.plain)


@synchronous
async def test_the_mouse(app, world):
    async with app.run_test() as pilot:
        await pilot.pause()
        await pilot.click(app.fleet, offset=(5, 3))
        assert app.fleet.selected.label == "webapp"
        await pilot.double_click(app.fleet, offset=(5, 5))
        await eventually(lambda: app.return_value)
    assert [session["pane"] for session in world.sessions() if session["label"] == "docs"] == [
        app.return_value.pane
    ]


@synchronous
async def test_with_no_session_it_says_what_to_do_until_one_starts(world):
    app = open_dashboard(world)
    async with app.run_test() as pilot:
        await pilot.press("j", "h", "t", "space", "enter")
        assert "Start one with `claude`" in str(app.empty.content)
        world.claude_outside()
        await eventually(lambda: not app.empty.display)
        await pilot.press("enter")
        await eventually(lambda: "not in a pane" in str(app.hints.content))
