"""A scratch home, a private tmux server, and stand-ins for Claude Code. The benchmarks use them too."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from ccmux.demo.scribe import Scribe
from ccmux.tmux.server import parse_version

ROOT = Path(__file__).resolve().parents[2]
CCMUX = str(Path(sys.executable).with_name("ccmux"))
PATIENCE = 20
CONFIG = """\
set -g default-command "exec bash --noprofile --norc"
set -g default-terminal screen-256color
set -g escape-time 0
"""


def until(observe, wanted=bool, *, patience=PATIENCE):
    """Wait until `observe()` equals `wanted`, or satisfies it if that is a function; return the value."""
    deadline = time.monotonic() + patience
    while True:
        seen = observe()
        if wanted(seen) if callable(wanted) else seen == wanted:
            return seen
        assert time.monotonic() < deadline, f"wanted {wanted!r}, last saw:\n{seen}"
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Claude(Scribe):
    """A bash under Claude Code's name, and the files that the real one would write."""

    def __init__(self, world, config, cwd, pid, pane):
        super().__init__(config, cwd, pid)
        self.world = world
        self.pane = pane

    @property
    def title(self):
        return self.world.title(self.pane)

    def shows(self, title):
        until(lambda: self.title, title)

    def set_title(self, title):
        self.world.write_to(self.pane, f"\x1b]0;{title}\a")

    def work(self):
        self.status("busy")
        self.prompt()

    def rest(self):
        self.say()
        self.status("idle")

    def ask(self):
        self.status("waiting", "permission prompt")

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        until(lambda: not is_alive(self.pid))


