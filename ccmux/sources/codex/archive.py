"""Codex's rollouts, read on request and apart from any session that is followed."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from ccmux.model.messages import Message
from ccmux.model.restore import Reopening
from ccmux.model.session import Kind, Session, State, without_activity
from ccmux.sources.base import TimelineReading
from ccmux.sources.codex.formats.records import message_in, records
from ccmux.sources.codex.formats.state import describe
from ccmux.sources.codex.formats.thread import Thread
from ccmux.sources.codex.formats.titles import Title
from ccmux.sources.codex.home import Home, home_of, rollouts_in
from ccmux.sources.codex.processes import daemon_of
from ccmux.sources.codex.program import CODEX
from ccmux.sources.codex.reopening import apart_from, as_it_ended
from ccmux.sources.codex.rollout import end_of
from ccmux.sources.codex.timeline import LaneReader, TimelineReader, subagent_rollouts
from ccmux.sources.common.jsonl import JsonlArchive
from ccmux.system.processes import ProcessTable
from ccmux.system.watch.watcher import Watcher

_SUMMARY_BYTES = 128 << 10


class CodexArchive(JsonlArchive):
    def __init__(self, config_dirs: Collection[str] = ()) -> None:
        super().__init__(config_dirs)
        self._home = cache(_read_home)

    def files_in(self, config_dir: str) -> Iterable[tuple[str, str]]:
        return rollouts_in(config_dir).items()

    def messages_in(self, slices: Iterable[bytes]) -> Iterator[Message]:
        return filter(None, (message_in(record) for lines in slices for record in records(lines) if record))

    def summary(self, ref: str) -> Session | None:
        thread = end_of(ref, _SUMMARY_BYTES)
        if not thread.meta or thread.meta.parent_thread_id or not (thread.prompt or thread.reply):
            return None
        session, home = without_activity(_session(ref, thread, {}), State.ENDED), self._home(home_of(ref))
        return replace(session, name=home.names.get(session.id or ""), config_dir=home.path)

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


def _read_home(path: str) -> Home:
    home = Home(path, Watcher(None), lambda _: None)
    home.update()
    return home


def _session(path: str, thread: Thread, children: dict[str, Thread]) -> Session:
    key = thread.meta.id if thread.meta else None
    base = Session(key=f"codex:{key}", id=key, program=CODEX.name, kind=Kind.RECENT, transcript=path)
    return describe(base, thread, children, Title(), None)
