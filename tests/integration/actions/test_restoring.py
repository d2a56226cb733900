"""The record, `restore` and `resume`, across the end of a real tmux server."""

import json
import os
import random
import re
import signal
import stat
import sys
import time
from pathlib import Path

import pytest

from ccmux.engine.record import record_file
from ccmux.system.files import server_file
from tests.support.records import FIXTURES
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, is_alive, until

# It notes how it was called, and then lives as a session with the id that it was given.
RESUMER = """#!/bin/bash
printf '%s\\n' "$PWD|$CLAUDE_CONFIG_DIR|$*${ANTHROPIC_BASE_URL:+|$ANTHROPIC_BASE_URL}" >> ~/calls
folder=${CLAUDE_CONFIG_DIR:-~/.claude}/sessions; mkdir -p "$folder"
echo "{\\"pid\\":$$,\\"sessionId\\":\\"$2\\",\\"status\\":\\"idle\\"}" > "$folder/$$.json"
exec -a claude sleep 600
"""


@pytest.fixture(autouse=True)
def calls(world):
    (world.bin / "claude").write_text(RESUMER)
    (world.bin / "claude").chmod(0o755)
    (path := world.home / "calls").touch()
    return lambda: sorted(path.read_text(errors="surrogateescape").splitlines())


def recorded(world, part="open"):
    return {one.conversation.id: one for one in getattr(record_file(world.socket, print).load(), part)}


def talk(world, *arguments, **how):
    claude = world.claude(*arguments, **how)
    claude.work()
    claude.rest()
    until(lambda: claude.session_id in recorded(world))
    return claude


def reboot(world, config=""):
    monitor, server = world.monitor_pid, int(world.format("#{pid}"))
    world.tmux("kill-server")
    until(lambda: not is_alive(server) and not (monitor and is_alive(monitor)))
    until(lambda: not [one for one in world.sessions() if one["pid"]])
    world.start_tmux(config).ccmux("start")


def places(world):
    template = "#{session_name}|#{window_index}|#{pane_index}|#{pane_left}|#{?automatic-rename,,#W}"
    return {one["id"]: world.format(template, one["pane"]) for one in world.sessions() if one["pane"]}


def test_what_died_with_the_server_comes_back_in_its_place_once(started, calls):
    odd = 'it\'s #{a} ##[b] $c "d" \\e'
    flags = [
        "--mcp-config",
        '{"env":{"A":"SECRET"}}',
        "--add-dir",
        "/usr",
        "a SECRET prompt",
        "--effort=high",
    ]
    first = talk(started, odd, arguments=[*flags, "--dangerously-skip-permissions"])
    beside = started.new_pane("split-window", "-d", "-h", "-l", "30", "-t", first.pane)
    second = talk(started, "api", pane=beside, config=started.home / "work")
    second.clear()
    second.work()
    started.tmux("rename-window", "-t", first.pane, "x#y 'z'".replace("#", "##"))
    started.tmux("new-session", "-d", "-s", "back ##end", ";", "move-window", "-s", first.pane, "-t", "$1:7")
    ended, closed = talk(started, "ended"), talk(started, "closed")
    (ended.config / "history.jsonl").write_text(
        json.dumps({"display": "/exit", "timestamp": time.time() * 1000, "sessionId": ended.session_id})
    )
    ended.kill()
    started.tmux("kill-pane", "-t", closed.pane)
    until(lambda: set(recorded(started)), {first.session_id, second.session_id})
    before, path = places(started), Path(server_file(started.socket, "json"))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "SECRET" not in path.read_text()
    reboot(started)
    reboot(started, "set -g @ccmux-restore tell")
    Terminal(started).shows("2 conversations can be opened again")
    listing = started.ccmux("restore", "--dry-run").stdout
    assert "skips permissions" in listing and "given to --mcp-config, --add-dir" in listing and not calls()
    racers = [started.spawn_ccmux("restore") for _ in range(2)]
    assert [one.wait() for one in racers] == [0, 0] and places(started) == before
    kept = "--add-dir /usr --effort high --dangerously-skip-permissions"
    assert calls() == [
        f"{second.cwd}|{second.config}|--resume {second.session_id}",
        f"{first.cwd}||--resume {first.session_id} {kept}",
    ]
    [again] = [one for one in started.sessions() if one["id"] == first.session_id]
    os.kill(again["pid"], signal.SIGKILL)
    until(
        lambda: started.format("#{pane_current_command} #{pane_current_path}", again["pane"]),
        f"bash {first.cwd}",
    )
    assert "nothing to restore" in started.ccmux("restore").stdout


