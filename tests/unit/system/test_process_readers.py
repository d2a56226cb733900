"""Both readers, held to the same expectations on real processes."""

import fcntl
import os
import pty
import re
import shutil
import signal
import sys
import termios

import pytest

from ccmux.system.mounts import Mount, read_mount
from ccmux.system.process_readers.linux import LinuxReader
from ccmux.system.process_readers.portable import PortableReader
from tests.support.terminal import Terminal
from tests.support.world import until

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")


@pytest.fixture(params=[pytest.param(LinuxReader, marks=ON_LINUX), PortableReader])
def reader(request):
    return request.param()


@pytest.mark.parametrize("name", ["cat", "a) R (b", "a-name-of-over-fifteen-bytes", "käse", "two\nlines"])
def test_a_name_and_arguments_are_read_as_they_are(world, reader, name):
    (program := world.root / name).symlink_to(shutil.which("bash"))
    argv = (str(program), "-c", "read line", "", "two words", "a\nb", os.fsdecode(b"\xff"))
    pid = world.spawn(*argv).pid
    until(lambda: reader.read(pid).argv, argv)
    process = reader.read(pid)
    assert (process.name, process.stopped) == (name, False)
    assert (reader.parent(pid), reader.user(pid)) == (os.getpid(), os.geteuid())
    assert os.path.samefile(reader.program(pid), program)
    assert pid in reader.pids() and name.startswith(reader.name(pid)) and reader.name(pid)


@ON_LINUX
def test_a_program_that_has_renamed_itself_keeps_its_words(world, reader):
    pid = world.spawn("bash", "-c", "exec -a 'npm exec claude' cat").pid
    until(lambda: reader.read(pid).argv, ("npm", "exec", "claude"))


def test_a_large_environment_is_read_whole(world, reader):
    variables = {"LARGE": "x" * 100_000, "ODD": "a=b\nc", "LAST": "é"}
    pid = world.spawn("cat", env=variables).pid
    until(lambda: variables.items() <= reader.environment(pid).items())


def test_a_directory_keeps_its_name_once_it_is_deleted(world, reader):
    for name in ("plain", "kept (deleted)"):
        (world.root / name).mkdir()
    gone, kept = (world.spawn("cat", cwd=world.root / name).pid for name in ("plain", "kept (deleted)"))
    (world.root / "plain").rmdir()
    assert [os.path.basename(reader.cwd(pid)) for pid in (gone, kept)] == ["plain", "kept (deleted)"]


def test_open_files(world, reader):
    with (world.root / "log").open("w") as file:
        assert os.path.realpath(file.name) in reader.open_files(world.spawn("cat", stdout=file).pid)


def test_the_terminal(world, reader):
    outer, inner = pty.openpty()
    world.callback(os.close, outer)
    world.callback(os.close, inner)
    owner = world.spawn(
        "cat", stdin=inner, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    )
    assert reader.terminal(owner.pid) == os.ttyname(inner)


def test_stopping_and_ending_are_changes(world, reader):
    child = world.spawn("cat")
    running = reader.read(child.pid)
    assert reader.is_unchanged(running) and reader.has_same_status(running)
    child.send_signal(signal.SIGSTOP)
    until(lambda: reader.read(child.pid).stopped)
    stopped = reader.read(child.pid)
    assert reader.is_unchanged(stopped)
    assert not (reader.is_unchanged(running) or reader.has_same_status(running))
    os.kill(child.pid, signal.SIGKILL)  # it stays a zombie
    until(lambda: reader.read(child.pid) is None)
    assert not (reader.is_unchanged(stopped) or reader.has_same_status(stopped))


def test_a_process_that_has_gone_gives_nothing(world, reader):
    (child := world.spawn("true")).wait()
    asks = ("read", "name", "parent", "user", "cwd", "program", "environment", "open_files")
    assert [ask for ask in asks if getattr(reader, ask)(child.pid)] == []


def test_a_mount_with_odd_names():
    line = "36 35 0:52 /a\\040b /mnt/c\\040-\\040d rw shared:1 master:2 - fuse.sshfs me@box:/ rw\n"
    assert read_mount(line) == Mount("0:52", "/a b", "/mnt/c - d", "fuse.sshfs")


@ON_LINUX
def test_a_process_counts_as_stopped_with_the_leader_of_its_job(world):
    shell, reader = Terminal(world, "bash", "--norc"), LinuxReader()
    world.callback(shell.process.kill)
    shell.press("sh -c 'sleep 600 & echo $$ $! runs; wait'\r")
    leader, child = map(int, until(lambda: re.search(r"(\d+) (\d+) runs", shell.text)).groups())
    world.callback(os.killpg, leader, signal.SIGKILL)
    running = reader.read(child)
    assert not running.stopped
    os.kill(leader, signal.SIGSTOP)
    until(lambda: reader.read(child).stopped)
    assert not reader.is_unchanged(running)
    shell.press("fg\r")
    until(lambda: reader.is_unchanged(running))
