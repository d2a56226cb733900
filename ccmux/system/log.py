"""The monitor's log: one per server, private to its owner, and capped in size."""

import logging
import os
from contextlib import suppress
from io import TextIOWrapper

from ccmux.system.files import make_private, open_private, server_file

LARGEST = 256 << 10


def log_path(socket: str) -> str:
    return server_file(socket, "log")


class _PrivateFile(logging.FileHandler):
    """It keeps one older log. The module of RotatingFileHandler would cost the monitor a megabyte."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._make_room(len(f"{self.format(record)}\n".encode(errors="backslashreplace")))
            super().emit(record)
        except Exception:
            self.handleError(record)

    def _make_room(self, size: int) -> None:
        if self.stream is None:
            self.stream = self._open()
        if os.fstat(self.stream.fileno()).st_size + size > LARGEST:
            with suppress(FileNotFoundError):  # the user has deleted it
                os.replace(self.baseFilename, f"{self.baseFilename}.1")
            self.close()  # `emit` opens it again

    def _open(self) -> TextIOWrapper:
        make_private(os.path.dirname(self.baseFilename))
        return open(self.baseFilename, "a", encoding="utf-8", errors="backslashreplace", opener=open_private)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is no reason to stop, and there is nowhere to say so."""


def start_logging(socket: str, *, also_stderr: bool) -> None:
    handlers: list[logging.Handler] = [_PrivateFile(log_path(socket), delay=True)]
    if also_stderr:
        handlers.append(logging.StreamHandler())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)
    logging.getLogger("ccmux").setLevel(logging.INFO)
