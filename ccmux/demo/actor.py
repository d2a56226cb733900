"""A stand-in for Claude Code that acts both in a pane and in the files."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ccmux.demo.console import Console
from ccmux.demo.scribe import Scribe
from ccmux.model.screen import ESCAPE
from ccmux.sources.claude import usage_notes
from ccmux.text import clean

_DOLLARS_A_TOKEN = 2e-5


class _Interrupted(Exception):
    pass


class Actor:
    """Each action is written to the files and shown in the pane."""

    def __init__(self, scribe: Scribe) -> None:
        self.scribe = scribe
        self.console = Console()

    def become(self, name: str, tokens: int) -> None:
        self.scribe.tokens = tokens
        self.scribe.status("idle", name=name, nameSource="user")
        figures = {
            "session_id": self.scribe.session_id,
            "cost": {"total_cost_usd": tokens * _DOLLARS_A_TOKEN},
        }
        usage_notes.note(json.dumps(figures).encode())
        print(f"\x1b]0;✳ {name}\a", end="", flush=True)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        except _Interrupted:
            self.console.say("\nInterrupted")
            for agent in self.scribe.agents:
                self.scribe.finish(agent)
            self.scribe.prompt("[Request interrupted by user]")
            self.rest(15)

    def prompt(self, text: str) -> None:
        self.console.log.clear()
        self.console.say(f"\x1b[1m> {clean(text)}\x1b[0m\n")
        self.scribe.status("busy")
        self.scribe.prompt(text)

    def pause(self, seconds: float) -> None:
        """Seem to work. A prompt that comes meanwhile joins the turn."""
        deadline = time.monotonic() + seconds
        while prompt := self.console.listen(deadline - time.monotonic(), until_escape=True):
            if prompt == ESCAPE:
                raise _Interrupted
            self.console.say(f"\x1b[1m> {clean(prompt)}\x1b[0m")
            self.scribe.record("attachment", attachment={"type": "queued_command", "prompt": prompt})

    def may_run(self, command: str, seconds: float) -> bool:
        """Unanswered, it goes on as if allowed, so that the scene never stalls."""
        self.scribe.status("waiting", "permission prompt")
        choice = self.console.ask("Bash command", command, ("Yes", "Yes, and don't ask again", "No"), seconds)
        self.scribe.status("busy")
        return choice != "No"

    def launch(self, agent_type: str, description: str, parent: str | None = None) -> str:
        self._show(agent_type, description, parent)
        return self.scribe.launch(agent_type, description, parent)

    def begin(self, tool: str, argument: str, agent: str | None = None) -> str:
        self._show(tool, argument, agent)
        return self.scribe.call(tool, agent, **{"command" if tool == "Bash" else "file_path": argument})

    def use(self, tool: str, argument: str, seconds: float, agent: str | None = None) -> None:
        call = self.begin(tool, argument, agent)
        self.pause(seconds)
        self.scribe.answer(call, agent)

    def write(self, path: str, text: str, seconds: float) -> None:
        self.use("Edit", path, seconds)
        Path(path).write_text(text, encoding="utf-8")

    def conclude(self, text: str, rest: float, *, failed: bool = False) -> None:
        self.console.say(f"\n\x1b[31m{text}\x1b[0m" if failed else f"\n{text}")
        if failed:
            self.scribe.fail()
        else:
            self.scribe.say(text)
        self.rest(rest)

    def rest(self, seconds: float | None) -> None:
        self.scribe.status("idle")
        if prompt := self.console.listen(seconds):
            with self.interruptible():
                self.prompt(prompt)
                self.pause(2)
                self.conclude("This is only a demo, but a real agent would have set to work.", seconds or 0)

    def _show(self, name: str, detail: str, agent: str | None) -> None:
        self.console.say(f"{'  └ ' if agent else ''}\x1b[38;5;35m●\x1b[0m {name}({detail})")