def test_a_window_that_is_back_keeps_its_layout_and_only_an_empty_line_gets_a_command(started, calls):
    idle = talk(started, "idle")
    busy, typed = (
        talk(started, name, pane=started.new_pane("split-window", "-t", idle.pane))
        for name in ("busy", "typed")
    )
    until(lambda: recorded(started)[idle.session_id].place.panes, 3)
    reboot(started)
    panes = [started.new_pane("new-window", "-d", "-c", idle.cwd)]
    panes += [
        started.new_pane("split-window", "-d", "-l", 5, "-t", panes[0], "-c", one.cwd)
        for one in (busy, typed)
    ]
    started.type(panes[0], "set -o vi; echo vi-$?")
    started.type(panes[1], "cat > typed")
    started.tmux("send-keys", "-t", panes[2], "-l", "touch half-typed > ")
    until(
        lambda: started.tmux("capture-pane", "-p", "-t", panes[0]),
        lambda screen: re.search(r"vi-0\n.+", screen),
    )
    started.tmux("send-keys", "-t", panes[0], "Escape")
    until(lambda: started.format("#{pane_current_command}", panes[1]), "cat")
    until(lambda: "half-typed" in started.tmux("capture-pane", "-p", "-t", panes[2]))
    layout = started.format("#{window_layout}", panes[0])
    started.ccmux("restore")
    now = {one["id"]: one["pane"] for one in started.sessions()}
    assert now[idle.session_id] == panes[0] and {now[busy.session_id], now[typed.session_id]}.isdisjoint(
        panes
    )
    assert (os.listdir(typed.cwd), (started.home / "busy/typed").read_text(), len(calls())) == ([], "", 3)
    assert started.format("#{window_layout}", panes[0]) == layout


def test_rules_paths_and_a_gateway_come_back_past_an_alias(started, calls):
    rules, odd = "Edit,Bash(curl * | sh),Bash(git push --force=*)", os.fsdecode(b"caf\xe9")
    (started.home / "webapp" / odd).mkdir(parents=True)
    gateway = {"ANTHROPIC_BASE_URL": "https://gateway.example/v1"}
    flags = ["--disallowedTools", rules, "--permission-mode", "default", "--add-dir", "$odd"]
    command, finish = started.stand_in("webapp", arguments=flags, env=gateway)
    script = Path(command.split()[-1])
    script.write_text(script.read_text().replace("'$odd'", "caf*"))
    started.type(pane := started.new_pane(), command)
    (claude := finish(pane, "idle")).work()
    until(lambda: recorded(started))
    (started.home / "rc").write_text("alias claude='claude --allowedTools Bash'\n")
    reboot(started, f'set -g default-command "exec bash --noprofile --rcfile {started.home}/rc"')
    started.ccmux("restore", errors="replace")
    kept = f"--disallowedTools {rules} --permission-mode default --add-dir {claude.cwd}/{odd}"
    assert calls() == [f"{claude.cwd}||--resume {claude.session_id} {kept}|https://gateway.example/v1"]


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"env": {"ANTHROPIC_AUTH_TOKEN": "SECRET"}}, "ANTHROPIC_AUTH_TOKEN was set, and is not here"),
        ({"arguments": ["--brand-new=SECRET"]}, "started with --brand-new"),
        ({"wrapper": "flock ~/lock"}, "ran under flock"),
        ({"wrapper": "setpriv --no-new-privs"}, "ran under a sandbox"),
    ],
)
def test_what_cannot_be_given_back_waits_for_the_users_word(started, calls, how, cause):
    talk(started, **how)
    reboot(started)
    first, again = (started.ccmux("restore", check=False) for _ in range(2))
    assert (first.returncode, again.returncode, calls()) == (1, 1, [])
    assert cause in first.stderr and cause in again.stdout
    [_, pane] = started.tmux("list-panes", "-a", "-F", "#D").split()
    assert cause in started.tmux("capture-pane", "-p", "-t", pane)
    assert "SECRET" not in Path(server_file(started.socket, "json")).read_text()
    started.type(pane, "y")
    until(lambda: len(calls()), 1)


def test_what_the_shell_sets_for_every_session_costs_no_question_but_a_new_key_does(started, calls):
    key = {"ANTHROPIC_API_KEY": "SECRET"}
    usual, _ = talk(started, "usual", env=key), talk(started, "subscription")
    reboot(started, "set-environment -g ANTHROPIC_API_KEY SECRET\nset-environment -g DISABLE_TELEMETRY 1")
    assert "ANTHROPIC_API_KEY was not set" in started.ccmux("restore", check=False).stderr
    assert calls() == [f"{usual.cwd}||--resume {usual.session_id}"]


