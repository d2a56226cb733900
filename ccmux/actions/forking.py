"""What a fork takes from its parent: the conversation, the account, and every restriction."""

from msgspec.structs import replace

from ccmux.actions.opening import bring_back_worktree, brought_up_to_date, stored_conversation
from ccmux.actions.remote import require_local
from ccmux.engine.record import remembered
from ccmux.errors import CcmuxError
from ccmux.live import Live
from ccmux.model.restore import Reopening
from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.tmux.capture import capture


def parent_conversation(live: Live, parent: Session) -> Reopening:
    require_local(parent)
    if parent.transcript is None or (parent.prompt is None and parent.reply is None):
        raise CcmuxError(f"{parent.shown_name} has no conversation yet that could be forked")
    known = remembered(live.warn)
    if parent.is_past:
        conversation = stored_conversation(parent, known)
        bring_back_worktree(live, conversation)
    elif running := live.sources[parent.program].reopening(parent):
        conversation = _with_shown_mode(live, parent, running, known)
    else:
        raise CcmuxError(f"ccmux cannot tell what restricts {parent.shown_name}, so it does not fork it")
    conversation = live.archive(parent.program).for_fork(brought_up_to_date(live, conversation, known))
    return replace(conversation, was_cut_off=False)


def _with_shown_mode(
    live: Live, parent: Session, conversation: Reopening, known: list[Reopening]
) -> Reopening:
    """Only its pane has a mode that the user has just chosen. Behind a dialog, the monitor may know."""
    read_mode = PROGRAMS[parent.program].read_mode
    screen = capture(live.server, parent.pane) if parent.pane and read_mode else None
    if mode := read_mode and screen and read_mode(screen):
        return replace(conversation, shown_mode=mode)
    last = next(filter(conversation.shares_process_with, reversed(known)), conversation)
    return replace(conversation, shown_mode=last.shown_mode, is_mode_hidden=last.is_mode_hidden)
