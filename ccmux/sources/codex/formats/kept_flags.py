"""Codex's flags, as `codex --help` lists them on 0.177.3, by what a resume needs of each."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ccmux.sources.common.flags import FlagRules, plain_url, without, word

_FULL_ACCESS = ("--yolo", "--dangerously-bypass-approvals-and-sandbox")
_SKIPPING = (*_FULL_ACCESS, "--dangerously-bypass-hook-trust", "danger-full-access", "never")
_PRESETS = ("--full-auto", "--approve-for-me")  # each with the sandbox workspace-write
_SANDBOX, _APPROVAL, _CONFIG = ("--sandbox", "-s"), ("--ask-for-approval", "-a"), ("--config", "-c")
_HARMLESS_KEY = re.compile(
    r"model|personality|model_(provider|reasoning_\w+|verbosity)|profile|approval_policy|approvals_reviewer|web_search"
    r"|sandbox_\w+(\.\w+)?|default_permissions|permissions\..+|service_tier|history\.persistence|tui\..+"
    r"|model_providers\.[\w-]+\.(name|wire_api|env_key)|mcp_servers\.[\w-]+\.(\w+abled_tools|\w+_approval_mode)"
)
_SECRET_KEY = re.compile(r"\benv\b|headers|token\b|\bset\b|key\b")
_SWITCH = re.compile(r"true|false|\d{1,7}")


def _setting(text: str) -> str | None:
    key, value = _key_and_value(text)
    is_plain = (_SWITCH.fullmatch(value) or plain_url(value)) and not _SECRET_KEY.search(key)
    return text if is_plain or (_HARMLESS_KEY.fullmatch(key) and "://" not in value) else None


FLAGS = FlagRules(
    switches=frozenset(
        {"--no-daemon", "--search", "--oss", "--no-alt-screen", "--strict-config", "--cloud"}
        | {*_FULL_ACCESS, *_PRESETS, "--dangerously-bypass-hook-trust"}
    ),
    values={
        **dict.fromkeys((*_SANDBOX, *_APPROVAL, "--profile", "-p", "--enable", "--disable"), word),
        **dict.fromkeys(("--local-provider", "--env", "--remote-auth-token-env"), word),
        **dict.fromkeys(_CONFIG, _setting),
        "--remote": plain_url,
    },
    paths=frozenset({"--add-dir"}),
    unneeded=frozenset(
        {"--model", "-m", "--cd", "-C", "--image", "-i", "--worktree"}
        | {"--last", "--all", "--include-non-interactive"}
    ),
)


def skips_permissions(words: Sequence[str]) -> bool:
    return any(argument.rpartition("=")[2].strip(" \"':") in _SKIPPING for argument in words)


class Permissions(NamedTuple):
    """What a thread last ran with, in the words of its flags."""

    sandbox: str
    approval: str
    reviewer: str | None = None
    profile: str | None = None


def with_permissions(words: Sequence[str], last: Permissions) -> tuple[str, ...]:
    """A thread keeps what the user chose with /permissions, but a flag would overrule that."""
    chosen = {"default_permissions": last.profile, "approvals_reviewer": last.reviewer}
    words = [_as_chosen(word, chosen) for word in words]
    sandboxes = _given(words, _SANDBOX, "sandbox_mode")
    approvals = _given(words, _APPROVAL, "approval_policy")
    if any(word in _FULL_ACCESS for word in words):
        sandboxes, approvals = {"danger-full-access"}, {"never"}
    elif any(word in _PRESETS for word in words):
        sandboxes = {"workspace-write"}
    has_left_review = "--approve-for-me" in words and last.reviewer == "user"
    if sandboxes <= {last.sandbox} and approvals <= {last.approval} and not has_left_review:
        return tuple(words)
    others = without(words, (*_FULL_ACCESS, *_PRESETS), (*_SANDBOX, *_APPROVAL))
    return (*others, "--sandbox", last.sandbox, "--ask-for-approval", last.approval)


def stating_permissions(words: Sequence[str], last: Permissions) -> tuple[str, ...]:
    """Like `with_permissions`, but they are stated even where no flag says otherwise."""
    words = tuple(word for word in with_permissions(words, last) if word != "--full-auto")
    if any(word in (*_FULL_ACCESS, *_PRESETS) for word in words):
        return words
    has_own_profile = last.profile is not None and not last.profile.startswith(":")
    sandbox = (
        ("-c", f"default_permissions={json.dumps(last.profile)}")
        if has_own_profile
        else ("--sandbox", last.sandbox)
    )
    return (
        *words,
        *(() if _given(words, _SANDBOX, "sandbox_mode") else sandbox),
        *(() if _given(words, _APPROVAL, "approval_policy") else ("--ask-for-approval", last.approval)),
    )


def _as_chosen(word: str, chosen: Mapping[str, str | None]) -> str:
    key, value = _key_and_value(word)
    return word if chosen.get(key) in (None, value) else f"{key}={json.dumps(chosen[key])}"


def _given(words: Sequence[str], flags: Sequence[str], key: str) -> set[str]:
    """The values of those flags, and of that key of `-c`."""
    settings = [_key_and_value(value) for flag, value in pairwise(words) if flag in _CONFIG]
    by_flag = {value for flag, value in pairwise(words) if flag in flags}
    return by_flag | {value for name, value in settings if name == key}


def _key_and_value(setting: str) -> tuple[str, str]:
    key, _, value = (part.strip(" \"'") for part in setting.partition("="))
    return key, value
