"""Codex's flags, as `codex --help` lists them on 0.177.3, by what a resume needs of each."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ccmux.sources.flags import FlagRules, plain_url, without, word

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
    key, _, value = (part.strip(" \"'") for part in text.partition("="))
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
    return any(one.rpartition("=")[2].strip(" \"':") in _SKIPPING for one in words)


def with_permissions(words: Sequence[str], sandbox: str, approval: str) -> tuple[str, ...]:
    """A thread keeps what the user chose with /permissions, but a flag would overrule that."""
    settings = [value.replace('"', "").replace(" ", "") for flag, value in pairwise(words) if flag in _CONFIG]
    sandboxes = {value for flag, value in pairwise(words) if flag in _SANDBOX}
    approvals = {value for flag, value in pairwise(words) if flag in _APPROVAL}
    sandboxes |= {one.removeprefix("sandbox_mode=") for one in settings if one.startswith("sandbox_mode=")}
    approvals |= {
        one.removeprefix("approval_policy=") for one in settings if one.startswith("approval_policy=")
    }
    if any(one in _FULL_ACCESS for one in words):
        sandboxes, approvals = {"danger-full-access"}, {"never"}
    elif any(one in _PRESETS for one in words):
        sandboxes = {"workspace-write"}
    if sandboxes <= {sandbox} and approvals <= {approval}:
        return tuple(words)
    others = without(words, (*_FULL_ACCESS, *_PRESETS), (*_SANDBOX, *_APPROVAL))
    return (*others, "--sandbox", sandbox, "--ask-for-approval", approval)
