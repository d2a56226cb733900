"""What the first records of a transcript say about it."""

from collections.abc import Sequence

from msgspec import Struct

from ccmux.sources.claude.formats.transcript import events as ev


class Opening(Struct, frozen=True):
    created: float | None = None
    session_id: str | None = None
    cwd: str | None = None
    version: str | None = None
    teammate: tuple[str, str] | None = None
    after_clear: bool = False
    digest: int | None = None  # of the first prompt
    complete: bool = False  # no later record can change any of this


def read_opening(events: Sequence[ev.Event]) -> Opening:
    places = [event for event in events if isinstance(event, ev.Located)]
    acts = (event for event in events if isinstance(event, ev.Prompted | ev.CommandRun | ev.Responded))
    first_act = next(acts, None)
    return Opening(
        created=next((event.at for event in events if event.at), None),
        session_id=next((place.session_id for place in places if place.session_id), None),
        cwd=next((place.cwd for place in places if place.cwd), None),
        version=next((place.version for place in places if place.version), None),
        teammate=next((place.teammate for place in places if place.teammate), None),
        after_clear=isinstance(first_act, ev.CommandRun) and first_act.name == "clear",
        digest=first_act.digest if isinstance(first_act, ev.Prompted) else None,
        complete=first_act is not None,
    )
