"""Its database, opened so that no byte changes and no writer waits.

Other tables hold secrets. Every query is here, and names its columns.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from ccmux.model.messages import EXCERPT
from ccmux.model.session import Tasks
from ccmux.model.times import is_before
from ccmux.sources.common.decoding import decode, decode_exactly
from ccmux.sources.opencode.formats.rows import MESSAGE, PART, MessageRow, Part, SessionRow, text_of
from ccmux.sources.opencode.formats.turn import OPEN, Conversation, turn_of

_SESSIONS = "SELECT id, parent_id, directory, title, cost, time_created, time_updated FROM session"
# What /undo has taken back stays until the next prompt.
_UNDONE = "SELECT json_extract(revert, '$.messageID') FROM session WHERE id = :key"
_IS_KEPT = f"time_created < coalesce((SELECT time_created FROM message WHERE id = ({_UNDONE})), 1e18)"
_KEPT = f"FROM message WHERE session_id = :key AND {_IS_KEPT}"
_MESSAGES = f"SELECT id, CAST(data AS BLOB) {_KEPT}"
_PARTS = "SELECT CAST(data AS BLOB) FROM part"
_TODOS = f"SELECT status, substr(content, 1, {EXCERPT}) FROM todo"
_LATEST_FIRST = "ORDER BY time_created DESC, id DESC"
_MOST_RECENT = 20  # rows in which to look for a reply, for tokens, or for a new session
DEEPEST = 8  # levels of subagents


class UnknownSchema(OSError):
    """Also for a file that is no database."""


class UnknownRow(OSError):
    """It spoils only its own conversation."""


class Store:
    """Reads happen within `reading`, which raises OSError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._files: object = None

    @contextmanager
    def reading(self) -> Iterator["Store"]:
        """Of one moment's state. It must be short, or OpenCode's log of changes could not be emptied."""
        try:
            connection = self._connect()
            connection.execute("BEGIN")
            try:
                yield self
            finally:
                connection.rollback()
        except sqlite3.Error as error:
            is_unknown = error.sqlite_errorname in ("SQLITE_ERROR", "SQLITE_NOTADB")
            if not is_unknown:  # opening it anew can be an event by itself
                self.close()
            raise (UnknownSchema if is_unknown else OSError)(None, str(error), self.path) from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def session(self, key: str) -> SessionRow | None:
        return next(self._sessions("WHERE id = :key", key), None)

    def root_of(self, key: str) -> SessionRow | None:
        row = self.session(key)
        for _ in range(DEEPEST):
            row = self.session(row.parent) if row and row.parent else row
        return row

    def named(self, start: str) -> list[SessionRow]:
        """This one reads every session's row."""
        return list(self._sessions("WHERE substr(title, 1, length(:key)) = :key", start))

    def newest(self) -> list[SessionRow]:
        return list(self._sessions(f"ORDER BY rowid DESC LIMIT {_MOST_RECENT}"))

    def roots(self, id_start: str) -> list[SessionRow]:
        return list(
            self._sessions("WHERE parent_id IS NULL AND substr(id, 1, length(:key)) = :key", id_start)
        )

    def stamp(self, key: str) -> object:
        """It changes with the session, unless a response is under way."""
        query = f"SELECT id, time_updated {_KEPT} {_LATEST_FIRST} LIMIT 2"
        return self.session(key), self._query(query, key).fetchall()

    def position(self) -> int:
        return int(self._query("SELECT coalesce(max(rowid), 0) FROM message").fetchone()[0])

    def messages(self, key: str, since: int = 0) -> Iterator[MessageRow]:
        return self._messages(f"{_MESSAGES} AND rowid > :since ORDER BY time_created, id", key, since)

    def parts(self, message: MessageRow) -> list[Part]:
        rows = self._query(f"{_PARTS} WHERE message_id = :key ORDER BY id", message.id)
        return list(filter(None, (decode(PART, data) for (data,) in rows)))

    def texts(self, key: str) -> list[str]:
        """What was said, in order."""
        query = f"{_PARTS} WHERE session_id = :key AND instr(data, '\"text\"') ORDER BY id"
        return [text_of([part]) for (data,) in self._query(query, key) if (part := decode(PART, data))]

    def last_prompt(self, key: str) -> MessageRow | None:
        is_prompt = "instr(data, '\"user\"')"  # spares decoding the responses of a long turn
        rows = self._messages(f"{_MESSAGES} AND {is_prompt} {_LATEST_FIRST}", key)
        return next((row for row in rows if row.is_prompt), None)

    def reply_to(self, key: str, asked: MessageRow | None) -> str | None:
        responses = (row for row in self._latest(key) if not (row.is_prompt or row.is_summary))
        since = (row for row in responses if asked is None or not is_before(row.created, asked.created))
        return next(filter(None, (text_of(self.parts(row)) for row in since)), None)

    def conversation(self, row: SessionRow, depth: int = 0) -> Conversation:
        """At a cost that does not grow with the database."""
        responses = [message for message in self._latest(row.id) if not message.is_prompt]
        asked, response = self.last_prompt(row.id), next(iter(responses), None)
        parts = self.parts(response) if response else []
        turn = turn_of(asked, response, parts)
        calls = tuple(part for part in parts if part.is_running) if turn in OPEN else ()
        children = (self.session(call.child) for call in calls if call.child and depth < DEEPEST)
        conversation = Conversation(
            row=row,
            turn=turn,
            asked=asked,
            response=response,
            counted=next((message for message in responses if message.used_tokens), None),
            has_output=any(part.type != "step-start" for part in parts),
            calls=calls,
            children=tuple(self.conversation(child, depth + 1) for child in children if child),
        )
        if depth:
            return conversation
        prompt, reply = text_of(self.parts(asked)) if asked else "", self.reply_to(row.id, asked) or ""
        return replace(
            conversation,
            prompt=prompt[:EXCERPT] or None,
            reply=reply[-EXCERPT:] or None,
            tasks=self._tasks(row.id),
        )

    def _tasks(self, key: str) -> Tasks | None:
        query = f"{_TODOS} WHERE session_id = :key ORDER BY position"
        todos = [todo for todo in self._query(query, key) if todo[0] != "cancelled"]
        current = next((str(content) for status, content in todos if status == "in_progress"), None)
        return (
            Tasks(sum(status == "completed" for status, _ in todos), len(todos), current) if todos else None
        )

    def _latest(self, key: str) -> Iterator[MessageRow]:
        return islice(self._messages(f"{_MESSAGES} {_LATEST_FIRST}", key), _MOST_RECENT)

    def _messages(self, query: str, key: str, since: int = 0) -> Iterator[MessageRow]:
        for own, data in self._query(query, key, since):
            if (message := decode_exactly(MESSAGE, data)) is None:
                raise UnknownRow(None, "a message has an unknown form", self.path)
            yield replace(message, id=own)

    def _sessions(self, condition: str, key: str = "") -> Iterator[SessionRow]:
        return map(SessionRow._make, self._query(f"{_SESSIONS} {condition}", key))

    def _query(self, query: str, key: str = "", since: int = 0) -> Any:
        assert self._connection
        return self._connection.execute(query, {"key": key, "since": since})

    def _connect(self) -> sqlite3.Connection:
        has_journal = all(os.path.exists(self.path + ending) for ending in ("-wal", "-shm"))
        status = os.stat(self.path)
        if not has_journal and os.path.exists(journal := self.path + "-wal") and os.path.getsize(journal):
            raise OSError(None, "its journal has no index", self.path)
        files = (status.st_ino, has_journal or status.st_mtime_ns)
        if self._connection is None or files != self._files:
            self.close()
            # Without its journal, any other way would create one.
            way = "readonly_shm=1" if has_journal else "immutable=1"
            uri = f"file:{quote(os.fsencode(self.path))}?mode=ro&{way}"
            self._connection = sqlite3.connect(
                uri, timeout=0.1, isolation_level=None, check_same_thread=False, uri=True
            )
            self._connection.text_factory = lambda data: data.decode(errors="replace")
            self._files = files
        return self._connection
