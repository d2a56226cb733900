"""Codex's rollouts, read on request and apart from any session that is followed."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from ccmux.model.messages import EXCERPT, Message, first_sentence
from ccmux.model.restore import Reopening
from ccmux.model.session import Kind, Session, State, without_activity
from ccmux.model.times import is_since
from ccmux.sources.base import TimelineReading
from ccmux.sources.codex.files import origin_of, parts_of, rollouts_in, slices_back
from ccmux.sources.codex.formats.origin import Origin
from ccmux.sources.codex.formats.paths import home_of, thread_id
from ccmux.sources.codex.formats.records import (
    ROLLBACK,
    Record,
    goal_in,
    message_in,
    records,
    without_rolled_back,
)
from ccmux.sources.codex.formats.state import describe
from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.codex.formats.titles import Title
from ccmux.sources.codex.home import Home
from ccmux.sources.codex.processes import daemon_of
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.reopening import apart_from, as_it_ended, for_fork
from ccmux.sources.codex.rollout import end_of
from ccmux.sources.codex.timeline import LaneReader, TimelineReader, subagent_rollouts
from ccmux.sources.common.jsonl import JsonlArchive, lines_about
from ccmux.system.processes import ProcessTable
from ccmux.system.watch.watcher import Watcher

_SUMMARY_BYTES = 128 << 10
_MARKS = re.compile(
    f"UserMessage|AgentMessage|user_message|agent_message|thread_goal_updated|{ROLLBACK}".encode()
)


class CodexArchive(JsonlArchive):
    def __init__(self, config_dirs: Collection[str] = ()) -> None:
        super().__init__(config_dirs)
        self._home = cache(_read_home)

    def files_in(self, config_dir: str) -> Iterable[tuple[str, str]]:
        return rollouts_in(config_dir).items()

    def messages_in(self, slices: Iterable[bytes]) -> Iterator[Message]:
        return filter(None, (message_in(record) for lines in slices for record in records(lines) if record))

    def last_exchange(self, ref: str) -> tuple[str | None, str | None]:
        reply = None
        with suppress(OSError):
            for message in _said_back(ref):
                if message.is_prompt:
                    return message.text, reply
                reply = reply or message.text
        return None, reply

    def search(self, ref: str, word: str, on_progress: Callable[[], object]) -> str | None:
        def texts() -> Iterator[str]:
            for part in reversed(list(parts_of(ref))):
                limit = part.kept.end_ordinal_exclusive if part.kept else None
                for line in lines_about(word, part.path, on_progress):
                    own = (record for record in records(line) if record)
                    kept = (record for record in own if limit is None or not is_since(record.ordinal, limit))
                    yield from (message.text for message in map(_said, kept) if message)

        found = first_sentence(word, texts())
        if found and any(lines_about(ROLLBACK, ref, on_progress)):
            found = first_sentence(word, reversed([message.text for message in _said_back(ref)]))
        return found or first_sentence(word, [self._name(ref) or ""])

    def summary(self, ref: str) -> Session | None:
        origin = origin_of(ref)
        if origin is None or origin.role:
            return None
        session = without_activity(_session(ref, end_of(ref, _SUMMARY_BYTES), {}), State.ENDED)
        if session.prompt is None:
            prompt, reply = self.last_exchange(ref)
            session = replace(session, prompt=prompt and prompt[:EXCERPT], reply=reply and reply[-EXCERPT:])
        session = replace(session, name=self._name(ref), config_dir=home_of(ref))
        return session if session.prompt or session.reply or session.name else None

    def _name(self, ref: str) -> str | None:
        return self._home(home_of(ref)).names.get(thread_id(ref) or "")

    def inspect(self, ref: str) -> Session:
        main = LaneReader(os.path.abspath(ref))
        main.read(lambda _: None, growing=False)
        children = {key: end_of(path) for key, path in subagent_rollouts(main).items()}
        return _session(main.path, main.thread, children)

    def timeline(self, ref: str, *, growing: bool = False) -> TimelineReading:
        return TimelineReader(ref, growing=growing)

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        ended = as_it_ended(conversation)
        daemon = daemon_of(ProcessTable(), self._home(home_of(conversation.transcript)))
        return apart_from(daemon.process, ended) if daemon else ended

    def for_fork(self, conversation: Reopening) -> Reopening:
        return for_fork(conversation)


def _read_home(path: str) -> Home:
    home = Home(path, Watcher(None), lambda _: None)
    home.update()
    return home


def _said(record: Record) -> Message | None:
    goal = goal_in(record)
    return Message(record.at, goal, is_prompt=True) if goal else message_in(record)


def _said_back(path: str) -> Iterator[Message]:
    return filter(None, map(_said, without_rolled_back(_marked_records_back(path))))


def _marked_records_back(path: str) -> Iterator[Record]:
    """Those that may hold something said, the latest first."""
    for lines in (lines for part in parts_of(path) for lines in slices_back(part)):
        marked = filter(_MARKS.search, reversed(lines.splitlines()))
        yield from (record for line in marked for record in records(line) if record)


def _session(path: str, thread: Thread, children: dict[str, Thread]) -> Session:
    key = (thread.origin or Origin()).id
    base = Session(key=f"codex:{key}", id=key, program=CODEX.name, kind=Kind.RECENT, transcript=path)
    return describe(base, thread, children, Title(), None, time.time())