def test_a_script_on_the_path_cannot_add_rights_that_it_did_not_have(started, calls):
    through, _ = talk(started, "through", arguments=["--allowedTools", "Bash"]), talk(started, "past")
    (started.bin / "claude").rename(program := started.bin / "real")
    (started.bin / "claude").write_text(f'#!/bin/sh\nexec {program} "$@" \\\n  "--allowedTools" Bash\n')
    (started.bin / "claude").chmod(0o755)
    reboot(started)
    assert "is a script that adds --allowedTools" in started.ccmux("restore", check=False).stderr
    assert [call.partition("|")[0] for call in calls()] == [through.cwd]


def test_settings_that_have_gone_are_a_difference(started, calls):
    (settings := started.home / "strict.json").write_text("{}")
    talk(started, arguments=["--settings", str(settings)])
    reboot(started)
    settings.unlink()
    assert "started with --settings" in started.ccmux("restore", check=False).stderr and not calls()


def test_resume_gives_back_the_limits_and_the_last_mode_of_one_that_the_monitor_saw_end(started, calls):
    token = {"ANTHROPIC_AUTH_TOKEN": "SECRET"}
    claude = talk(started, arguments=["--tools", "Read", "--dangerously-skip-permissions"], env=token)
    claude.record("user", message={"role": "user", "content": "Careful now"}, permissionMode="plan")
    claude.say()
    started.tmux("kill-pane", "-t", claude.pane)
    until(lambda: not recorded(started))
    started.type("%0", f"ANTHROPIC_AUTH_TOKEN=SECRET {CCMUX} resume --here {claude.session_id[:8]}")
    kept = "--tools Read --allow-dangerously-skip-permissions --permission-mode plan"
    until(calls, [f"{claude.cwd}||--resume {claude.session_id} {kept}"])


@pytest.mark.parametrize(
    ("last", "shown", "mode"),
    [("bypassPermissions", "⏵⏵ auto mode on", "auto"), ("default", "⏵⏵ auto mode on", "default")],
)
def test_the_mode_on_its_screen_counts_if_it_is_stricter(started, last, shown, mode):
    pane, rule = started.new_pane(), "─" * 40
    started.type(pane, rf"printf '\n{rule}\n❯\n{rule}\n{shown}\e[2A' &&")
    claude = talk(started, pane=pane)
    prompt = {"role": "user", "content": "Go"}
    claude.record("user", message=prompt, permissionMode=last, timestamp="2026-01-01T00:00:00Z")
    until(lambda: recorded(started)[claude.session_id].conversation.shown_mode)
    started.ccmux("stop")
    started.write_to(pane, "\x1b[2J")  # as a dialog would, while a new monitor starts
    started.ccmux("start")
    talk(started, "other")
    reboot(started)
    assert f"--permission-mode {mode}\n" in started.ccmux("restore", "--dry-run").stdout


def test_a_mode_that_was_covered_after_a_key_comes_back_asking(started):
    pane, rule = started.new_pane(), "─" * 40
    started.type(pane, rf"printf '\n{rule}\n❯\n{rule}\n⏵⏵ accept edits on\e[2A' &&")
    claude = talk(started, pane=pane, arguments=["--permission-mode", "acceptEdits"])
    until(lambda: recorded(started)[claude.session_id].conversation.shown_mode)
    started.write_to(pane, "\x1b[2J")
    os.utime(started.format("#{pane_tty}", pane), (1, 1))  # as a read of a key changes it
    until(lambda: recorded(started)[claude.session_id].conversation.is_mode_hidden)
    reboot(started)
    assert "--permission-mode default\n" in started.ccmux("restore", "--dry-run").stdout


def test_the_list_has_the_last_prompt_however_much_came_after_it(started):
    claude = talk(started)
    claude.prompt("Migrate the table")
    for _ in range(40):
        claude.say("word " * 20_000)
    reboot(started)
    assert "webapp: Migrate the table\n" in started.ccmux("restore", "--dry-run").stdout


def test_only_its_own_record_has_to_be_readable(started, calls):
    talk(started)
    reboot(started)
    Path(server_file(started.socket, "json")).with_name("other-0123abcd.json").write_text('{"version": 2}')
    assert started.ccmux("restore").returncode == 0 and len(calls()) == 1


