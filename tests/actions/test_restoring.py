"""The record, `restore` and `resume`, across the end of a real tmux server."""

import json
import os
import random
import signal
import stat
import sys
import time

import pytest

from ccmux.engine.record import record_file
from ccmux.system.files import server_file
from tests.support.records import FIXTURES
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, is_alive, until

# It notes how it was called, and then lives as a session with the id that it was given.
RESUMER = """#!/bin/bash
printf '%s\\n' "$PWD|$CLAUDE_CONFIG_DIR|$*" >> ~/calls
folder=${CLAUDE_CONFIG_DIR:-~/.claude}/sessions; mkdir -p "$folder"
echo "{\\"pid\\":$$,\\"sessionId\\":\\"$2\\",\\"status\\":\\"idle\\"}" > "$folder/$$.json"
exec -a claude sleep 600
"""


@pytest.fixture(autouse=True)
def calls(world):
    (world.bin / "claude").write_text(RESUMER)
    (world.bin / "claude").chmod(0o755)
    (path := world.home / "calls").touch()
    return lambda: sorted(path.read_text().splitlines())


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
    flags = ["--settings", '{"env":{"A":"SECRET"}}', "--add-dir", "/usr", "a SECRET prompt", "--effort=high"]
    first = talk(started, odd, arguments=[*flags, "--dangerously-skip-permissions"])
    beside = started.new_pane("split-window", "-d", "-h", "-l", "30", "-t", first.pane)
    second = talk(started, "api", pane=beside, config=started.home / "work")
    second.clear()
    second.work()
    started.tmux("rename-window", "-t", first.pane, "x#y 'z'".replace("#", "##"))
    started.tmux("new-session", "-d", "-s", "back ##end", ";", "move-window", "-s", first.pane, "-t", "$1:7")
    ended, closed = talk(started, "ended"), talk(started, "closed")
    ended.kill()
    started.tmux("kill-pane", "-t", closed.pane)
    until(lambda: set(recorded(started)), {first.session_id, second.session_id})
    before, path = places(started), server_file(started.socket, "json")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "SECRET" not in path.read_text()
    reboot(started)
    reboot(started, "set -g @ccmux-restore tell")
    Terminal(started).shows("2 conversations can be opened again")
    listing = started.ccmux("restore", "--dry-run").stdout
    assert "skips permissions" in listing and "given to --settings, --add-dir" in listing and not calls()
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


def test_an_idle_pane_in_its_place_is_used_and_a_busy_one_never(started, calls):
    idle, busy = talk(started, "idle"), talk(started, "busy")
    reboot(started)
    panes = [started.new_pane("new-window", "-d", "-c", one.cwd) for one in (idle, busy)]
    started.tmux("send-keys", "-t", panes[0], "-l", "touch half-typed ")
    started.type(panes[1], "cat > typed")
    until(lambda: started.format("#{pane_current_command}", panes[1]), "cat")
    started.ccmux("restore")
    now = {one["id"]: one["pane"] for one in started.sessions()}
    assert now[idle.session_id] == panes[0] and now[busy.session_id] not in (None, *panes)
    assert (os.listdir(idle.cwd), (started.home / "busy/typed").read_text(), len(calls())) == ([], "", 2)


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


def test_the_record_is_written_only_when_it_changes_and_never_when_off(started):
    first, path = talk(started), server_file(started.socket, "json")
    written = path.stat().st_ino, path.stat().st_mtime_ns
    first.work()
    first.shows("● claude [0]")
    started.option("restore", "off")
    started.ccmux("start")
    (second := started.claude("api")).work()
    second.shows("● claude [0]")
    started.ccmux("stop")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == written


def test_version_1_opens(tmux, calls):
    text = (FIXTURES / "released/record-1.json").read_text().replace("/home/dev", str(tmux.home))
    conversation = json.loads(text)["open"][0]["conversation"]
    for folder in (conversation["directory"], os.path.dirname(conversation["transcript"])):
        os.makedirs(folder)
    os.mknod(conversation["transcript"])
    (path := server_file(tmux.socket, "json")).parent.mkdir(parents=True)
    path.write_text(text)
    tmux.ccmux("restore")
    assert places(tmux) == {conversation["id"]: "shop|3|1|41|review"}
    assert calls()[0].endswith(
        f"/work|--resume {conversation['id']} --effort high --dangerously-skip-permissions"
    )


def test_a_damaged_record_is_set_aside_and_a_later_one_left_alone(tmux):
    (path := server_file(tmux.socket, "json")).parent.mkdir(parents=True)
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
        "r.Recorder._record = again; ccmux.cli.main(['-S', sys.argv[1], 'run'])"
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
    top.shows("No Claude Code")
    top.press("r")
    top.shows("2 conversations", "The blog ate it.")
    top.press("QUOKKA")
    top.shows("1 conversation ", "The api ate it.")
    top.press("\r")
    assert top.wait() == 0 and [call.partition("|")[0] for call in calls()] == [str(tmux.home / "api")]
