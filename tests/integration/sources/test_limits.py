"""Usage limits and cost, from `statusline` and from Codex's rollouts to where they are shown."""

import json
import os
import re
import time

import pytest

from ccmux.demo.codex_scribe import CodexScribe
from tests.support.codex import Codex
from tests.support.hosts import add_hosts
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World, until


def tell(world, claude, percent, *, resets_in=3000, **more):
    window = {"used_percentage": percent, "resets_at": round(time.time() + resets_in)}
    given = {
        "session_id": claude.session_id,
        "transcript_path": str(claude.transcript),
        "session_name": "Secret",
    }
    text = json.dumps(given | {"rate_limits": {"five_hour": window}} | more)
    assert world.run(CCMUX, "statusline", "--", "cat", input=text, stdin=None).stdout == text


def hear(thread, percent, family="codex"):
    window = {"used_percent": percent, "window_minutes": 10080, "resets_at": round(time.time()) + 9000}
    thread.record(
        "event_msg",
        type="token_count",
        rate_limits={"limit_id": family, "primary": window, "secondary": None},
    )


def used(world):
    return {one["label"]: [limit["percent"] for limit in one["limits"] or ()] for one in world.sessions()}


def segment(world):
    return re.sub(r"#\[[^]]*]| ↻[^%]*?\d\d:\d\d", "", world.format("#{E:@ccmux_limits}"))


def test_accounts_stay_apart_and_an_old_figure_does_not_win(started):
    first, second = started.claude("one"), started.claude("two")
    work = started.claude("work", config=started.home / ".claude-work")
    for claude, percent in ((first, 82.5), (second, 29), (work, 12)):
        tell(started, claude, percent, cost={"total_cost_usd": percent / 10})
    assert used(started) == {"one": [82.5], "two": [82.5], "work": [12]}
    assert [one["cost"] for one in started.sessions()] == [8.25, 2.9, 1.2]
    until(lambda: segment(started), "claude 5h 82%")
    top = Terminal(started, CCMUX, "-S", started.socket, "top", size=(80, 24))
    top.shows("claude  5h 82%", "claude-work  5h 12%", "$8.25")
    stored = list((started.home / ".local/state/ccmux/usage").iterdir())
    assert {path.stat().st_mode & 0o777 for path in stored} == {0o600}
    assert not any(re.search("Secret|home", path.read_text()) for path in stored)


def test_a_window_that_has_reset_goes_by_itself(started):
    claude = started.claude()
    until(lambda: tell(started, claude, 97, resets_in=3) or segment(started), "5h 97%")
    until(lambda: segment(started), "")
    assert started.sessions()[0]["limits"] is None


def test_a_window_that_is_told_is_no_guess(tmux):
    claude = tmux.claude()
    claude.prompt()
    claude.say()
    [before] = tmux.sessions()
    tell(tmux, claude, 1, model={"id": before["model"]}, context_window={"context_window_size": 300_000})
    assert tmux.sessions()[0]["context"]["window"] == 300_000 != before["context"]["window"]


def test_codex_has_the_figures_of_threads_that_have_ended_and_keeps_families_apart(started):
    hear(CodexScribe(started.home / ".codex", "/elsewhere"), 63)
    codex = Codex(started)
    codex.prompt()
    hear(codex, 41)
    hear(codex, 88, "codex_spark")
    until(lambda: segment(started), "codex_spark 7d 88%  7d 63%")
    assert used(started) == {"webapp": [63]}


def test_a_hosts_figures_arrive(tmux):
    with World() as far:
        tell(far, far.claude_outside(), 91)
        tell(tmux, tmux.claude(), 55)
        add_hosts(tmux, far, "box")
        tmux.ccmux("start")
        until(lambda: segment(tmux), "box:claude 5h 91%  claude 5h 55%")


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"session_id": "../x", "rate_limits": 3}', "x" * 3_000_000], ids=len
)
def test_the_users_line_shows_whatever_the_input(world, text):
    assert world.run(CCMUX, "statusline", "--", "cat", input=text, stdin=None).stdout == text
    assert not [path for path in world.home.rglob("*") if path.is_file()]


def test_it_shows_with_nowhere_to_write_and_old_files_are_tidied(world):
    claude, folder = world.claude_outside(), world.home / ".local/state/ccmux/usage"
    folder.parent.mkdir(parents=True)
    folder.touch()
    tell(world, claude, 5)
    folder.unlink()
    folder.mkdir()
    (old := folder / "old.session").touch()
    os.utime(old, (1, 1))
    tell(world, claude, 5)
    assert sorted(path.suffix for path in folder.iterdir()) == [".account", ".session"]


def test_the_setting_that_doctor_prints_runs_the_users_own(world):
    world.config.mkdir()
    own = {"type": "command", "command": "read -r _; echo 'my  $line' é", "padding": 2}
    (world.config / "settings.json").write_text(json.dumps({"statusLine": own}))
    [line] = re.findall('"statusLine".*', world.ccmux("doctor", check=False).stdout)
    (world.config / "settings.json").write_text(f"{{{line}}}")
    setting = json.loads(f"{{{line}}}")["statusLine"]
    assert (world.run("sh", "-c", setting["command"]).stdout, setting["padding"]) == ("my  $line é\n", 2)
    assert "gives ccmux the usage limits" in world.ccmux("doctor", check=False).stdout