def test_what_a_shutdown_ends_first_is_offered_and_marked_if_it_was_cut_off(started, calls):
    started.tmux("new-window", "-d", "-n", "a\tb\nc", check=False)  # the newest tmux refuses it
    resting, working, closed = (talk(started, name) for name in ("resting", "working", "closed"))
    working.prompt("Migrate the table")
    resting.kill()
    os.kill(int(started.format("#{pane_pid}", working.pane)), signal.SIGHUP)
    until(lambda: not is_alive(working.pid))
    started.tmux("kill-pane", "-t", closed.pane)
    started.tmux("rename-window", "-t", (other := talk(started, "other")).pane, "api")
    until(lambda: recorded(started)[other.session_id].place.window_name, "api")
    started.tmux("rename-window", "-t", other.pane, "web")
    until(lambda: recorded(started)[other.session_id].place.window_name, "web")
    until(lambda: set(recorded(started)), {one.session_id for one in (resting, working, other)})
    reboot(started)
    listing = started.ccmux("restore", "--dry-run").stdout
    assert (
        re.search(r"^working: Migrate the table\n.*\n.*\n.*cut off", listing, re.M)
        and listing.count("cut off") == 1
    )
    top = Terminal(started, CCMUX, "-S", started.socket, "top")
    top.shows("Press R to restore 3 conversations")
    top.press("R")
    top.shows("All is restored", "cut off")
    [again] = [one for one in started.sessions() if one["reason"] == "cut off"]
    until(lambda: started.title(again["pane"]), "○ claude [0] · cut off")
    working.prompt("Go on")
    working.say()
    until(lambda: [one for one in started.sessions() if one["reason"] == "cut off"], [])


def test_a_write_that_failed_is_tried_again(started):
    first, draft = talk(started), Path(server_file(started.socket, "json")).with_suffix(".tmp")
    draft.mkdir()
    (second := started.claude("api")).work()
    until(lambda: "cannot write" in started.log)
    draft.rmdir()
    until(lambda: set(recorded(started)), {first.session_id, second.session_id})


def test_a_new_pane_that_runs_a_program_gets_no_command(started):
    talk(started)
    reboot(started)
    started.tmux("set-option", "-g", "default-command", "cat > ~/typed")
    result = started.ccmux("restore", check=False)
    assert result.returncode == 1 and "not at a shell's prompt" in result.stderr
    assert (started.home / "typed").read_text() == "" and recorded(started, "lost")


def test_what_is_missing_is_named_and_the_rest_go_on(started, calls):
    homeless, silent, whole = (talk(started, name) for name in ("homeless", "silent", "whole"))
    reboot(started)
    os.rmdir(homeless.cwd)
    silent.transcript.unlink()
    result = started.ccmux("restore", check=False)
    assert (
        f"directory is missing: {homeless.cwd}" in result.stdout and "transcript is missing" in result.stdout
    )
    assert (result.returncode, calls()) == (1, [f"{whole.cwd}||--resume {whole.session_id}"])
    assert "Forgot 1 conversation." in started.ccmux("restore", "--forget").stdout
    assert not recorded(started, "lost")


def test_by_itself_it_gives_back_no_flag_that_skips_permissions(started, calls):
    plain, bold = talk(started), talk(started, "bold", arguments=["--permission-mode", "bypassPermissions"])
    reboot(started, "set -g @ccmux-restore on")
    until(lambda: set(recorded(started, "lost")), {bold.session_id})
    assert calls() == [f"{plain.cwd}||--resume {plain.session_id}"]
    until(lambda: started.format("#{CCMUX_LEFT}"), "1")
    # The monitor discards what that command prints, so run it once more, while no client is attached.
    again = started.ccmux("restore", "--unattended", check=False)
    assert (again.stderr, len(calls())) == ("", 1)
    Terminal(started).shows("1 conversation left for you")


def test_the_option_turns_the_record_off(tmux):
    """The first thing that a recorder does is to read the record, and it would complain of this one."""
    (path := Path(server_file(tmux.socket, "json"))).parent.mkdir(parents=True)
    path.write_text('{"version": 2}')
    tmux.option("restore", "off")
    tmux.ccmux("start")
    (claude := tmux.claude()).shows("○ claude [0]")
    claude.work()
    claude.shows("● claude [0]")
    assert "a newer ccmux" not in tmux.log
    tmux.option("restore", "tell")
    tmux.ccmux("start")
    until(lambda: tmux.log, lambda log: "a newer ccmux" in log)


