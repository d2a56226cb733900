"""When an agent waited for its user, as far as its transcript proves it."""

from collections.abc import Mapping

from msgspec.structs import replace

from ccmux.model.timeline import Call, Stretch
from ccmux.sources.claude.formats.transcript import events as ev
from ccmux.sources.claude.formats.transcript.calls import ASKING_TOOLS

_INSTANT_TOOLS = frozenset({"Read", "Write", "Edit", "MultiEdit", "NotebookEdit"})
_QUICKEST_ANSWER = 0.2  # a dialog ignores keys for this long, so anything shorter showed none


class Waits:
    """Takes in the events of one transcript."""

    def __init__(self) -> None:
        self._made_at: dict[str, float] = {}  # by call id, in the order of the responses
        self._started: set[str] = set()
        self._decisions: dict[str, ev.Decision] = {}

    def note_call(self, call: ev.ToolCalled, at: float) -> None:
        if call.early:
            self._started.add(call.call_id)
        else:
            self._made_at.setdefault(call.call_id, at)

    def note_decision(self, event: ev.UserDecided) -> None:
        self._decisions[event.call_id] = event.decision

    def split(self, calls: Mapping[str, Call]) -> tuple[list[Stretch], list[Call]]:
        """The waits, and the calls without them. None can begin while an earlier one's dialog is open."""
        waits: list[Stretch] = []
        trimmed = dict(calls)
        for key, made_at in self._made_at.items():
            call = calls[key]
            answered_at = self._answered_at(key, call)
            if answered_at is not None and answered_at - made_at >= _QUICKEST_ANSWER:
                waits.append(Stretch(made_at, answered_at))
            if waits and waits[-1].start <= call.start < waits[-1].end:
                trimmed[key] = replace(call, start=min(waits[-1].end, call.end))
        return waits, list(trimmed.values())

    def _answered_at(self, key: str, call: Call) -> float | None:
        """None if nobody was asked, or if the wait cannot be told from the run."""
        decision = self._decisions.get(key)
        is_question = call.name in ASKING_TOOLS
        if key in self._started:  # that record follows the approval, and is where the call starts
            return call.start if is_question or decision is ev.Decision.APPROVED else None
        took_no_time = decision is ev.Decision.REFUSED or (decision and call.name in _INSTANT_TOOLS)
        return call.end if is_question or took_no_time else None
