"""Finding what a process was told: its arguments, its environment and its settings files.

The files are not watched, since a watch on a project's directory would wake the monitor at every
edit. They are looked at whenever the session changes, and changing a setting changes the session.
"""

import os
import sys
from collections.abc import Iterable
from functools import lru_cache
from os.path import join

from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats import settings
from ccmux.sources.claude.formats.commandline import Invocation
from ccmux.sources.claude.formats.settings import SETTINGS_FILE, SettingsFile, Setup
from ccmux.sources.claude.formats.versions import LOCAL_SETTINGS_AT_ROOT_SINCE, Version
from ccmux.sources.common.decoding import decode
from ccmux.system.checkouts import checkout_at
from ccmux.system.files import names_in, read_small

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def read_setup(listing: Listing, version: Version) -> Setup:
    claude, root = listing.claude, listing.root
    invocation = claude.invocation if claude else Invocation()
    variables = claude.variables if claude else {}
    start = _starting_directory(listing)
    shared = _shared_root(listing, start) if start and version >= LOCAL_SETTINGS_AT_ROOT_SINCE else None
    places = {
        "local": [root + join(top, ".claude/settings.local.json") for top in (shared, start) if top],
        "project": [root + join(start, ".claude/settings.json")] if start else [],
        "user": [join(listing.config_dir, "settings.json")] if listing.config_dir else [],
    }
    sources, given = invocation.setting_sources, invocation.settings
    levels = [_load(root + join(start or "/", given)) if isinstance(given, str) else given]
    levels += [_merged(paths) for name, paths in places.items() if sources is None or name in sources]

    def with_managed(managed: SettingsFile | None) -> Setup:
        files = [file for file in (managed, *levels) if file is not None]
        return settings.combine(variables, files, invocation.model, invocation.autocompact)

    setup = with_managed(_merged(_managed_paths(root)))
    # What an organization's server sends takes the place of the managed files, but only Anthropic's sends it.
    if listing.config_dir and not setup.has_other_provider:
        sent = _load(join(listing.config_dir, "remote-settings.json"))
        return setup if sent is None else with_managed(sent)
    return setup


def _starting_directory(listing: Listing) -> str | None:
    """A session that goes into a worktree keeps the settings of the checkout in which it was started."""
    began_in = listing.claude.variables.get("PWD") if listing.claude else None
    if listing.cwd and began_in and began_in != listing.cwd:
        before, now = checkout_at(began_in, listing.root), checkout_at(listing.cwd, listing.root)
        if before and now and now.main == before.main and now.top not in (before.top, now.main):
            return began_in
    return listing.cwd


def _shared_root(listing: Listing, start: str) -> str | None:
    """The main checkout, whose local settings hold in all its subdirectories and worktrees."""
    checkout = checkout_at(start, listing.root)
    if checkout is None or checkout.main is None:
        return None
    home = (listing.claude.variables if listing.claude else os.environ).get("HOME", "")
    try:
        is_own = os.stat(listing.root + checkout.main).st_uid == os.geteuid()
    except OSError:
        return None
    return checkout.main if is_own and checkout.main != os.path.realpath(home) else None


def _managed_paths(root: str) -> list[str]:
    """Each part overrides those that sort before it, and the main file."""
    base, parts = f"{root}{_MANAGED}/managed-settings.json", f"{root}{_MANAGED}/managed-settings.d"
    names = [name for name in names_in(parts) if name.endswith(".json") and not name.startswith(".")]
    return [*(join(parts, name) for name in sorted(names, reverse=True)), base]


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
