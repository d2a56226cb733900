"""Values by hand, for the tests of what is drawn. Every moment is counted from NOW."""

from msgspec.structs import replace

from ccmux.config import Settings
from ccmux.model.screen import Pane
from ccmux.model.session import Agent, Context, Session, State, Tasks, Tool
from ccmux.model.timeline import Call, Lane, Stretch, Timeline
from ccmux.render.theme import Theme
from ccmux.tmux.snapshot import Client, PaneView, Snapshot, TmuxSession

NOW = 1_790_000_000  # Monday 2026-09-21 14:13:20 UTC


def theme(**settings):
    return Theme(Settings(**settings))


def context(percent, *, estimated=False):
    return Context(percent * 2000, 200_000, percent, estimated)


def session(label="webapp", state="idle", pane="%1", **fields):
    usual = {"key": label, "program": "claude", "active": NOW, "panes": (pane,) if pane else ()}
    return Session(label=label, state=State(state), pane=pane, **usual | fields)


def busy(**fields):
    """A session with something in every part."""
    whole = session(
        state="working",
        name="Fix the checkout flow",
        branch="main",
        since=NOW - 200,
        model="claude-opus-4-5",
        agents=(
            Agent("a1", "reviewer", "Review the diff", started=NOW - 30),
            Agent("a2", "evaluator", "Run the tests", "a1", NOW - 20, context(8)),
        ),
        tools=(Tool("Read", None, "/home/dev/src/cart.py", NOW - 2), Tool("Bash", "a2", "pytest", NOW - 130)),
        tasks=Tasks(2, 5),
        context=context(62),
    )
    return replace(whole, **fields)


def timeline():
    """Two turns an hour apart. The first has a subagent; the second compacts and fails."""

    def at(*seconds):
        return (NOW + one for one in seconds)

    main = Lane(
        None,
        [Stretch(*at(0, 30)), Stretch(*at(3630, 3640))],
        [Call(*at(1, 3), "Read", "cart.py"), Call(*at(3632, 3636), "mcp__db__query", failed=True)],
    )
    reviewer = Lane(
        Agent("a1", "reviewer", "Review"), [Stretch(*at(5, 25))], [Call(*at(10, 20), "Bash", "pytest")], 1
    )
    milestones = zip(at(0, 3630, 3635, 3640), ("prompt", "prompt", "compaction", "failure"), strict=True)
    tokens = zip(at(0, 15, 3635), (20_000, 80_000, 900), strict=True)
    return Timeline([main, reviewer], list(milestones), list(tokens))


def view(pane="%1", window="@1", **fields):
    usual = {"place": "", "address": "", "index": 0, "width": 80, "is_active": True}
    flags = ("is_unseen", "is_adopted", "shows_ours", "has_badge", "has_kept_request")
    own = Pane(id=pane, pid=1, command="claude")
    return PaneView(pane=own, window=window, **usual | dict.fromkeys(flags, False) | fields)


def client(pane="%1", window="@1", **fields):
    usual = {"name": "c", "tty": "", "terminal": "", "width": 80, "is_control": False, "has_focus": True}
    return Client(session="$0", window=window, pane=pane, **usual | fields)


def snapshot(*views, clients=()):
    """Of one tmux session, in which each window's name takes four cells."""
    sessions = {"$0": TmuxSession(4, {one.window: 4 for one in views})}
    return Snapshot(views={one.pane.id: one for one in views}, clients=tuple(clients), sessions=sessions)


def plain(spans):
    return "".join(span.text for span in spans).rstrip()


def page(lines):
    """With a line break at each end, so that the expected text can start on a line of its own."""
    return "".join(f"\n{plain(line)}" for line in lines) + "\n"


def coloured(spans):
    return [(text, colour) for text, colour in spans if colour and text]


def three_sessions(**of_the_busy_one):
    """Not in the order of their urgency."""
    return [
        session("docs", pane="%3", since=NOW - 7500, reply="Shall I push?", unseen=True),
        busy(**of_the_busy_one),
        session(
            "api", "waiting", "%2", reason="permission", since=NOW - 8, context=context(80, estimated=True)
        ),
    ]
