"""How to open a Claude Code session again as it was."""

import os
from contextlib import suppress

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from ccmux.model.restore import Reopening
from ccmux.model.session import Session
from ccmux.model.times import is_since
from ccmux.sources.claude.find.processes import ClaudeProcess
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.commandline import flag_values, own_words, program_word
from ccmux.sources.claude.formats.kept_flags import BYPASS, FLAGS, in_mode, skips_permissions, stricter
from ccmux.sources.claude.formats.screen import is_exit
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker, Turn
from ccmux.sources.claude.program import CLAUDE
from ccmux.sources.common.decoding import decode_exactly, seconds
from ccmux.sources.common.flags import word
from ccmux.sources.common.jsonl import records_back
from ccmux.sources.common.launch import with_launch
from ccmux.system.tail import lines_back


class _Mode(Struct, rename="camel"):
    permission_mode: str
    timestamp: str | None = None  # a prompt has one, and the note of a new mode has none
    is_sidechain: bool | None = None


class _Entered(Struct, rename="camel"):
    """A line of history.jsonl."""

    display: str
    session_id: str
    timestamp: float | None = None


_MODE, _ENTERED = Decoder(_Mode), Decoder(_Entered)
_LAST_LINES = 64 << 10


def reopening(session: Session, claude: ClaudeProcess) -> Reopening | None:
    if claude.invocation.teammate:  # its lead starts it
        return None
    argv = claude.process.argv
    whole = with_launch(
        session, CLAUDE, claude.process, program_word(argv), flag_values(own_words(argv)), FLAGS
    )
    return whole and replace(whole, skips_permissions=skips_permissions(whole.flags))


def as_it_ended(conversation: Reopening, earlier: Reopening | None) -> Reopening:
    if earlier:  # after /clear, only the conversation before it may say what mode their process was in
        before = _in_last_mode(replace(conversation, transcript=earlier.transcript))
        conversation = replace(before, transcript=conversation.transcript)
    return _in_last_mode(conversation)


def _in_last_mode(conversation: Reopening) -> Reopening:
    """The user may have changed its mode, and `--resume` would put the settings' own in place of some."""
    mode = prompted_at = None
    tracker = Tracker()

    def track(lines: bytes) -> None:
        tracker.apply(TranscriptParser().parse(lines))

    for record in records_back(conversation.transcript, b'"permissionMode"', _MODE, track):
        if not record.is_sidechain:
            mode, prompted_at = mode or word(record.permission_mode), seconds(record.timestamp)
        if prompted_at:
            break
    # Either may be out of date. A screen is no proof of more rights.
    shown = stricter(conversation.shown_mode, "default" if conversation.is_mode_hidden else None)
    recorded, mode, flags = mode, stricter(mode, shown), conversation.flags
    is_newer = recorded not in (None, mode) or (
        conversation.was_seen and is_since(prompted_at, conversation.started)
    )
    if mode and (conversation.was_seen or flags):
        flags = in_mode(flags, mode, is_newer=is_newer)
    skips = conversation.skips_permissions or mode == BYPASS  # its settings may choose that mode
    return replace(conversation, flags=flags, skips_permissions=skips, was_cut_off=tracker.turn is Turn.OPEN)


def was_quit(conversation: Reopening) -> bool:
    """Only its history tells `/exit` from a signal."""
    history = os.path.join(paths.config_dir_of(conversation.transcript), "history.jsonl")
    with suppress(OSError):
        lines = next(lines_back(history, _LAST_LINES), b"").splitlines()
        entries = (decode_exactly(_ENTERED, line) for line in reversed(lines))
        last = next((entry for entry in entries if entry and entry.session_id == conversation.id), None)
        return (
            last is not None
            and is_exit(last.display)
            and is_since(seconds(last.timestamp), conversation.started)
        )
    return False
