"""A teammate's dialog opens in its lead's pane, and only the lead's session file says that one is open."""

from collections.abc import Iterable

from msgspec.structs import replace

from ccmux.model.session import Session, State
from ccmux.sources.claude.follow.reader import SessionReader
from ccmux.sources.claude.formats.transcript.tracker import Turn


def blocked_teammates(readers: Iterable[SessionReader]) -> dict[str, Session]:
    """By key, each teammate that is the only one who can have asked. Its lead does the notifying."""
    members = [reader for reader in readers if reader.listing.team]
    blocked = {}
    for lead in filter(_shows_anothers_dialog, members):
        team = (member for member in members if member.listing.team == lead.listing.team)
        askers = [member.session for member in team if _may_ask(member)]
        if len(askers) == 1:
            blocked[askers[0].key] = replace(
                askers[0],
                state=State.WAITING,
                reason=lead.session.reason,
                since=lead.session.since,
                dialog_pane=lead.session.pane,
            )
    return blocked


def _shows_anothers_dialog(lead: SessionReader) -> bool:
    has_own_work = lead.main.turn is Turn.OPEN or lead.session.agents
    return not lead.listing.teammate and lead.session.state is State.WAITING and not has_own_work


def _may_ask(member: SessionReader) -> bool:
    """`call-started` is written only after approval."""
    runs_a_call = any(call.has_started for call in member.main.work.calls.values())
    return member.listing.teammate is not None and member.session.state is State.WORKING and not runs_a_call
