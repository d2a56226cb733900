"""Finding what a process was told: its arguments, its environment and its settings files.

The files are not watched, since a watch on a project's directory would wake the monitor at every
edit. They are looked at whenever the session changes, and changing a setting changes the session.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from os.path import join

from msgspec.structs import replace

from ccmux.model.times import is_before, plus
from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats import settings
from ccmux.sources.claude.formats.commandline import Invocation
from ccmux.sources.claude.formats.settings import SETTINGS_FILE, SettingsFile, Setup
from ccmux.sources.claude.formats.versions import LOCAL_SETTINGS_AT_ROOT_SINCE, Version
from ccmux.sources.common.decoding import decode
from ccmux.system.checkouts import checkout_at
from ccmux.system.files import modified, names_in, read_small

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_START = 5.0  # it may write to its settings as it starts


def read_setup(listing: Listing, version: Version) -> Setup:
    claude, root = listing.claude, listing.root
    invocation = claude.invocation if claude else Invocation()
    variables = claude.variables if claude else {}
    start = shared = None
    if listing.cwd:
        home = (variables or os.environ).get("HOME", "/")
        start, shared = _directories(listing.cwd, variables.get("PWD"), home, root, listing.key)
    if shared == start or version < LOCAL_SETTINGS_AT_ROOT_SINCE:
        shared = None
    places = {
        "local": [root + join(top, ".claude/settings.local.json") for top in (shared, start) if top],
        "project": [root + join(start, ".claude/settings.json")] if start else [],
        "user": [join(listing.config_dir, "settings.json")] if listing.config_dir else [],
    }
    sources, given = invocation.setting_sources, invocation.settings
    levels = [_load(root + join(start or "/", given)) if isinstance(given, str) else given]
    in_use = [paths for name, paths in places.items() if sources is None or name in sources]
    levels += map(_merged, in_use)
    is_edited = any(_names_a_window_since(path, listing.started) for paths in in_use for path in paths)

    def with_managed(managed: SettingsFile | None) -> Setup:
        files = [file for file in (managed, *levels) if file is not None]
        combined = settings.combine(variables, files, invocation.model, invocation.autocompact)
        return replace(combined, is_edited=is_edited)

    setup = with_managed(_merged(_managed_paths(root)))
    # What an organization's server sends takes the place of the managed files, but only Anthropic's sends it.
    if listing.config_dir and not setup.has_other_provider:
        sent = _load(join(listing.config_dir, "remote-settings.json"))
        return setup if sent is None else with_managed(sent)
    return setup


def _starting_directory(cwd: str, began_in: str | None, root: str) -> str:
    """A session that goes into a worktree keeps the settings of the checkout in which it was started."""
    if began_in is None or began_in == cwd:
        return cwd
    began_in = began_in if root else os.path.realpath(began_in)
    before, now = checkout_at(began_in, root), checkout_at(cwd, root)
    has_entered = before and now and now.main == before.main and now.top not in (before.top, now.main)
    return began_in if has_entered else cwd


@lru_cache(maxsize=256)
def _directories(cwd: str, began_in: str | None, home: str, root: str, _key: str) -> tuple[str, str | None]:
    """Where it was started, and the main checkout, whose local settings hold in all of the repository."""
    start = _starting_directory(cwd, began_in, root)
    checkout = checkout_at(start, root)
    with suppress(OSError):
        if checkout and checkout.main and checkout.main != os.path.realpath(home):
            is_own = os.stat(root + checkout.main).st_uid == os.geteuid()
            return start, checkout.main if is_own else None
    return start, None


def _managed_paths(root: str) -> list[str]:
    """Each part overrides those that sort before it, and the main file."""
    base, parts = f"{root}{_MANAGED}/managed-settings.json", f"{root}{_MANAGED}/managed-settings.d"
    names = [name for name in names_in(parts) if name.endswith(".json") and not name.startswith(".")]
    return [*(join(parts, name) for name in sorted(names, reverse=True)), base]


def _names_a_window_since(path: str, started: float | None) -> bool:
    file = _load(path)
    return file is not None and file.names_a_window and is_before(plus(started, _START), modified(path))


def _merged(paths: Iterable[str]) -> SettingsFile | None:
    return settings.merge([file for file in map(_load, paths) if file is not None])


def _load(path: str) -> SettingsFile | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return _decoded(path, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=256)
def _decoded(path: str, *_version: int) -> SettingsFile | None:
    """An empty object is as good as no file: it is how a server says that it manages nothing."""
    data = read_small(path)
    return None if data.strip() == b"{}" else decode(SETTINGS_FILE, data)
