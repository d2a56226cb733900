"""A stand-in that draws dialogs and an input box, and takes real keys. It writes down what they did."""

import json
import os
import shlex
import sys
import time
from pathlib import Path

from ccmux.demo.console import Console
from ccmux.demo.scribe import Scribe
from tests.support.world import ROOT, until

CHOICES = ("Yes, and don't ask again", "Yes", "No")  # not in the usual order


class Talker:
    """It asks leave to run each of `commands`, and then echoes each prompt.

    `quirks`: "queue" has one status for all dialogs, "busy" stays at work, "newline" has Enter rebound,
    "question" opens one that takes the first paste.
    """

    def __init__(self, world, project="webapp", commands=(), pane=None, quirks=()):
        self.world, self.pane = world, pane or world.new_pane()
        (cwd := world.home / project).mkdir(exist_ok=True)
        self._notes = world.root / f"notes-{self.pane[1:]}"
        self._notes.touch()
        world.type(self.pane, f"cd {cwd}; {_command(world, self._notes, commands, quirks)}")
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


def _command(world, notes, commands=(), quirks=()):
    program = world.root / "talker/claude"
    if not program.exists():
        program.parent.mkdir()
        program.symlink_to(os.path.realpath(sys.executable))
    path = os.pathsep.join([str(ROOT), *filter(os.path.isabs, sys.path)])
    (script := notes.with_suffix(".script")).write_text(json.dumps([commands, quirks]))
    return shlex.join(["env", f"PYTHONPATH={path}", str(program), "-m", __name__, str(notes), str(script)])


def install_talker(world):
    """As `claude` on the PATH. Returns a function that gives the arguments of each start."""
    (notes := world.root / "installed-notes").touch()
    command = _command(world, notes)
    (world.bin / "claude").write_text(
        f"#!/bin/sh\nprintf '%s\\0' \"$@\" > {world.root}/start-$$\nexec {command}\n"
    )
    (world.bin / "claude").chmod(0o755)
    return lambda: [path.read_text().split("\0")[:-1] for path in world.root.glob("start-*")]


class _Console(Console):
    """It wraps and cuts a long command as Claude Code does, and can undo a paste."""

    quirks = ()

    def ask_in_queue(self, command, place):
        def draw():
            width, height = os.get_terminal_size()
            room = width - 4
            rows = [
                f" │ {line[at : at + room]}"
                for line in command.split("\n")
                for at in range(0, len(line), room)
            ]
            top = [
                "─" * width,
                f" Bash command{place}",
                "╌" * width,
                *rows,
                "╌" * width,
                " Do you want to proceed?",
            ]
            choices = [f" {'❯' if key == 1 else ' '} {key}. {text}" for key, text in enumerate(CHOICES, 1)]
            hidden = len(top) + len(choices) + 1 - height
            footer = f" ↑ {hidden} more lines" if hidden > 0 else " esc to cancel"
            self._draw([*top, *choices, footer], cursor=(1, len(top)))

        while (key := self._next_key(None, draw)) not in ("1", "2", "3"):
            pass
        self._draw_box()
        return CHOICES[int(key) - 1]

    def ask_with_field(self, text):
        """Returns once the focus is on the first choice again, with what is left in the field."""

        def draw():
            marks = "❯ " if has_left else " ❯"
            top = ["─" * os.get_terminal_size().columns, "Ask · Store", "", "Which store?", ""]
            choices = [f"{marks[0]} 1. Postgres", f"{marks[1]} 2. {text or 'Type something.'}"]
            cursor = (0, len(top)) if has_left else (5 + len(text), len(top) + 1)
            self._draw([*top, *choices, "", "enter to select · esc to cancel"], cursor)

        has_left = False
        while not has_left:
            key = Console._next_key(self, None, draw)
            text, has_left = ("", False) if key == "\x15" else (text, key == "A")
        draw()
        return text

    def _draw_box(self):
        width = os.get_terminal_size().columns
        if len(self.draft) > 800 or self.draft.count("\n") > 3:
            rows = [f"[Pasted text #1 +{self.draft.count(chr(10))} lines]"]
        else:
            lines = self.draft.split("\n")
            rows = [line[at : at + width - 4] for line in lines for at in range(0, len(line) or 1, width - 4)]
        drawn = [f"{' ' if number else '❯'} {row}" for number, row in enumerate(rows)]
        top = "─" * width if len(rows) <= 3 else f"─── ↑ {len(rows) - 3} more ".ljust(width, "─")
        self._draw([top, *drawn[-3:], "─" * width], cursor=(len(drawn[-1]), len(drawn[-3:])))

    def _next_key(self, deadline, draw):
        while (key := super()._next_key(deadline, draw)) in ("\x1f", "\x03"):
            self.draft = ""
        return "\n" if key == "\r" and "newline" in self.quirks else key


def _play(notes, script):
    commands, quirks = json.loads(Path(script).read_text())
    scribe, console = Scribe(Path.home() / ".claude", os.getcwd(), os.getpid()), _Console()
    console.quirks = quirks

    def note(*what):
        with open(notes, "a") as file:
            file.write(json.dumps(what) + "\n")

    scribe.details["promptedAt"] = 1
    is_queued = "queue" in quirks
    scribe.prompt("Build it")
    calls = {f"toolu_{number}": command for number, command in enumerate(commands, 1) if is_queued}
    if calls:  # in one response, since a later one would end them
        scribe.respond(
            *(
                {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": calls[key]}}
                for key in calls
            )
        )
    for number, command in enumerate(commands, 1):
        if number == 1 or not is_queued:
            scribe.status("busy")
            scribe.status("waiting", "permission prompt")
        note(command, console.ask_in_queue(command, f"   {number} of {len(commands)}" * is_queued))
        if is_queued:
            scribe.answer(f"toolu_{number}")
    scribe.prompt("Hello")
    scribe.say("Ready.")
    while True:
        scribe.status("busy" if "busy" in quirks else "idle")
        if "question" in quirks:
            paste = console._next_key(None, console._draw_box)
            scribe.status("waiting", "input needed")
            note(console.ask_with_field(paste))
            time.sleep(600)
        prompt = console.listen(None).rstrip()
        note(prompt)
        scribe.status("busy", promptedAt=round(time.time() * 1000))
        if prompt == "refuse me":  # as a hook does
            console.draft = prompt
            continue
        if prompt == "queue me":  # the user takes it back, and the earlier turn ends
            scribe.record("queue-operation", operation="enqueue", content=prompt)
            scribe.record("queue-operation", operation="popAll")
            scribe.say("Earlier.")
            quirks.remove("busy")
            continue
        scribe.prompt(prompt)
        scribe.fail() if prompt == "fail" else scribe.say(f"You said: {prompt}")


if __name__ == "__main__":
    _play(*sys.argv[1:])
