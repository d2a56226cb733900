"""Watching by inotify. Only directories are watched: a watch on a file goes silent when it is replaced."""

import errno
import os
from contextlib import suppress

from inotify_simple import INotify, flags

from ccmux.system.loop import Loop
from ccmux.system.mounts import mounts
from ccmux.system.watch.request import Backend, Pace, Watch

_GONE = flags.DELETE_SELF | flags.MOVE_SELF | flags.IGNORED
_CHANGES = flags.CREATE | flags.MODIFY | flags.ATTRIB | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_MASK = _CHANGES | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR
_OVERFLOW = int(flags.Q_OVERFLOW)
_UNREACHABLE = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG)
_REMOTE = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "ceph", "lustre", "afs")

# A watch descriptor, and the name that matters in its directory (None for all).
Spot = tuple[int, str | None]


class Inotify:
    def __init__(self, loop: Loop, fallback: Backend) -> None:
        self._inotify = INotify(nonblocking=True)
        self._fallback = fallback
        self._spots: dict[Watch, Spot] = {}
        self._listeners: dict[int, dict[str | None, list[Watch]]] = {}
        self._waiting: set[Watch] = set()  # at an ancestor, since their directory is missing
        self._mounts = {mount.point.rstrip("/") + "/": mount.kind for mount in mounts()}
        self._has_remote = any(kind.startswith(_REMOTE) for kind in self._mounts.values())
        loop.add_reader(self._inotify.fileno(), self._dispatch)

    def close(self) -> None:
        for watch in list(self._spots):
            watch.backend = None
        self._inotify.close()
        self._fallback.close()

    def add(self, watch: Watch) -> None:
        if self._has_remote and self._is_remote(watch.path):
            self._fallback.add(watch)  # another machine's writes raise no event
        else:
            watch.backend = self
            self._place(watch)

    def remove(self, watch: Watch) -> None:
        self._waiting.discard(watch)
        if spot := self._spots.pop(watch, None):
            self._leave(watch, spot)

    def retime(self, watch: Watch) -> None:
        """An event costs nothing until it comes."""

    def verify(self) -> None:
        for watch in [watch for watch in self._spots if watch.pace is not Pace.RARE]:
            if watch in self._spots and self._place(watch):
                watch.callback(watch.path)

    def _is_remote(self, path: str) -> bool:
        path = os.path.realpath(path) + "/"
        mount = max((mount for mount in self._mounts if path.startswith(mount)), key=len, default="")
        return self._mounts.get(mount, "").startswith(_REMOTE)

    def _place(self, watch: Watch) -> bool:
        """Watch as near to the path as exists. True if that is a new spot."""
        before = self._spots.get(watch)
        try:
            # Twice, while waiting: the next directory may be made just before its parent is watched.
            while self._move(watch, self._nearest(watch)) and watch in self._waiting:
                pass
        except (OSError, ValueError):  # the user's watches are used up
            self.remove(watch)
            self._fallback.add(watch)
        return self._spots.get(watch) != before

    def _nearest(self, watch: Watch) -> Spot:
        directory, name = (watch.path, None) if watch.is_directory else os.path.split(watch.path)
        self._waiting.discard(watch)
        while True:
            try:
                return self._inotify.add_watch(directory, _MASK), name
            except OSError as error:
                if error.errno not in _UNREACHABLE or directory == os.path.dirname(directory):
                    raise
            self._waiting.add(watch)
            directory, name = os.path.split(directory)

    def _move(self, watch: Watch, spot: Spot) -> bool:
        before = self._spots.get(watch)
        if spot != before:
            self._spots[watch] = spot
            self._listeners.setdefault(spot[0], {}).setdefault(spot[1], []).append(watch)
            if before:
                self._leave(watch, before)
        return spot != before

    def _leave(self, watch: Watch, spot: Spot) -> None:
        descriptor, name = spot
        listeners = self._listeners[descriptor]
        listeners[name].remove(watch)
        if not listeners[name]:
            del listeners[name]
        if not listeners:
            del self._listeners[descriptor]
            with suppress(OSError):  # the kernel drops the watch of a deleted directory
                self._inotify.rm_watch(descriptor)

    def _dispatch(self) -> None:
        changed: dict[tuple[Watch, str], None] = {}
        displaced: set[Watch] = set()
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            listeners = self._listeners.get(descriptor, {})
            if mask & _OVERFLOW:
                displaced.update(self._spots)
            elif mask & _GONE or not name:
                displaced.update(watch for watches in listeners.values() for watch in watches)
            else:
                for watch in listeners.get(None, ()):
                    changed[watch, os.path.join(watch.path, name)] = None
                for watch in listeners.get(name, ()):
                    changed[watch, watch.path] = None
                    if watch in self._waiting:
                        displaced.add(watch)
        for watch in displaced:
            self._place(watch)
            changed[watch, watch.path] = None
        for watch, path in changed:
            if watch.backend:
                watch.callback(path)
