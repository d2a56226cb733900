"""Showing a patch on a terminal, with the colours and the pager that the user has chosen for git."""

import os
import signal
import subprocess
import sys

from ccmux.git.command import Git
from ccmux.render.patch import Part, parts_of
from ccmux.text import clean_lines

_USUAL_COLOURS = {Part.META: "bold", Part.HUNK: "cyan", Part.ADDED: "green", Part.REMOVED: "red"}
_RESET = "\x1b[m"


def show_patch(patch: str) -> None:
    git = Git(".")  # the user's settings, and not those of the session's repository
    _page(git, _coloured(git, patch))


def _coloured(git: Git, patch: str) -> str:
    """git's own colouring would leave a file's control characters as they are."""
    colours = dict[Part, str]()
    if git.text("config", "--get-colorbool", "color.diff", "true") == "true" and not os.environ.get(
        "NO_COLOR"
    ):
        colours = {
            part: git.text("config", "--get-color", f"color.diff.{part}", usual)
            for part, usual in _USUAL_COLOURS.items()
        }
    lines = (
        (colours.get(part), "\t".join(map(clean_lines, line.removesuffix("\r").split("\t"))))
        for part, line in parts_of(patch)
    )
    return "".join(f"{colour}{line}{_RESET}\n" if colour else f"{line}\n" for colour, line in lines)


def _page(git: Git, text: str) -> None:
    own = git.text("config", "--type=bool-or-str", "--get", "pager.diff")
    pager = git.text("var", "GIT_PAGER") if own in ("", "true") or "GIT_PAGER" in os.environ else own
    if own == "false" or pager in ("", "cat"):
        sys.stdout.write(text)
        return
    signal.signal(signal.SIGINT, lambda *_: None)  # that key is the pager's
    environment = {"LESS": "FRX", "LV": "-c"} | os.environ  # as git has them
    if subprocess.run(pager, shell=True, input=text.encode(), env=environment).returncode == 127:
        sys.stdout.write(text)
