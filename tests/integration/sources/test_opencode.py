"""What is particular to OpenCode: its shared store, and requests whose answers leave no trace."""

import sys
import time
from contextlib import closing

import pytest

from ccmux.model.restore import Reopening
from ccmux.sources.base import Inputs, Services
from ccmux.sources.opencode.archive import OpenCodeArchive
from ccmux.sources.opencode.source import OpenCodeSource
from ccmux.system.loop import Loop
from ccmux.system.processes import ProcessTable
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import take_snapshot
from tests.support.opencode import OpenCode
from tests.support.world import until

MAC = {"CCMUX_PORTABLE": "1"}


def states(tmux, env=None):
    return [line.split()[2] for line in tmux.ccmux("status", env=env).stdout.splitlines()[1:]]


def stamps(folder):
    return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_reading_changes_no_byte_with_its_journal_or_without(tmux):
    agent = OpenCode(tmux)
    agent.prompt("Find the quokka")
    agent.say()
    for _ in range(2):
        before = stamps(agent.folder)
        assert (
            "Done." in tmux.ccmux("show", agent.pane).stdout
            and "quokka" in tmux.ccmux("history", "quokka").stdout
        )
        assert stamps(agent.folder) == before
        agent.store.close()
    assert "opencode.db-wal" not in before


def test_a_schema_that_it_does_not_know_is_unknown_and_doctor_says_so(started):
    agent = OpenCode(started)
    agent.prompt()
    agent.shows(f"● opencode [0] · Task {agent.run}")
    agent.store.execute("ALTER TABLE message RENAME TO messages")
    until(lambda: agent.title, lambda title: not title.startswith("●"))
    assert states(started) == ["unknown"]
    assert "a format that ccmux does not know" in started.ccmux("doctor", check=False).stdout


def test_a_logged_request_is_no_wait_once_it_has_left_the_screen_even_under_auto(tmux):
    agent, auto = OpenCode(tmux, "asks"), OpenCode(tmux, "auto", arguments=["--auto"])
    for one in (agent, auto):
        one.prompt()
        one.call("webfetch", url="https://example.com")
        one.log("asking id=per_1 permission=webfetch")
    tmux.write_to(agent.pane, "┃  △ Permission required\r\n")
    until(lambda: states(tmux), ["waiting", "working"])
    tmux.write_to(auto.pane, "┃  △ Permission required\r\n")
    until(lambda: states(tmux), ["waiting", "waiting"])
    assert 'url: "https://example.com"' in tmux.ccmux("show", "asks").stdout
    assert "cannot answer a dialog of OpenCode's" in tmux.ccmux("answer", "asks", "yes", check=False).stderr
    tmux.write_to(agent.pane, "\x1b[2J")
    until(lambda: states(tmux), ["waiting", "working"])  # the most urgent first


@pytest.mark.parametrize("arguments", [[], ["--auto"]])
def test_a_turn_that_asks_out_of_view_needs_the_user(tmux, arguments):
    agent, env = OpenCode(tmux, arguments=arguments), {"CCMUX_PORTABLE": ""}
    agent.prompt()
    agent.set_title("OpenCode")
    agent.ask(in_view=False)
    until(lambda: states(tmux, env), ["waiting"])
    assert "shows another conversation" in tmux.ccmux("interrupt", agent.pane, env=env, check=False).stderr


def test_what_is_undone_is_not_shown(tmux):
    agent = OpenCode(tmux)
    for word in ("right", "wrong"):
        agent.prompt()
        agent.say(word)
    last = "SELECT max(id) FROM message WHERE json_extract(data, '$.role') = 'user'"
    agent.store.execute(f"UPDATE session SET revert = json_object('messageID', ({last}))")
    shown = tmux.ccmux("show", agent.pane).stdout
    assert "right" in shown and "wrong" not in shown


def test_with_no_pairing_it_goes_by_the_title_and_two_that_fit_are_unknown(tmux):
    first, second = OpenCode(tmux), OpenCode(tmux)
    first.prompt(name="Fix")
    assert states(tmux, MAC) == ["working", "idle"]
    second.prompt(name="Fix")
    assert states(tmux, MAC) == ["unknown", "unknown"]


def test_without_opencode_none_of_its_code_is_imported(tmux):
    tmux.claude()
    for command in ("status", "history"):
        imports = tmux.run(sys.executable, "-v", "-m", "ccmux", "-S", tmux.socket, command).stderr
        assert "ccmux.sources.claude.source" in imports
        assert "sqlite3" not in imports and "ccmux.sources.opencode.formats" not in imports


def test_a_row_of_an_unknown_form_spoils_only_its_own_conversation(tmux):
    odd, other = OpenCode(tmux, "odd"), OpenCode(tmux, "other")
    for agent in (odd, other):
        agent.prompt()
    change = "UPDATE message SET data = json_set(data, '$.time.completed', json('{}')) WHERE session_id = ?"
    odd.store.execute(change, (odd.session_id,))
    assert states(tmux) == ["working", "unknown"]


def test_a_first_prompt_is_work_before_its_name_and_its_line_in_the_log(tmux):
    agent = OpenCode(tmux)
    agent.log = agent.set_title = lambda _: None
    agent.prompt(name="New session - today")
    assert states(tmux) == ["working"]


@pytest.mark.parametrize(
    ("shown", "given", "wanted"),
    [("review", None, "review"), (None, "review", "review"), ("build", "plan", "build")],
)
def test_it_comes_back_as_the_agent_that_may_do_less(tmux, shown, given, wanted):
    agent = OpenCode(tmux)
    agent.prompt()
    ref, flags = f"{agent.folder}/opencode.db#{agent.session_id}", ("--agent", given) if given else ()
    before = Reopening(
        program="opencode", id="a", directory="/", transcript=ref, flags=flags, shown_mode=shown
    )
    assert OpenCodeArchive().as_it_ended(before, None).flags == ("--agent", wanted)


@pytest.mark.parametrize(
    ("shown", "is_hidden", "is_kept"),
    [(None, False, True), ("build auto", False, True), ("build", False, False), ("build auto", True, False)],
)
def test_it_approves_everything_again_only_if_it_still_did(shown, is_hidden, is_kept):
    before = Reopening(
        program="opencode",
        id="a",
        directory="/",
        transcript="/no#a",
        flags=("--auto",),
        shown_mode=shown,
        is_mode_hidden=is_hidden,
    )
    after = OpenCodeArchive().as_it_ended(before, None)
    assert ("--auto" in after.flags, after.skips_permissions) == (is_kept, is_kept)


def test_with_no_store_the_source_sleeps_once_the_start_is_over(tmux, monkeypatch):
    agent = OpenCode(tmux)
    agent.store.close()
    (agent.folder / "opencode.db").unlink()
    panes = {pane.id: pane for pane in take_snapshot(Server(str(tmux.socket))).panes}
    with closing(Loop()) as loop, closing(OpenCodeSource(Services(loop))) as source:
        source.update(Inputs(panes=panes))
        age = time.time() - ProcessTable().read(panes[agent.pane].pid).started
        monkeypatch.setattr("ccmux.sources.opencode.viewer._LONGEST_START", age + 0.3)
        steps, deadline = 0, time.monotonic() + 1
        while (left := deadline - time.monotonic()) > 0:
            assert source.step().sessions
            loop.wait(left)
            steps += 1
    assert steps < 10
