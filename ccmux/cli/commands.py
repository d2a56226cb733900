"""Every command and its arguments. Completion goes by the metavars SESSION, STATE, FILE and PATH."""

import argparse
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

# Those of `State`, whose import would hold up the head start of `diff`.
STATES = ("working", "waiting", "idle", "failed", "suspended", "ended", "unknown")


class Argument:
    """As argparse takes it. Of those that are `exclusive`, a command accepts one."""

    def __init__(self, name: str, text: str, *, exclusive: bool = False, **details: Any) -> None:
        self.name, self.exclusive, self.details = name, exclusive, {"help": text, **details}


class Command(NamedTuple):
    name: str
    summary: str
    arguments: Sequence[Argument] = ()
    example: str = ""  # what follows its name
    module: str | None = None  # in `cli/`, if that has another name


def _switch(name: str, text: str = argparse.SUPPRESS, **details: Any) -> Argument:
    return Argument(name, text, action="store_true", **details)


def _states(text: str) -> tuple[str, ...]:
    states = tuple(text.split(","))
    if not set(states) <= set(STATES):
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(STATES)}")
    return states


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(seconds := float(text)) and seconds >= 0:
            return seconds
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")


_NAMING = "its name as `ccmux status` shows it, its pane's id, or the start of its own id"
_SESSION = Argument("session", _NAMING, metavar="SESSION")
_JSON = _switch("--json", "print JSON")
_ALL_JOBS = _switch("--all", "include finished background jobs")
_CLIENT = Argument("--client", "the tmux client to move")

