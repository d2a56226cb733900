"""One monitor per server, which ends with it, and leaves no title frozen."""

import os
import shutil
import signal
import stat
import sys

import psutil
import pytest

from ccmux.monitor.watchdog import MOST_CRASHES
from ccmux.system import log
from ccmux.system.platform import has_linux_shortcuts
from tests.support.codex import Codex
from tests.support.world import ROOT, World, is_alive, until

NOBODY = 65534


def own_title(world):
    claude = world.claude(status="busy")
    claude.set_title("own")
    until(lambda: "own" in world.format("#{pane_title} #{@ccmux_raw}", claude.pane))
    return claude


def test_starts_at_the_same_time_leave_one_monitor(tmux):
    starts = [tmux.spawn_ccmux("start") for _ in range(4)]
    assert [start.wait() for start in starts] == [0] * 4
    assert tmux.log.count("started as pid") == 1
    refusal = tmux.ccmux("run", check=False)
    assert (refusal.returncode, "already runs" in refusal.stderr) == (1, True)


def test_stop_with_no_monitor_succeeds(started):
    monitor = started.monitor_pid
    started.ccmux("stop")
    assert not is_alive(monitor)
    assert started.ccmux("stop").stderr == ""


def test_the_monitor_and_its_helpers_end_with_the_server(started):
    started.claude().shows("○ claude [0]")
    monitor = psutil.Process(started.monitor_pid)
    family = [monitor, *monitor.children()]
    started.tmux("kill-server")
    until(lambda: [process.pid for process in family if is_alive(process.pid)], [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_however_a_foreground_monitor_ends_everything_is_given_back(tmux, number):
    claude, monitor = own_title(tmux), tmux.spawn_ccmux("run")
    claude.shows("● claude [0]")
    monitor.send_signal(number)
    claude.shows("own")
    until(lambda: tmux.monitor_pid, None)


def test_a_killed_monitor_comes_back_until_it_has_died_too_often(started):
    claude = own_title(started)
    for crash in range(MOST_CRASHES + 1):
        claude.call(f"Tool{crash}")
        claude.shows(f"● claude [0] 🔧 Tool{crash}")
        os.kill(started.monitor_pid, signal.SIGKILL)
    claude.shows("own")
    until(lambda: started.monitor_pid, None)
    assert "will not be started again" in started.log


def test_an_unseen_mark_outlives_a_crash(started):
    claude = own_title(started)
    claude.shows("● claude [0]")
    claude.rest()
    claude.shows("✓ claude [0]")
    os.kill(started.monitor_pid, signal.SIGKILL)
    claude.status("idle", name="later")
    claude.shows("✓ claude [0] · later")


def test_an_upgrade_replaces_the_monitor(tmux):
    shutil.copytree(ROOT / "ccmux", older := tmux.home / "ccmux")
    with (older / "errors.py").open("a") as file:
        file.write("# another build\n")
    claude = own_title(tmux)
    tmux.run(sys.executable, "-m", "ccmux", "-S", tmux.socket, "start", env={"PYTHONPATH": str(tmux.home)})
    claude.shows("● claude [0]")
    before = tmux.monitor_pid
    tmux.ccmux("start")
    assert not is_alive(before) and is_alive(tmux.monitor_pid)
    claude.shows("● claude [0]")
    tmux.ccmux("stop")
    assert claude.title == "own"


def test_two_servers_of_one_user_never_meet(started):
    with World() as other:
        other.env["HOME"], other.home, other.config = started.env["HOME"], started.home, started.config
        other.start_tmux().ccmux("start")
        ours, theirs = started.claude(status="busy"), other.claude("api")
        theirs.ask()
        theirs.shows("◆ claude [0] · permission")
        other.ccmux("stop")
        ours.call("Read")
        ours.shows("● claude [0] 🔧 Read")
        assert "◆" not in started.format("#{E:@ccmux_status}")
    state = started.home / ".local/state/ccmux"
    assert stat.S_IMODE(state.stat().st_mode) == 0o700
    assert [stat.S_IMODE(path.stat().st_mode) for path in state.glob("*.log")] == [0o600, 0o600]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
def test_two_users_never_meet(tmux):
    (state := tmux.home / ".local/state/ccmux").mkdir(parents=True)
    os.chown(state, NOBODY, NOBODY)
    tmux.ccmux("start")
    claude = tmux.claude()
    assert "belongs to another user" in tmux.ccmux("hide", "webapp", check=False).stderr
    assert list(state.iterdir()) == []
    # Everything is imported first, since the stranger may not read this Python's files.
    script = (
        "import os, sys, libtmux, ccmux.cli.start, ccmux.cli.dispatch as d; d.make_parser()\n"
        f"os.setuid({NOBODY}); sys.exit(ccmux.cli.main())"
    )
    stranger = tmux.run(
        sys.executable, "-c", script, "-S", tmux.socket, "stop", env={"PATH": "/usr/bin"}, check=False
    )
    assert (stranger.returncode, "belongs to another user" in stranger.stderr) == (1, True), stranger.stderr
    claude.work()
    claude.shows("● claude [0]")


def test_the_log_is_capped(world):
    script = (
        "import logging; from ccmux.system.log import start_logging; start_logging('/s', also_stderr=False)\n"
        "for _ in range(3000): logging.error('x' * 1000)"
    )
    world.run(sys.executable, "-c", script)
    sizes = [path.stat().st_size for path in world.home.glob(".local/state/ccmux/*")]
    assert len(sizes) == 2 and max(sizes) <= log.LARGEST


def test_the_monitor_imports_nothing_of_the_dashboard(world):
    script = "import sys, ccmux.cli.run; print(*sys.modules)"
    assert {"rich", "textual", "asyncio"}.isdisjoint(world.run(sys.executable, "-c", script).stdout.split())


@pytest.mark.skipif(not has_linux_shortcuts(), reason="it needs psutil there")
def test_status_imports_nothing_slow(tmux):
    tmux.claude()
    script = "import sys; from ccmux.cli import main; main(); print(*sys.modules)"
    printed = tmux.run(sys.executable, "-c", script, "-S", tmux.socket, "status").stdout.split()
    assert "webapp" in printed and "ccmux.sources.claude.source" in printed
    assert {"psutil", "libtmux", "rich", "logging", "json"}.isdisjoint(printed)
    Codex(tmux)
    printed = tmux.run(sys.executable, "-c", script, "-S", tmux.socket, "status").stdout.split()
    assert "ccmux.sources.codex.source" in printed and "psutil" not in printed


@pytest.mark.parametrize("command", ["start", "stop", "run", "next"])
@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        (None, "tmux is not installed"),
        ("real", "no tmux server is running"),
        ('case "$*" in *-V) echo tmux 2.9a ;; *) echo usage >&2; exit 1 ;; esac', "tmux 2.9 is too old"),
    ],
    ids=["no tmux", "no server", "old tmux"],
)
def test_trouble_with_tmux_gets_one_line(world, command, program, complaint):
    if program != "real":
        (world.bin / "tmux").unlink()
    if program not in (None, "real"):
        (world.bin / "tmux").write_text(f"#!/bin/sh\n{program}\n")
        (world.bin / "tmux").chmod(0o755)
    result = world.ccmux(command, check=False, env={"PATH": str(world.bin)})
    assert (result.returncode, result.stderr.count("\n"), complaint in result.stderr) == (1, 1, True)


def test_the_servers_own_tmux_is_used_where_it_refuses_the_one_on_the_path(tmux):
    (other := tmux.home / "other/tmux").parent.mkdir()
    other.write_text("#!/bin/sh\necho server exited unexpectedly >&2; exit 1\n")
    other.chmod(0o755)
    tmux.ccmux("start", env={"PATH": str(other.parent), "TMUX": tmux.format("#{socket_path},#{pid},0")})
    tmux.claude().shows("○ claude [0]")
