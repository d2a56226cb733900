"""How to open a Codex thread again as it was."""

import glob
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from ccmux.model.restore import Reopening, digest
from ccmux.model.session import Session
from ccmux.model.times import is_since
from ccmux.sources.codex.formats.commandline import split_flags
from ccmux.sources.codex.formats.kept_flags import (
    FLAGS,
    Permissions,
    skips_permissions,
    stating_permissions,
    with_permissions,
)
from ccmux.sources.codex.formats.paths import home_of
from ccmux.sources.codex.formats.thread import Thread, Turn
from ccmux.sources.codex.processes import Viewer, Worker
from ccmux.sources.codex.program import CODEX
from ccmux.sources.common.decoding import seconds
from ccmux.sources.common.jsonl import records_back
from ccmux.sources.common.launch import with_launch
from ccmux.system.files import read_small
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable

_NO_DAEMON = "--no-daemon"
_KEY_VARIABLE = re.compile(r"""\benv_key\s*=\s*["']?([A-Za-z_]\w*)""")
_HEADER_TABLE = re.compile(r"env_http_headers(?:\s*=\s*\{[^}]*|\][^[]*|\.[^\n]*)")  # in TOML's three forms
_HEADER_VARIABLE = re.compile(r"""=\s*["']?([A-Za-z_]\w*)""")


class _Entry(Struct):
    access: str | None = None


class _Files(Struct):
    type: str | None = None
    entries: list[_Entry] = []


class _Profile(Struct):
    id: str | None = None
    type: str | None = None
    file_system: _Files | None = None


class _Settings(Struct):
    """The payload of a turn's context, or what /permissions has set."""

    approval_policy: Any = None
    approvals_reviewer: str | None = None
    permission_profile: _Profile | None = None
    active_permission_profile: _Profile | None = None
    thread_settings: "_Settings | None" = None


class _Record(Struct):
    timestamp: str
    payload: _Settings


_RECORD = Decoder(_Record)


def reopening(session: Session, viewer: Viewer, daemon: Worker | None) -> Reopening | None:
    process = viewer.worker.process
    given, _ = split_flags(process.argv[1:])
    named = [value for flag, value in given if flag == "--remote-auth-token-env" and value]
    named += key_variables(viewer.home, process.argv)
    worker = daemon.process if daemon and not viewer.worker.threads else None
    whole = with_launch(session, CODEX, process, "".join(process.argv[:1]), given, FLAGS, named, worker)
    return whole and replace(whole, skips_permissions=skips_permissions(whole.flags))


def key_variables(home: str, argv: tuple[str, ...]) -> list[str]:
    """The user's config names the variables that hold each provider's key and headers. No more is taken."""
    config = "\n".join([*argv, _configs(home)])
    return _KEY_VARIABLE.findall(config) + _HEADER_VARIABLE.findall("\n".join(_HEADER_TABLE.findall(config)))


def _configs(home: str) -> str:
    paths = glob.glob(os.path.join(glob.escape(home), "*config.toml"))
    return "\n".join(read_small(path).decode(errors="replace") for path in paths)


def as_it_ended(conversation: Reopening) -> Reopening:
    thread = Thread()
    last = next(records_back(conversation.transcript, b'"permission_profile"', _RECORD, thread.apply), None)
    if last and conversation.started and is_since(seconds(last.timestamp), conversation.started):
        conversation = _as_last_set(conversation, last.payload.thread_settings or last.payload)
    return replace(conversation, was_cut_off=thread.turn is Turn.OPEN)


def for_fork(conversation: Reopening) -> Reopening:
    """A fork has the config's permissions, and not its parent's (0.177.3)."""
    last = next(records_back(conversation.transcript, b'"permission_profile"', _RECORD, lambda _: None), None)
    if last is None:
        return conversation
    settings = last.payload.thread_settings or last.payload
    fork = _as_last_set(conversation, settings, stating_permissions)
    # Only then, since `-c` also keeps it out of the daemon.
    may_be_reviewed = "approvals_reviewer" in _configs(home_of(conversation.transcript))
    if settings.approvals_reviewer == "user" and may_be_reviewed:
        return replace(fork, flags=(*fork.flags, "-c", 'approvals_reviewer="user"'))
    return fork


def apart_from(daemon: Process, conversation: Reopening) -> Reopening:
    """A running daemon would use its own key and provider, whatever the shell has."""
    if conversation.digests is None or _NO_DAEMON in conversation.flags:
        return conversation
    had = conversation.digests | {
        name: digest(conversation.id, value) for name, value in conversation.variables.items()
    }
    had.pop(CODEX.config_variable or "", None)
    has = ProcessTable().variables(daemon.pid, "|".join([CODEX.account_variables, *map(re.escape, had)]))
    is_alike = all(had.get(name, "") == digest(conversation.id, has.get(name, "")) for name in {*had, *has})
    return conversation if is_alike else replace(conversation, flags=(*conversation.flags, _NO_DAEMON))


def _as_last_set(
    conversation: Reopening,
    settings: _Settings,
    as_flags: Callable[[Sequence[str], Permissions], tuple[str, ...]] = with_permissions,
) -> Reopening:
    profile, approval = settings.permission_profile, settings.approval_policy
    if profile is None or approval is None:
        return conversation
    last = Permissions(
        _sandbox(profile),
        approval if isinstance(approval, str) else "on-request",
        settings.approvals_reviewer,
        settings.active_permission_profile.id if settings.active_permission_profile else None,
    )
    flags = as_flags(conversation.flags, last)
    entries = profile.file_system.entries if profile.file_system else []
    is_custom = not isinstance(approval, str) or any(
        entry.access not in ("read", "write") for entry in entries
    )
    lost = ["permissions of the user's own"] if is_custom and flags != conversation.flags else []
    return replace(
        conversation,
        flags=flags,
        dropped=(*conversation.dropped, *lost),
        skips_permissions=skips_permissions((*flags, last.sandbox, last.approval)),
    )


def _sandbox(profile: _Profile) -> str:
    files = profile.file_system
    if profile.type == "disabled" or (files and files.type == "unrestricted"):
        return "danger-full-access"
    can_write = files and any(entry.access == "write" for entry in files.entries)
    return "workspace-write" if can_write else "read-only"
