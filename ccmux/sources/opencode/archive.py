"""OpenCode's stored conversations. A ref is the store's path, "#", and the session's id."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import pairwise

from msgspec.structs import replace

from ccmux.errors import CcmuxError
from ccmux.model.messages import Message, first_sentence
from ccmux.model.restore import Reopening
from ccmux.model.session import Kind, Session, State
from ccmux.sources.base import Archive, TimelineReading
from ccmux.sources.common.flags import without, word
from ccmux.sources.opencode.formats import state
from ccmux.sources.opencode.formats.commandline import AUTO
from ccmux.sources.opencode.formats.rows import SessionRow, text_of
from ccmux.sources.opencode.formats.turn import OPEN, Conversation
from ccmux.sources.opencode.program import OPENCODE
from ccmux.sources.opencode.store import Store
from ccmux.sources.opencode.timeline import TimelineReader
from ccmux.sources.opencode.windows import windows_for

_STRICTEST, _UNRESTRICTED = "plan", "build"


@contextmanager
def _opened(ref: str) -> Iterator[tuple[Store, SessionRow]]:
    path, _, key = ref.rpartition("#")
    with closing(Store(path or ref)) as store, store.reading():
        if (row := store.session(key)) is None:
            raise FileNotFoundError(None, "no such conversation", ref)
        yield store, row


class OpenCodeArchive(Archive):
    def conversations(self, id_start: str = "") -> list[tuple[str, float]]:
        found = []
        for path in {os.path.join(folder, "opencode/opencode.db") for folder in self.config_dirs}:
            with suppress(OSError), closing(Store(path)) as store, store.reading():
                found += [(f"{path}#{row.id}", row.updated / 1000) for row in store.roots(id_start)]
        return found

    def exists(self, ref: str) -> bool:
        try:
            with _opened(ref):
                return True
        except OSError as error:
            return not isinstance(error, FileNotFoundError)

    def summary(self, ref: str) -> Session | None:
        with _opened(ref) as (store, row):
            conversation = store.conversation(row)
        if not (conversation.prompt or conversation.reply):
            return None
        return replace(_session(ref, conversation), state=State.ENDED, reason=None, error=None)

    def search(self, ref: str, word: str, on_progress: Callable[[], object]) -> str | None:
        with _opened(ref) as (store, row):
            texts = [*store.texts(row.id), row.name or ""]
        on_progress()
        return first_sentence(word, texts)

    def position(self, ref: str) -> int:
        with suppress(OSError), _opened(ref) as (store, _):
            return store.position()
        return 0

    def messages(self, ref: str, since: int = 0) -> list[Message]:
        with suppress(OSError), _opened(ref) as (store, row):
            said = (
                (one, text_of(store.parts(one)))
                for one in store.messages(row.id, since)
                if not one.is_summary
            )
            return [Message(one.created, text, one.is_prompt) for one, text in said if text]
        return []

    def last_exchange(self, ref: str) -> tuple[str | None, str | None]:
        with suppress(OSError), _opened(ref) as (store, row):
            asked = store.last_prompt(row.id)
            return (text_of(store.parts(asked)) or None) if asked else None, store.reply_to(row.id, asked)
        return None, None

    def inspect(self, ref: str) -> Session:
        with _named_errors(ref), _opened(ref) as (store, row):
            conversation = store.conversation(row)
        session = _session(ref, conversation)
        return (
            state.at_work(session, conversation, windows_for(os.environ, {}))
            if conversation.turn in OPEN
            else session
        )

    def timeline(self, ref: str, *, growing: bool = False) -> TimelineReading:
        @contextmanager
        def open_it() -> Iterator[tuple[Store, SessionRow]]:
            with _named_errors(ref), _opened(ref) as opened:
                yield opened

        return TimelineReader(open_it)

    def as_it_ended(self, conversation: Reopening, earlier: Reopening | None) -> Reopening:
        """With the agent that it last had. Where the signs differ, the one that may do everything loses."""
        recorded, was_cut_off = None, False
        with suppress(OSError), _opened(conversation.transcript) as (store, row):
            last = store.conversation(row)
            recorded, was_cut_off = last.asked.agent if last.asked else None, last.turn in OPEN
        flags = conversation.flags
        shown, _, approving = (conversation.shown_mode or "").partition(" ")
        if conversation.is_mode_hidden or (shown and not approving):  # its user can turn that off
            flags = tuple(without(flags, (AUTO,), ()))
        given = dict(pairwise(flags)).get("--agent")
        if agents := [agent for agent in (shown or given, recorded) if agent and word(agent)]:
            agent = min(agents, key=lambda name: (name != _STRICTEST, name == _UNRESTRICTED))
            flags = (*without(flags, (), ("--agent",)), "--agent", agent)
        return replace(conversation, flags=flags, skips_permissions=AUTO in flags, was_cut_off=was_cut_off)


@contextmanager
def _named_errors(ref: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CcmuxError(f"cannot read the OpenCode conversation {ref}: {error.strerror}") from None


def _session(ref: str, conversation: Conversation) -> Session:
    data = os.path.dirname(os.path.dirname(ref.rpartition("#")[0]))
    base = Session(
        key=f"file:{conversation.row.id}",
        program=OPENCODE.name,
        kind=Kind.RECENT,
        transcript=ref,
        config_dir=data,
    )
    return state.at_rest(base, conversation, windows_for(os.environ, {}))
