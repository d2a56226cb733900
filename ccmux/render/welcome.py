"""What `ccmux start` tells a person at a terminal."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ccmux.config import Settings
from ccmux.model.program import Program
from ccmux.model.session import Session
from ccmux.text import clean, count


def found(sessions: Sequence[Session], lost: int, programs: Mapping[str, Program]) -> str:
    offer = f"\n`ccmux restore` opens {count(lost, 'conversation')} that ended with tmux."
    return _running(sessions, programs) + offer * bool(lost)


def _running(sessions: Sequence[Session], programs: Mapping[str, Program]) -> str:
    here = [session for session in sessions if session.belongs_here]
    if not here:
        return "ccmux is running. No agent runs in this tmux yet; one that you start will show by itself."
    kinds = Counter(programs[session.program].full_name for session in here)
    text = f"ccmux is running, and has found {count(len(here), 'session')}: "
    text += ", ".join(f"{number} {name}" for name, number in kinds.most_common()) + "."
    waiting = [clean(session.shown_name) for session in here if session.needs_you]
    return f"{text}\nWaiting for you: {', '.join(waiting)}." if waiting else text


def key_lines(settings: Settings, prefix: str, taken: Collection[str]) -> list[str]:
    """A key that is off, or that the user has bound, is replaced by its command."""
    rows, notes = [], []
    for name, key, effect in (
        ("top", settings.key_top, "opens the dashboard"),
        ("next", settings.key_next, "jumps to the session that needs you"),
        ("back", settings.key_back, "returns from a jump"),
        ("sidebar", settings.key_sidebar, "shows or hides the sidebar"),
    ):
        if key in taken:
            notes.append(
                f"You have bound {prefix} {key} yourself. To choose another key, set @ccmux-key-{name}."
            )
        if key or name != "back":
            rows.append((f"{prefix} {key}" if key and key not in taken else f"ccmux {name}", effect))
    rows.append(("ccmux stop", "undoes all that ccmux has changed in tmux"))
    width = max(len(how) for how, _ in rows)
    return [*(f"  {how:{width}}  {effect}" for how, effect in rows), *([""] if notes else []), *notes]
