"""Who needs the user next. The monitor keeps the answer ready in tmux, so the key starts no process."""

from collections.abc import Sequence

from ccmux.model.session import Mark, Session
from ccmux.tmux.commands import Command, set_variable, set_variable_to_format, when
from ccmux.tmux.names import QUEUE, STOP, VISITED

_STOPS_LEFT = f"#{{E:{QUEUE}}}"
_MOST_STOPS = 40
_WANTING = (Mark.WAITING, Mark.FAILED, Mark.FINISHED)
CHOSEN_PANE = f"#{{s/_.*//:{STOP}}}"


def text(sessions: Sequence[Session]) -> str:
    wanting = [session for session in sessions if session.pane and session.mark in _WANTING]
    wanting.sort(key=lambda session: session.urgency)
    return "".join(map(_unless_visited, wanting[:_MOST_STOPS]))


def _unless_visited(session: Session) -> str:
    """A session that needs the user anew is another stop."""
    stop = f"{session.pane}_{session.state}{session.since or 0:.0f} "
    is_here = f"#{{m:* #{{pane_id}} *, {' '.join(session.panes)} }}"
    return f"#{{?#{{m:*{stop}*,#{{{VISITED}}}}},,#{{?{is_here},,{stop}}}}}"


def choose(session: str | None = None) -> list[Command]:
    """Sets STOP for the current pane of a tmux session; it is empty if no other pane needs the user.

    From the pane chosen last, it goes on down the queue. From any other, or at the end, it starts again.
    """
    start_again = set_variable(VISITED, "")
    goes_on = f"#{{&&:#{{==:#{{pane_id}},{CHOSEN_PANE}}},{_STOPS_LEFT}}}"
    return [
        when(f"#{{?{goes_on},0,1}}", start_again, target=session and f"{session}:"),
        set_variable_to_format(STOP, f"#{{s/ .*//:{_STOPS_LEFT}}}", session),
        set_variable_to_format(VISITED, f"#{{{VISITED}}}#{{{STOP}}} ", session),
    ]
