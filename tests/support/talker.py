"""A stand-in that draws dialogs and an input box, and takes real keys. It writes down what they did."""

import json
import os
import shlex
import sys
from pathlib import Path

from ccmux.demo.console import Console
from ccmux.demo.scribe import Scribe
from tests.support.world import ROOT, until

CHOICES = ("Yes, and don't ask again", "Yes", "No")  # not in the usual order


class Talker:
    """It asks leave to run each of `commands`, and then echoes each prompt."""

    def __init__(self, world, project="webapp", commands=(), pane=None):
        self.world, self.pane = world, pane or world.new_pane()
        (cwd := world.home / project).mkdir(exist_ok=True)
        self._notes = world.root / f"notes-{self.pane[1:]}"
        self._notes.touch()
        program = world.root / "talker/claude"
        if not program.exists():
            program.parent.mkdir()
            program.symlink_to(os.path.realpath(sys.executable))
        path = os.pathsep.join([str(ROOT), *filter(os.path.isabs, sys.path)])
        words = [f"PYTHONPATH={path}", str(program), "-m", __name__, str(self._notes), *commands]
        world.type(self.pane, f"cd {cwd}; env {shlex.join(words)}")
        self.shows("Do you want to" if commands else "❯")

    @property
    def notes(self):
        return [json.loads(line) for line in self._notes.read_text().splitlines()]

    @property
    def screen(self):
        return self.world.tmux("capture-pane", "-p", "-t", self.pane)

    def shows(self, text):
        until(lambda: self.screen, lambda screen: text in screen)

    def show(self):
        return json.loads(self.world.ccmux("show", self.pane, "--json").stdout)


def _play(notes, *commands):
    scribe, console = Scribe(Path.home() / ".claude", os.getcwd(), os.getpid()), Console()

    def note(*what):
        with open(notes, "a") as file:
            file.write(json.dumps(what) + "\n")

    scribe.details["promptedAt"] = 1
    for command in commands:
        scribe.prompt("Build it")
        scribe.status("waiting", "permission prompt")
        note(command, console.ask("Bash command", command, CHOICES, None))
        scribe.status("busy")
    scribe.prompt("Hello")
    scribe.say("Ready.")
    while True:
        scribe.status("idle")
        prompt = console.listen(None).rstrip()
        note(prompt)
        scribe.status("busy")
        scribe.prompt(prompt)
        scribe.fail() if prompt == "fail" else scribe.say(f"You said: {prompt}")


if __name__ == "__main__":
    _play(*sys.argv[1:])
