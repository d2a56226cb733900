"""Reading files that may vanish, or be something else than they seem, and writing private ones."""

import errno
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ccmux.errors import CcmuxError

_LARGEST_SMALL_FILE = 8 << 20


@contextmanager
def open_regular(path: str) -> Iterator[tuple[int, os.stat_result]]:
    """A descriptor and its status. A FIFO in a file's place raises, and does not block."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", path)
        yield descriptor, status
    finally:
        os.close(descriptor)


def read_small(path: str, length: int = _LARGEST_SMALL_FILE) -> bytes:
    """At most `length` bytes from its start. Empty if it cannot be read."""
    try:
        with open_regular(path) as (descriptor, status):
            return os.read(descriptor, min(status.st_size + 4096, length))
    except (OSError, ValueError):
        return b""


def write_to_terminal(tty: str, text: str) -> None:
    """It never blocks. A terminal that has gone, or takes no output, misses the text."""
    flags = os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK
    with suppress(OSError), open(os.open(tty, flags), "wb", buffering=0) as terminal:
        terminal.write(text.encode())


def modified(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None


def revision(path: str) -> tuple[int, int] | None:
    """It changes with each append. The time alone does not, since it moves in steps of up to 10 ms."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def names_in(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except (OSError, ValueError):
        return []


def on_path(name: str) -> str | None:
    """As `shutil.which`, for what every command runs: that module loads three compression libraries."""
    paths = (os.path.join(folder, name) for folder in os.get_exec_path())
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)


def state_dir() -> str:
    """Where all that ccmux stores lives. It may not exist yet."""
    chosen = os.environ.get("XDG_STATE_HOME", "")
    base = chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/state")
    if base.startswith("~"):
        raise CcmuxError("this user has no home directory", "set HOME or XDG_STATE_HOME")
    return os.path.join(base, "ccmux")


def server_file(socket: str, ending: str) -> str:
    """The stored file of that kind for one tmux server."""
    checksum = zlib.crc32(socket.encode(errors="surrogateescape"))
    return f"{state_dir()}/{os.path.basename(socket)[:40]}-{checksum:08x}.{ending}"


def make_private(directory: str) -> None:
    os.makedirs(directory, mode=0o700, exist_ok=True)
    if os.stat(directory).st_uid != os.geteuid():
        raise PermissionError(errno.EACCES, "It belongs to another user", directory)


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)
