"""Noticing a rewind. It writes nothing, but what comes next hangs from a record before the last response."""

from collections import deque

from ccmux.model.times import is_before
from ccmux.sources.claude.formats.transcript.records import Record

_MOST_KEPT = 256


class Chain:
    def __init__(self) -> None:
        self._message_id: str | None = None
        self._responded_at: float | None = None
        # The ids of that response's records, and of later ones.
        self._since: deque[str] = deque(maxlen=_MOST_KEPT)

    def is_broken_by(self, record: Record, at: float | None) -> bool:
        """Takes in the next record. True if it leaves the last response out of the conversation."""
        if record.uuid is None or record.parent_uuid == "":
            return False
        message = record.message
        is_broken = False
        if record.type == "assistant" and message and message.model != "<synthetic>":
            if message.id != self._message_id:
                self._since.clear()
            self._message_id, self._responded_at = message.id, at
        elif record.type in ("user", "system") and record.parent_uuid not in self._since:
            # The results of parallel calls branch off, a compaction begins anew, and a prompt may be late.
            is_result = message is not None and any(block.tool_use_id for block in message.blocks)
            is_exempt = is_result or record.subtype == "compact_boundary"
            is_broken = not is_exempt and is_before(self._responded_at, at)
        elif record.type == "attachment" and record.parent_uuid not in self._since:
            return False  # a hook's may branch off too, so it is for the record that hangs from it to tell
        self._since.append(record.uuid)
        return is_broken
