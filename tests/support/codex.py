"""A stand-in for a Codex with no daemon: a bash under that name, which holds a rollout open."""

import psutil

from ccmux.demo.codex_scribe import CodexScribe
from tests.support.world import until


class Codex(CodexScribe):
    def __init__(self, world, project="webapp", arguments=()):
        self.world, self.pane = world, world.new_pane()
        command, finish = world.stand_in(project, name="codex", arguments=arguments)
        world.type(self.pane, command)
        self._shell = finish(self.pane, "no file")
        self.pid, self.kill, self.shows = self._shell.pid, self._shell.kill, self._shell.shows
        super().__init__(world.home / ".codex", self._shell.cwd)
        self.hold(self)
        self.set_title(project)

    def run(self, command):
        self._shell.fifo.write_text(command + "\n")

    def hold(self, thread):
        self.run(f"exec {{fd}}< {thread.transcript}")
        until(lambda: str(thread.transcript) in [one.path for one in psutil.Process(self.pid).open_files()])
        thread.record("world_state")

    def set_title(self, title):
        self._shell.set_title(title)
        own = "#{?@ccmux_raw,#{@ccmux_raw},#{pane_title}}"
        until(lambda: self.world.format(own, self.pane).endswith(title[1:]))

    def work(self):
        self.prompt()

    def ask(self):
        self.set_title("[ ! ] Action Required | webapp")

    def rest(self):
        self.say()
        self.set_title("at rest")
