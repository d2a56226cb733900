"""The checks of `ccmux doctor`. They print no prompt, name, argument or project path."""

import platform
import re
from collections.abc import Iterator

from ccmux import __version__
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.finding import Finding, note, ok, problem
from ccmux.sources.registry import AGENTS
from ccmux.surfaces import keys
from ccmux.surfaces.room import with_references
from ccmux.system.files import read_small
from ccmux.system.log import log_path
from ccmux.system.platform import has_linux_shortcuts
from ccmux.tmux import notes, owner
from ccmux.tmux.names import (
    ADDED_BADGE,
    ADDED_LABEL,
    ADDED_STATUS,
    BADGE,
    BADGE_PLACEHOLDER,
    FILLED_BADGE,
    HOOKS,
    LABEL,
    SESSIONS,
    STATUS,
)
from ccmux.tmux.server import Server
from ccmux.tmux.snapshot import Snapshot

_HOST_WAIT = 12.0  # by then ssh has given up on a host that is silent, and has said why
_SIDES, _BORDER = ("status-left", "status-right"), "pane-border-format"
_SURFACES = {  # a pattern for each, and the options in which it may stand
    "titles": ("pane_title|#T", (_BORDER, *_SIDES, "window-status-format")),
    "borders": (f"{LABEL}|{ADDED_LABEL}", (_BORDER,)),
    "badges": (
        f"{BADGE}|{ADDED_BADGE}|{FILLED_BADGE}",
        ("window-status-format", "window-status-current-format"),
    ),
    "counts": (f"{STATUS}|{ADDED_STATUS}", (*_SIDES, "status-format")),
    "sessions": (f"{SESSIONS}|{ADDED_STATUS}", (*_SIDES, "status-format")),
}


def examine(live: Live) -> dict[str, list[Finding]]:
    """By heading."""
    live.ask_hosts()
    live.await_hosts(_HOST_WAIT)
    agents = {program.full_name: live.sources[program.name].diagnose() for program in live.programs}
    others = [source.diagnose() for name, source in live.sources.items() if name not in AGENTS]
    panes = []
    for pane in live.snapshot.panes if live.snapshot else ():
        said = [agent.panes[pane.id] for agent in agents.values() if pane.id in agent.panes]
        said = said or [other.panes[pane.id] for other in others if pane.id in other.panes][:1]
        panes += said or [ok(f"{pane.id}: no {' or '.join(agents)} process below pid {pane.pid}")]
    hosts = [*(finding for other in others for finding in other.files), *_monitors_links(live)]
    files = {f"{name}'s files": list(diagnosis.files) for name, diagnosis in agents.items()}
    return {"Set-up": list(_setup(live)), "Panes": panes, "Hosts": hosts, **files}


def _monitors_links(live: Live) -> Iterator[Finding]:
    """Those that are down although this command's own have not failed."""
    holder = owner.holder(live.server) if live.settings.hosts and not live.is_stuck else None
    for host, cause in notes.host_failures(live.server).items() if holder and holder.process() else ():
        if host not in live.report.host_failures:
            remedy = "run `ccmux stop; ccmux start` in this shell, so that it logs in as you do here"
            yield problem(f"{host}: the monitor has no link, since {cause}", remedy)