_BEGINNING = (
    Command("start", "start ccmux in this tmux server, or apply changed options"),
    Command("stop", "stop ccmux, and undo all that it changed in tmux", module="start"),
    Command("demo", "try ccmux on made-up sessions, with no account"),
)
_SEEING = (
    Command("top", "open the dashboard, as `ccmux` alone does"),
    Command(
        "sidebar",
        "show or hide the sidebar",
        (
            Argument("state", "(default: the opposite of now)", nargs="?", choices=("on", "off")),
            _switch("--pause"),  # these two are for the hooks of tmux-resurrect
            _switch("--unpause"),
        ),
        "on",
    ),
    Command("status", "list every session", (_JSON, _ALL_JOBS)),
    Command("show", "print a session's last reply, and what it asks", (_SESSION, _JSON), "api"),
    Command("next", "jump to the session that has waited longest", (_CLIENT,), module="jump"),
    Command("jump", "jump to a session", (_SESSION, _CLIENT), "api"),
    Command("back", "return from the last jump", (_CLIENT,), module="jump"),
)
_ACTING = (
    Command(
        "answer",
        "answer a session's request",
        (
            _SESSION,
            Argument("choice", "yes (this once), no, a choice's key, or keys such as 1,3", metavar="CHOICE"),
            Argument(
                "--text", "with no, what to do instead; with a key, your answer; - reads standard input"
            ),
            Argument("--request", "answer only this request, whose id `show` prints", metavar="ID"),
        ),
        'api no --text "Use the staging database"',
    ),
    Command(
        "send",
        "give a session a prompt",
        (
            _SESSION,
            Argument("text", "the prompt, or - to read it from standard input", metavar="TEXT"),
            _switch("--wait", "wait for the reply, and print it"),
            _switch("--command", "let a leading / or ! run as a command", dest="may_act"),
        ),
        'api "Run the tests" --wait',
    ),
    Command("interrupt", "stop a session's turn", (_SESSION,), "api"),
)
_TASKS = (
    Command(
        "new",
        "start a session in a new window",
        (
            Argument("prompt", "its first prompt, or - to read standard input", metavar="PROMPT", nargs="?"),
            Argument("-C", "its directory (default: this one)", dest="directory", metavar="PATH"),
            Argument("--worktree", "start it in a new worktree, on this new branch", metavar="BRANCH"),
            Argument("--program", "the agent: claude, codex or opencode", metavar="NAME"),
            Argument("--fork", "start it from a copy of that session's conversation", metavar="SESSION"),
            _switch("--wait", "wait for its first reply, and print that"),
        ),
        '--worktree fix-login "Fix the login timeout"',
    ),
    Command("diff", "show what has changed in a session's checkout", (_SESSION,), "fix-login"),
    Command(
        "close",
        "end a session, and close its pane",
        (
            _SESSION,
            _switch("--worktree", "also remove its worktree; the branch stays"),
            _switch("--force", "close it even at work; this never discards a file"),
        ),
        "fix-login --worktree",
    ),
)
_RETURNING = (
    Command(
        "restore",
        "open again what was open when tmux last ended",
        (
            _switch("--dry-run", "only list what would be opened", exclusive=True),
            _switch("--forget", "open nothing, and stop offering those", exclusive=True),
            _switch("--unattended", exclusive=True),  # for @ccmux-restore on
        ),
        "--dry-run",
    ),
    Command(
        "history",
        "list or search your conversations",
        (
            Argument("words", "each must occur, in any letter case", metavar="WORD", nargs="*"),
            _JSON,
            _switch("--all", "on a terminal too, list more than the latest 30"),
        ),
        "login timeout",
    ),
    Command(
        "resume",
        "open a past conversation in a new window",
        (
            _SESSION,
            _switch("--here", "open it in this terminal, with this shell's variables"),
            _switch("--handed-over"),  # what ccmux types at a shell
            _CLIENT,
        ),
        "5fa3b227",
    ),
)
_SCRIPTING = (
    Command(
        "wait",
        "wait until sessions reach a state",
        (
            Argument("sessions", _NAMING, metavar="SESSION", nargs="+"),
            _switch("--any", "end with the first that does, and print its label"),
            Argument(
                "--until",
                f"{', '.join(STATES)}; or several, with commas (default: idle)",
                metavar="STATE",
                type=_states,
                default=("idle",),
            ),
            Argument("--timeout", "fail after this long", metavar="SECONDS", type=_seconds),
        ),
        "api --until idle,failed --timeout 600",
    ),
    Command(
        "watch",
        "print a line of JSON for each change",
        (_ALL_JOBS, _switch("--link")),  # the second is for a ccmux on another machine
    ),
)
_RARE = (
    Command("doctor", "find what is wrong, and say how to mend it"),
    Command(
        "timeline",
        "chart where a session's time went",
        (
            Argument("session", f"{_NAMING}; or a transcript", metavar="SESSION|FILE"),
            Argument("--trace", "also write a trace that Perfetto opens", metavar="FILE"),
        ),
        "api",
    ),
    Command("hide", "keep a session off the status line until it is next active", (_SESSION,), "api"),
    Command(
        "unhide",
        "put a hidden session back",
        (Argument("session", f"{_NAMING} (default: all)", metavar="SESSION", nargs="?"),),
        "api",
        module="hide",
    ),
    Command(
        "inspect",
        "show the state at the end of a transcript",
        (_JSON, Argument("file", "a transcript", metavar="FILE")),
    ),
    Command(
        "statusline",
        "note Claude Code's usage figures; `doctor` says how",
        (
            Argument(
                "words", "your own status line, which gets the same input", metavar="-- COMMAND", nargs="*"
            ),
        ),
    ),
    Command(
        "completion",
        "print a completion script for your shell",
        (Argument("shell", "the shell", choices=("bash", "zsh", "fish")),),
        "bash",
    ),
    Command(
        "run",
        "do what `start` does, in the foreground",
        (
            _switch("--detached"),
            Argument("--rescue", argparse.SUPPRESS),
            Argument("--crashes", argparse.SUPPRESS, nargs="*", type=float, default=[]),
        ),
    ),
)
GROUPS = {
    "Begin": _BEGINNING,
    "See who needs you, and go there": _SEEING,
    "Deal with a session from here": _ACTING,
    "Start, review and close a task": _TASKS,
    "Come back to a conversation": _RETURNING,
    "In scripts": _SCRIPTING,
    "Now and then": _RARE,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
