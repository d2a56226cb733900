"""Finding what a process was told: its arguments, its environment and its settings files.

The files are not watched, since a watch on a project's directory would wake the monitor at every
edit. They are looked at whenever the session changes, and changing a setting changes the session.
"""

import os
from functools import lru_cache
from os.path import join

from ccmux.sources.claude.find.listing import Listing
from ccmux.sources.claude.formats.commandline import Invocation
from ccmux.sources.claude.formats.settings import SETTINGS_FILE, SettingsFile, Setup, combine
from ccmux.sources.common.decoding import decode
from ccmux.system.files import read_small


def read_setup(listing: Listing) -> Setup:
    claude = listing.claude
    invocation = claude.invocation if claude else Invocation()
    project = claude.outer_cwd if claude else listing.cwd
    places = {
        "local": project and join(project, ".claude/settings.local.json"),
        "project": project and join(project, ".claude/settings.json"),
        "user": listing.config_dir and join(listing.config_dir, "settings.json"),
    }
    sources = invocation.setting_sources
    files = [_load(path) for name, path in places.items() if path and (sources is None or name in sources)]
    given = invocation.settings
    first = _load(join(project or "/", given)) if isinstance(given, str) else given
    found = [file for file in (first, *files) if file is not None]
    return combine(claude.variables if claude else {}, found, invocation.model, invocation.autocompact)


def _load(path: str) -> SettingsFile | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return _decoded(path, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=256)
def _decoded(path: str, *_version: int) -> SettingsFile | None:
    return decode(SETTINGS_FILE, read_small(path))