def _setup(live: Live) -> Iterator[Finding]:
    yield ok(
        f"ccmux {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    )
    yield from _watching()
    try:
        if live.is_stuck:
            raise CcmuxError("the tmux server does not answer")
        live.server.check()
    except CcmuxError as error:
        yield problem(
            str(error), "run `ccmux doctor` inside a working tmux, 3.2a or later, or name one with -S or -L"
        )
        return
    assert live.snapshot
    server = live.server
    yield ok(f"tmux {server.expand('#{version}')}")
    for text in live.problems:
        yield problem(text, "correct it (docs/options.md), then run `ccmux start`")
    yield from _clients(live, live.snapshot)
    holder, log = owner.holder(server), log_path(server.socket)
    if holder is None or (process := holder.process()) is None:
        yield problem("the monitor is not running", f"run `ccmux start`; its log is {log}")
        return
    if process.stopped:
        yield problem(f"the monitor, pid {holder.pid}, is stopped", f"run `kill -CONT {holder.pid}`")
    elif holder.build == owner.build():
        yield ok(f"the monitor runs as pid {holder.pid}; its log is {log}")
    else:
        yield problem(
            f"the monitor is build {holder.build}, not {owner.build()}", "run `ccmux start` to replace it"
        )
    yield from _hooks(server, live.snapshot)
    yield from _surfaces(live)
    for key in keys.plan(server, live.settings, "").taken:
        yield note(
            f"prefix {key} is bound already, so ccmux left it", "choose another with its @ccmux-key-* option"
        )


def _watching() -> Iterator[Finding]:
    if not has_linux_shortcuts():
        yield ok("files are watched by polling")
        return
    from inotify_simple import INotify, flags

    limits = {
        name: int(read_small(f"/proc/sys/fs/inotify/max_user_{name}") or 0)
        for name in ("watches", "instances")
    }
    exhausted = "instances"
    try:
        with INotify() as probe:
            exhausted = "watches"
            probe.add_watch("/", flags.DELETE_SELF)
    except OSError:
        remedy = f"run `sudo sysctl fs.inotify.max_user_{exhausted}={max(limits[exhausted], 1024) * 4}`"
        yield problem(f"inotify has no {exhausted} left, so ccmux polls, which is slower", remedy)
    else:
        yield ok(
            f"inotify works; its limits are {limits['watches']} watches and {limits['instances']} instances"
        )


def _clients(live: Live, snapshot: Snapshot) -> Iterator[Finding]:
    answers = live.server.run(("list-clients", "-F", "#{client_utf8}"), check=False)
    if "0" in answers and live.settings.theme != "ascii":
        remedy = "set LANG to a UTF-8 locale, attach with `tmux -u`, or `set -g @ccmux-theme ascii`"
        yield problem("a client's locale is not UTF-8, so it draws _ for every glyph", remedy)
    else:
        yield ok("every client can draw ccmux's symbols")
    settings = live.settings
    has_other_way = settings.notify_bell or settings.notify_desktop or settings.notify_command
    if any(client.is_control for client in snapshot.clients) and not has_other_way:
        text = "a control client, such as iTerm2's, shows no tmux message, so nothing notifies it"
        yield note(text, "`set -g @ccmux-notify-desktop on`, then run `ccmux start`")
    if live.server.options(["focus-events"])["focus-events"] == "off":
        text = "a pane in view counts as seen even while you are in another application"
        yield note(text, "`set -g focus-events on`, then attach again")


def _hooks(server: Server, snapshot: Snapshot) -> Iterator[Finding]:
    covered = [pane for pane, view in snapshot.views.items() if view.is_adopted and _is_covered(server, pane)]
    if covered:
        remedy = "move that hook to `set-hook -ga`, and remove it there with `set-hook -wu` or `-pu`"
        yield problem(
            f"a window's or pane's own pane-title-changed hook hides ccmux's in {' '.join(covered)}", remedy
        )
    elif not snapshot.hooks_are_whole:
        yield problem(
            "some hooks were erased", "run `ccmux start`; in your config, prefer `set-hook -ga` to `-g`"
        )
    else:
        yield ok(f"all {len(HOOKS)} hooks are in place")


def _is_covered(server: Server, pane: str) -> bool:
    shown = (("show-hooks", scope, "-t", pane) for scope in ("-w", "-p"))
    return any(line.startswith("pane-title-changed") for line in server.run(*shown, check=False))


def _surfaces(live: Live) -> Iterator[Finding]:
    server, settings = live.server, live.settings
    values = server.options({"status", *(name for _, names in _SURFACES.values() for name in names)})
    borders = server.run(("list-windows", "-a", "-F", "#{pane-border-status}"), check=False)
    has_border = settings.border or any(position != "off" for position in borders)
    switches = (settings.title, True, settings.badge, settings.status, settings.sessions)
    visible = []
    for (surface, (pattern, names)), is_on in zip(_SURFACES.items(), switches, strict=True):
        drawn = (name for name in names if (has_border if "border" in name else values["status"] != "off"))
        if is_on and re.search(pattern, with_references(server, " ".join(map(values.__getitem__, drawn)))):
            visible.append(surface)
    remedy = f"put #{{E:{LABEL}}}, {BADGE_PLACEHOLDER}, #{{{STATUS}}} or #{{{SESSIONS}}} in your formats"
    if not visible:
        yield problem("nothing of ccmux's is visible", f"{remedy} (docs/themes.md)")
    elif missing := [surface for surface in _SURFACES if surface not in (*visible, "titles")]:
        yield note(
            f"visible: {', '.join(visible)}; not shown: {', '.join(missing)}", f"to add them, {remedy}"
        )
    else:
        yield ok(f"visible: {', '.join(visible)}")