class World(ExitStack):
    def __enter__(self):
        super().__enter__()
        # Not under pytest's directory, which is too long for a socket's path.
        self.root = Path(tempfile.mkdtemp(prefix="ccmux-", dir="/tmp")).resolve()
        self.callback(shutil.rmtree, self.root, ignore_errors=True)
        self.home = self.root / "home"
        self.config = self.home / ".claude"
        self.socket = str(self.root / "tmux")
        self.bin = self.root / "bin"
        self.home.mkdir()
        self.bin.mkdir()
        if tmux := shutil.which("tmux"):
            (self.bin / "tmux").symlink_to(tmux)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": shutil.which("bash"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "TMUX_TMPDIR": str(self.root),
            "TZ": "UTC",
            "HISTFILE": os.devnull,  # a shell that ends late would write into the home as it is removed
        }
        if portable := os.environ.get("CCMUX_PORTABLE"):
            self.env["CCMUX_PORTABLE"] = portable
        self.command = CCMUX
        self._stand_ins = 0
        return self

    def run(self, *command, check=True, env=None, **options):
        options = {"cwd": self.home, "timeout": 120, "stdin": subprocess.DEVNULL} | options
        result = subprocess.run(
            command, env=self.env | (env or {}), capture_output=True, encoding="utf-8", **options
        )
        assert not check or result.returncode == 0, f"{command} failed: {result.stdout}{result.stderr}"
        return result

    def spawn(self, *command, env=None, **options):
        options = {"cwd": self.home, "stdin": subprocess.PIPE} | options
        process = self.enter_context(subprocess.Popen(command, env=self.env | (env or {}), **options))
        self.callback(process.kill)
        return process

    def ccmux(self, *arguments, **options):
        return self.run(self.command, "-S", self.socket, *map(str, arguments), **options)

    def refusal(self, *arguments):
        done = self.ccmux(*arguments, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    def spawn_ccmux(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return self.spawn(self.command, "-S", self.socket, *arguments, **pipes | options)

    def sessions(self, *flags):
        return json.loads(self.ccmux("status", "--json", *flags).stdout)["sessions"]

    # tmux

    def start_tmux(self, config="", size=(160, 40)):
        self.config_file = self.root / "tmux.conf"
        self.config_file.write_text(CONFIG + config, encoding="utf-8")
        self.callback(self._end_tmux)
        self.tmux(
            "-f", str(self.config_file), "new-session", "-d", "-s", "main", "-x", size[0], "-y", size[1]
        )
        self.version = parse_version(self.format("#{version}"))
        return self

    def tmux(self, *arguments, check=True):
        return self.run(
            "tmux", "-u", "-S", self.socket, *map(str, arguments), check=check
        ).stdout.removesuffix("\n")

    def format(self, template, target=None):
        return self.tmux("display-message", "-p", *(("-t", target) if target else ()), template)

    def title(self, pane):
        return self.format("#{pane_title}", pane)

    def option(self, name, value):
        self.tmux("set-option", "-g", f"@ccmux-{name}", value)

    def new_pane(self, *where):
        return self.tmux(*(where or ("new-window", "-d")), "-P", "-F", "#{pane_id}")

    def type(self, pane, command):
        self.tmux("send-keys", "-t", pane, "-l", command + "\r")

    def write_to(self, pane, text):
        descriptor = os.open(self.format("#{pane_tty}", pane), os.O_WRONLY | os.O_NOCTTY)
        os.write(descriptor, text.encode())
        os.close(descriptor)

    @property
    def monitor_pid(self):
        owner = self.tmux("display-message", "-p", "#{CCMUX_MONITOR}", check=False)
        return int(owner.partition("_")[0]) if owner else None

    @property
    def log(self):
        return "".join(
            path.read_text() for path in self.home.glob(".local/state/ccmux/*.log") if path.is_file()
        )

    def _end_tmux(self):
        monitor = self.monitor_pid
        self.tmux("kill-server", check=False)
        if monitor:
            until(lambda: not is_alive(monitor))

    # Stand-ins

    def claude(self, project="webapp", *, pane=None, status="idle", **how):
        """Start a stand-in from a pane's shell, by default in a new window."""
        pane = pane or self.new_pane()
        command, finish = self.stand_in(project, **how)
        self.type(pane, command)
        return finish(pane, status)

    def claude_outside(self, project="webapp", *, status="idle", **how):
        command, finish = self.stand_in(project, **how)
        self.spawn("sh", "-c", f"exec {command}", start_new_session=True)
        return finish(None, status)

    def job(self, job_id, **fields):
        (folder := self.config / "jobs" / job_id).mkdir(parents=True, exist_ok=True)
        (folder / "state.json").write_text(json.dumps(fields))

    def roster(self, supervisor, **workers):
        (path := self.config / "daemon/roster.json").parent.mkdir(parents=True, exist_ok=True)
        hosts = {job_id: {"pid": pid} for job_id, pid in workers.items()}
        path.write_text(json.dumps({"supervisorPid": supervisor, "workers": hosts}))
        return path

    def stand_in(self, project, *, name="claude", arguments=(), env=None, wrapper="", config=None):
        self._stand_ins += 1
        cwd, program = self.home / project, self.root / "programs" / name
        script, pid_file = self.root / f"{self._stand_ins}.sh", self.root / f"{self._stand_ins}.pid"
        cwd.mkdir(parents=True, exist_ok=True)
        program.parent.mkdir(exist_ok=True)
        if not program.exists():
            program.symlink_to(shutil.which("bash"))
        variables = (env or {}) | ({"CLAUDE_CONFIG_DIR": str(config)} if config else {})
        exports = "".join(f"export {key}={shlex.quote(value)}\n" for key, value in variables.items())
        # It blocks on a FIFO, so it forks nothing and uses no CPU.
        os.mkfifo(fifo := self.root / f"{self._stand_ins}.fifo")
        # To bash these mean "read commands from the input", and to the agent nothing that matters.
        reading = ("-s", "read-only") if name == "codex" else ("--debug", "+s", "")
        reading = ("-s", "project") if name == "opencode" else reading
        argv = shlex.join([str(program), *reading, *arguments])
        script.write_text(
            f"cd {shlex.quote(str(cwd))}\n{exports}echo $$ > {pid_file}\nexec {argv} <> {fifo}\n"
        )

        def finish(pane, status):
            pid = int(until(lambda: pid_file.exists() and pid_file.read_text()))
            process = psutil.Process(pid)
            self.callback(_end, process)
            until(lambda: process.cmdline()[:1], [str(program)])
            claude = Claude(self, config or self.config, str(cwd), pid, pane)
            claude.fifo = fifo
            if status != "no file":
                claude.status(status)
            else:  # a file's time lags by a tick, so its transcript could seem older than the process
                began = time.time()
                until(lambda: pid_file.touch() or pid_file.stat().st_mtime >= began)
            return claude

        return f"{wrapper} bash {script}", finish


def _end(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
