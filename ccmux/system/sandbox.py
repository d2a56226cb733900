"""Seeing into a process that has pids or mounts of its own, as under bubblewrap or in a container (Linux)."""

import os
import re
from contextlib import suppress
from functools import cache

from ccmux.system.files import read_small


def inner_pid(pid: int) -> int:
    """The pid by which a process knows itself."""
    match = re.search(rb"^NSpid:.*\s(\d+)$", read_small(f"/proc/{pid}/status"), re.M)
    return int(match[1]) if match else pid


def root_of(pid: int) -> str:
    """What to put before a path of that process's, for as long as it lives. Empty if it has our mounts."""
    return "" if namespace(pid, "mnt") in (None, _own_mount_namespace()) else f"/proc/{pid}/root"


def outer_path(pid: int, path: str) -> str:
    """A path that leads from here to what `path` is for that process."""
    if not (root := root_of(pid)):
        return os.path.realpath(path)
    through_process = root + path
    for candidate in (os.path.realpath(path), *_by_device(pid, path)):
        with suppress(OSError):
            if os.path.samefile(candidate, through_process):
                return candidate
    return through_process


def namespace(pid: int | str, kind: str) -> str | None:
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/ns/{kind}")
    return None


@cache
def _own_mount_namespace() -> str | None:
    return namespace("self", "mnt")


def _by_device(pid: int, inner_path: str) -> list[str]:
    """Where our own mounts have the directory that lies at that path among the process's."""
    from pathlib import PurePosixPath  # only a sandbox pays for it

    from ccmux.system.mounts import mounts

    path = PurePosixPath(inner_path)
    holders = [mount for mount in mounts(pid) if path.is_relative_to(mount.point)]
    if not holders:
        return []
    inner = max(reversed(holders), key=lambda mount: len(mount.point))
    on_device = inner.root / path.relative_to(inner.point)
    return [
        os.path.normpath(mount.point / on_device.relative_to(mount.root))
        for mount in mounts()
        if mount.device == inner.device and on_device.is_relative_to(mount.root)
    ]
