"""A stand-in's screen and keys. It draws its dialogs and its input box as Claude Code 2.1.358 does."""

import os
import re
import select
import time
import tty
from collections.abc import Callable, Sequence

_PASTE = re.compile(r"\x1b\[200~(.*?)\x1b\[201~|(.)", re.S)


class Console:
    def __init__(self) -> None:
        self.log: list[str] = []
        self.draft = ""
        self._keys: list[str] = []
        tty.setraw(0)
        print("\x1b[?25l\x1b[?2004h", end="")

    def say(self, text: str = "") -> None:
        self.log += text.split("\n")
        self._draw_box()

    def listen(self, seconds: float | None, *, until_escape: bool = False) -> str | None:
        """The prompt that the user sends within that time. With `until_escape`, that key may come instead."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while key := self._next_key(deadline, self._draw_box):
            if key == "\x1b" and until_escape:
                return key
            if key == "\r" and self.draft:
                prompt, self.draft = self.draft, ""
                self._draw_box()
                return prompt
            self.draft = self.draft[:-1] if key == "\x7f" else self.draft + key.strip("\r\x1b")
        return None

    def ask(self, heading: str, command: str, choices: Sequence[str], seconds: float | None) -> str | None:
        """The text of the choice that the user makes within that time."""

        def draw() -> None:
            width = os.get_terminal_size().columns
            rows = [f" {'❯' if key == 1 else ' '} {key}. {text}" for key, text in enumerate(choices, 1)]
            top = ["─" * width, f" {heading}", "╌" * width, f" {command}", "╌" * width]
            self._draw([*top, " Do you want to proceed?", *rows], cursor=(1, len(top) + 1))

        deadline = None if seconds is None else time.monotonic() + seconds
        while key := self._next_key(deadline, draw):
            if key in map(str, range(1, len(choices) + 1)):
                self._draw_box()
                return choices[int(key) - 1]
        self._draw_box()
        return None

    def _draw_box(self) -> None:
        width = os.get_terminal_size().columns
        text = self.draft.replace("\n", " ")[-(width - 3) :]
        self._draw(["─" * width, f"❯ {text}", "─" * width], cursor=(2 + len(text), 1))

    def _draw(self, bottom: Sequence[str], cursor: tuple[int, int]) -> None:
        height = os.get_terminal_size().lines
        rows = [*self.log, *[""] * (height - len(self.log) - len(bottom)), *bottom][-height:]
        place = f"\x1b[{height - len(bottom) + cursor[1] + 1};{cursor[0] + 1}H"
        print("\x1b[?7l\x1b[H" + "\r\n".join(f"\x1b[K{row}" for row in rows) + place, end="", flush=True)

    def _next_key(self, deadline: float | None, draw: Callable[[], object]) -> str | None:
        """A paste counts as one key."""
        size = None
        while not self._keys:
            if size != (size := os.get_terminal_size()):
                draw()
            left = 0.3 if deadline is None else min(deadline - time.monotonic(), 0.3)
            if left <= 0:
                return None
            if select.select([0], [], [], left)[0]:
                data = os.read(0, 1 << 16)
                while data.count(b"\x1b[200~") > data.count(b"\x1b[201~"):
                    data += os.read(0, 1 << 16)
                if not data:
                    raise SystemExit
                self._keys = [paste or key for paste, key in _PASTE.findall(data.decode(errors="replace"))]
        return self._keys.pop(0)
