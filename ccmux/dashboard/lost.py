"""The offer to restore what was open when tmux last ended. Its imports would hold up the first keys."""

from contextlib import suppress
from functools import partial

from ccmux.dashboard.desk import Desk, in_words
from ccmux.errors import CcmuxError
from ccmux.live import Live


def look_for_lost(desk: Desk) -> None:
    def count_lost() -> int:
        from ccmux.actions.restoring import lost_places

        with suppress(CcmuxError):
            return len(lost_places(desk.live))
        return 0

    desk.in_thread(count_lost, partial(setattr, desk.board, "restorable"))


def restore_lost(desk: Desk) -> None:
    def restored(troubles: list[str]) -> None:
        (desk.warn if troubles else desk.say)("; ".join(troubles) or "All is restored")
        look_for_lost(desk)

    if desk.board.restorable:
        desk.board.restorable = 0
        desk.say("Restoring…")
        desk.act(_restore_all, restored, desk.warn)
    elif not desk.pending:
        desk.say("There is nothing to restore")


def _restore_all(live: Live) -> list[str]:
    """What did not open, and why."""
    from ccmux.actions.restoring import lost_conversations, restore

    with lost_conversations(live) as offered:
        outcomes = restore(live, offered)
    troubles = ((lost.name, lost.problem or outcomes.get(lost.conversation.id)) for lost in offered)
    return [f"{name}: {in_words(trouble)}" for name, trouble in troubles if trouble]