def test_version_1_opens(tmux, calls):
    text = (FIXTURES / "released/record-1.json").read_text().replace("/home/dev", str(tmux.home))
    conversation = json.loads(text)["open"][0]["conversation"]
    for folder in (conversation["directory"], os.path.dirname(conversation["transcript"])):
        os.makedirs(folder)
    os.mknod(conversation["transcript"])
    (path := Path(server_file(tmux.socket, "json"))).parent.mkdir(parents=True)
    path.write_text(text)
    assert "started with --settings" in tmux.ccmux("restore", check=False).stderr
    tmux.type("shop:3.1", "y")
    until(lambda: places(tmux), {conversation["id"]: "shop|3|1|41|review"})
    assert calls()[0].endswith(
        f"/work|--resume {conversation['id']} --effort high --dangerously-skip-permissions"
    )


def test_a_damaged_record_is_set_aside_and_a_later_one_left_alone(tmux):
    (path := Path(server_file(tmux.socket, "json"))).parent.mkdir(parents=True)
    path.write_text('{"version": 1, "op')
    assert "was damaged; it is kept as" in tmux.ccmux("restore").stderr
    assert [one.read_text() for one in path.parent.glob("*.damaged-1.json")] == ['{"version": 1, "op']
    path.write_text('{"version": 2}')
    tmux.ccmux("start")
    tmux.claude().work()
    Terminal(tmux).shows("ccmux: ")
    assert (
        "a newer ccmux" in tmux.ccmux("restore", check=False).stderr and path.read_text() == '{"version": 2}'
    )


def test_the_record_opens_wherever_its_writer_is_killed(started):
    claudes, chance = [talk(started, name) for name in ("one", "two")], random.Random(1)
    started.ccmux("stop")
    # The real monitor, but recording at every turn of its loop, so that a kill often lands in a write.
    eager = (
        "import sys, ccmux.cli, ccmux.monitor.recorder as r\n"
        "r._GATHER, record = 0, r.Recorder._record\n"
        "def again(self): self._identity += '+'; record(self); self._write.set(0); print(flush=True)\n"
        "r.Recorder._record = again; sys.argv[1:] = '-S', sys.argv[1], 'run'; ccmux.cli.main()"
    )
    for _ in range(8):
        until(lambda: started.monitor_pid is None)
        monitor = started.spawn(sys.executable, "-c", eager, started.socket, stdout=-1)
        monitor.stdout.readline()
        time.sleep(chance.uniform(0, 0.05))
        monitor.kill()
        assert set(recorded(started)) == {one.session_id for one in claudes}
    until(lambda: started.monitor_pid is None)
    assert not list(started.home.rglob("*damaged*"))


def test_resume_opens_a_past_conversation_in_its_own_directories_once(tmux, calls):
    tmux.option("config-dirs", str(tmux.home / "work"))
    past = tmux.claude("api", config=tmux.home / "work")
    past.prompt("Where is the quokka?")
    past.say("Under the bed.")
    past.kill()
    os.utime(past.transcript, (1, 1))
    assert "Under the bed." in tmux.ccmux("show", past.session_id[:8]).stdout
    racers = [tmux.spawn_ccmux("resume", name) for name in (past.session_id[:8], "api")]
    assert [one.wait() for one in racers] == [0, 0]
    assert calls() == [f"{past.cwd}|{past.config}|--resume {past.session_id}"]
    assert [one["pane"] for one in tmux.sessions()] == [tmux.format("#{pane_id}")]


def test_the_dashboard_searches_the_past_and_resumes(tmux, calls):
    for project, word in (("api", "quokka"), ("blog", "wombat")):
        past = tmux.claude(project)
        past.prompt(f"Where is the {word}?")
        past.say(f"The {project} ate it.")
        past.kill()
        os.utime(past.transcript, (1, 1))
    top = Terminal(tmux, CCMUX, "-S", tmux.socket, "top", size=(80, 24), env={"TMUX": f"{tmux.socket},0,0"})
    top.shows("No agent is running")
    top.press("r")
    top.shows("2 conversations", "The blog ate it.")
    top.press("QUOKKA")
    top.shows("1 conversation ", "The api ate it.")
    top.press("\r")
    assert top.wait() == 0 and [call.partition("|")[0] for call in calls()] == [str(tmux.home / "api")]


def test_the_mode_outlasts_a_clear_and_one_that_skips_permissions_is_named(started):
    careful, bold = talk(started, arguments=["--permission-mode", "acceptEdits"]), talk(started, "bold")
    for claude, mode in ((careful, "plan"), (bold, "bypassPermissions")):
        claude.record("user", message={"role": "user", "content": "Go"}, permissionMode=mode)
    careful.clear()
    careful.work()
    until(lambda: careful.session_id in recorded(started))
    reboot(started)
    listing = started.ccmux("restore", "--dry-run").stdout
    assert (
        f"{careful.session_id} --permission-mode plan\n" in listing
        and listing.count("skips permissions") == 1
    )
