"""The command line. Completion goes by the metavars SESSION, STATE, FILE and PATH."""

import argparse
import math
from contextlib import suppress

from ccmux import __version__
from ccmux.model.session import State

_SESSION = "a label or name, a pane id, or the start of a session or job id"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ccmux",
        description="See what every coding agent is doing, on its tmux pane.",
        epilog="Begin with `ccmux start` inside tmux, or try `ccmux demo`.",
    )
    parser.add_argument("--version", action="version", version=f"ccmux {__version__}")
    server = parser.add_mutually_exclusive_group()
    server.add_argument("-S", dest="socket_path", metavar="PATH", help="the tmux server's socket")
    server.add_argument("-L", dest="socket_name", metavar="NAME", help="the tmux server's name")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, summary: str, module: str | None = None) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.set_defaults(module=module or name)
        return command

    add("start", "start the monitor, or have it apply changed options")
    add("stop", "stop the monitor, and give back all that it changed", "start")
    run = add("run", "run the monitor in the foreground")
    run.add_argument("--detached", action="store_true", help=argparse.SUPPRESS)
    run.add_argument("--rescue", help=argparse.SUPPRESS)
    run.add_argument("--crashes", nargs="*", type=float, default=[], help=argparse.SUPPRESS)

    status = add("status", "list every session")
    status.add_argument("--json", action="store_true", help="print JSON")
    status.add_argument("--all", action="store_true", help="include finished background jobs")
    add("top", "open the dashboard")
    sidebar = add("sidebar", "show or hide the sidebar")
    sidebar.add_argument("state", nargs="?", choices=("on", "off"), help="(default: the other one)")
    for flag in ("--pause", "--unpause"):  # for the hooks of tmux-resurrect
        sidebar.add_argument(flag, action="store_true", help=argparse.SUPPRESS)
    timeline = add("timeline", "chart who ran when in a session")
    timeline.add_argument("session", metavar="SESSION|FILE", help=f"{_SESSION}; or a transcript")
    timeline.add_argument("--trace", metavar="FILE", help="write a trace that Perfetto opens")
    inspect = add("inspect", "show the state at the end of one transcript")
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.add_argument("file", metavar="FILE", help="a transcript")

    show = add("show", "print one session in full, with what it asks")
    show.add_argument("session", metavar="SESSION", help=_SESSION)
    show.add_argument("--json", action="store_true", help="print JSON")
    answer = add("answer", "answer the request that a session has open")
    answer.add_argument("session", metavar="SESSION", help=_SESSION)
    answer.add_argument(
        "choice", metavar="CHOICE", help="yes (this once), no, a choice's key, or keys such as 1,3"
    )
    answer.add_argument(
        "--text", help="with no, what to do instead; with a key, its typed answer; - reads it"
    )
    answer.add_argument("--request", metavar="ID", help="only if it is this request, as `show` names it")
    send = add("send", "give a session a prompt")
    send.add_argument("session", metavar="SESSION", help=_SESSION)
    send.add_argument("text", metavar="TEXT", help="the prompt, or - to read it from standard input")
    send.add_argument("--wait", action="store_true", help="wait for that turn, and print its reply")
    send.add_argument("--command", dest="may_act", action="store_true", help="let a leading / or ! act")
    interrupt = add("interrupt", "stop a session's turn")
    interrupt.add_argument("session", metavar="SESSION", help=_SESSION)

    new = add("new", "start a session in a new window")
    new.add_argument(
        "prompt", metavar="PROMPT", nargs="?", help="its first, or - to read it from standard input"
    )
    new.add_argument("-C", dest="directory", metavar="PATH", help="its directory (default: this one)")
    new.add_argument("--worktree", metavar="BRANCH", help="in a new worktree, on this new branch")
    new.add_argument("--program", metavar="NAME", help="the agent, such as claude or codex")
    new.add_argument("--fork", metavar="SESSION", help="go on from that session's conversation")
    new.add_argument("--wait", action="store_true", help="wait for its first turn, and print the reply")
    diff = add("diff", "show what has changed in a session's checkout")
    diff.add_argument("session", metavar="SESSION", help=_SESSION)
    close = add("close", "end a session, and close its pane")
    close.add_argument("session", metavar="SESSION", help=_SESSION)
    close.add_argument("--worktree", action="store_true", help="also remove its worktree; the branch stays")
    close.add_argument("--force", action="store_true", help="even at work; it never discards a file")

    watch = add("watch", "print a line of JSON for each change")
    watch.add_argument("--all", action="store_true", help="include finished background jobs")
    watch.add_argument("--link", action="store_true", help=argparse.SUPPRESS)  # for a ccmux elsewhere
    wait = add("wait", "block until sessions reach a state")
    wait.add_argument("sessions", metavar="SESSION", nargs="+", help=_SESSION)
    wait.add_argument("--any", action="store_true", help="end with the first that does, and print its label")
    states = f"{', '.join(State)}; or several, with commas (default: idle)"
    wait.add_argument("--until", metavar="STATE", type=_states, default=("idle",), help=states)
    wait.add_argument("--timeout", metavar="SECONDS", type=_seconds, help="fail after this long")
    hide = add("hide", "take a session out of the status line until its next activity")
    hide.add_argument("session", metavar="SESSION", help=_SESSION)
    unhide = add("unhide", "put a hidden session back", "hide")
    unhide.add_argument("session", metavar="SESSION", nargs="?", help=f"{_SESSION} (default: all)")

    next_pane = add("next", "jump to the pane that most needs you", "jump")
    back = add("back", "return from that jump", "jump")
    jump = add("jump", "go to a session's pane, or attach to its job")
    jump.add_argument("session", metavar="SESSION", help=_SESSION)
    restore = add("restore", "open again what was open when the last tmux server ended")
    how = restore.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="only list what would be opened")
    how.add_argument("--forget", action="store_true", help="open nothing, and offer those no more")
    how.add_argument("--unattended", action="store_true", help=argparse.SUPPRESS)  # for @ccmux-restore on
    history = add("history", "list or search past and present conversations")
    history.add_argument("words", metavar="WORD", nargs="*", help="all must occur, in any letter case")
    history.add_argument("--json", action="store_true", help="print JSON")
    history.add_argument("--all", action="store_true", help="on a terminal too, list more than the latest 30")
    resume = add("resume", "open a past conversation in a new window, or jump to it")
    resume.add_argument("session", metavar="SESSION", help=_SESSION)
    resume.add_argument(
        "--here", action="store_true", help="open it in this terminal, with this shell's variables"
    )
    resume.add_argument("--handed-over", action="store_true", help=argparse.SUPPRESS)  # what ccmux types
    for command in (next_pane, back, jump, resume):
        command.add_argument("--client", help="the tmux client to move")
    statusline = add("statusline", "note Claude Code's usage figures, as its statusLine command")
    statusline.add_argument(
        "words", metavar="-- COMMAND", nargs="*", help="your own, which gets the same input"
    )
    add("doctor", "find what is wrong, and say how to mend it")
    add("demo", "watch ccmux at work, with no account, in a tmux server of its own")
    completion = add("completion", "print a completion script")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))
    return parser


def _states(text: str) -> tuple[str, ...]:
    states = tuple(text.split(","))
    if not set(states) <= set(State):
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(State)}")
    return states


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(seconds := float(text)) and seconds >= 0:
            return seconds
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")
