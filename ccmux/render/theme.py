"""The configured glyphs and colours, and the text for the parts of a session."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from ccmux.config import Settings
from ccmux.model.session import CUT_OFF, Context, Mark, Session, State
from ccmux.text import Span, fit

GLYPHS = {
    "unicode": {"working": "●", "waiting": "◆", "finished": "✓", "failed": "✗", "idle": "○"}
    | {"agents": "🤖", "tools": "🔧", "dot": "·", "times": "×", "ellipsis": "…"},
    "ascii": {"working": "*", "waiting": "!", "finished": "+", "failed": "x", "idle": "o"}
    | {"agents": "@", "tools": ">", "dot": "-", "times": "x", "ellipsis": "..."},
}
NAME_CELLS = 40


class Theme:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.glyphs = {
            name: getattr(settings, f"glyph_{name}", None) or glyph
            for name, glyph in GLYPHS[settings.theme].items()
        }
        self.ellipsis = self.glyphs["ellipsis"]
        self.dim = settings.color_idle

    def colour(self, mark: Mark) -> str:
        return str(getattr(self.settings, f"color_{mark}"))

    def mark(self, mark: Mark, suffix: str = "") -> Span:
        return Span(self.glyphs[mark] + suffix, self.colour(mark))

    def fit(self, text: str, width: int = NAME_CELLS) -> str:
        return fit(text, width, self.ellipsis)

    def tally(self, names: Iterable[str]) -> dict[str, int]:
        """How often each name occurs, sorted by the name as it is shown."""
        return Counter(sorted(self.fit(name) or "?" for name in names))

    def listed(self, names: Iterable[str]) -> str:
        """Such as "evaluator, reviewer×2"."""
        times, tally = self.glyphs["times"], self.tally(names)
        return ", ".join(f"{name}{times}{count}" if count > 1 else name for name, count in tally.items())

    def context(self, context: Context) -> Span:
        return Span(f"{'~' if context.estimated else ''}{context.percent}%", self.level(context.percent))

    def level(self, percent: float) -> str | None:
        """The colour of a figure that has reached the warning or the critical level."""
        settings = self.settings
        if percent >= settings.context_critical:
            return settings.color_critical
        return settings.color_warning if percent >= settings.context_warning else None

    def delay(self, session: Session, now: float, width: int = NAME_CELLS) -> Span | None:
        """Why it is stalled, and when it will resume: such as "retry 3" or "limit, resumes 15:00"."""
        if session.retries:
            return Span(f"retry {session.retries}", self.settings.color_warning)
        resumes = f"resumes {clock_time(session.resumes, now)}" if session.resumes else None
        cause = "limit" if session.is_at_limit else self.fit(session.error or "", width)
        text = ", ".join(filter(None, (cause, resumes)))
        return Span(text, self.settings.color_failed if cause else self.dim) if text else None

    def background(self, session: Session) -> str:
        names = self.listed(command.name for command in session.background)
        return f"background: {names}" if names else ""


def clock_time(moment: float, now: float) -> str:
    """With the day, unless it comes within the next 20 hours."""
    ahead = moment - now
    layout = "%H:%M" if ahead < 20 * 3600 else "%a %H:%M" if ahead < 6 * 86400 else "%d %b %H:%M"
    return datetime.fromtimestamp(moment).strftime(layout)


def tool_name(name: str) -> str:
    """`mcp__github__get_issue` reads `github:get_issue`."""
    return name.removeprefix("mcp__").replace("__", ":", 1) if name.startswith("mcp__") else name


def shows_reason(session: Session) -> bool:
    return session.state is State.WAITING or session.reason == CUT_OFF


def reason_word(session: Session) -> str:
    """Scripts know a plan's approval as a permission."""
    return "plan" if session.is_plan and session.state is State.WAITING else session.reason or ""


def state_word(session: Session) -> str:
    return "finished" if session.mark is Mark.FINISHED else session.state


def tasks_text(session: Session) -> str:
    return f"{session.tasks.done}/{session.tasks.total}" if session.tasks else ""


def tool_names(session: Session) -> list[str]:
    return [tool_name(tool.name) if session.shortens_tools else tool.name for tool in session.tools]


def branch_of(session: Session) -> str:
    """For one in a worktree, with its repository: `shop@fix/login`."""
    if session.is_in_worktree and session.repository:
        return "@".join(filter(None, (session.repository.rpartition("/")[2], session.branch)))
    return session.branch or ""
