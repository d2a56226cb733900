"""The monitor's log: one per server, private to its owner, and capped in size."""

import logging
import os
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

from ccmux.system.files import make_private, open_private, server_file

LARGEST = 256 << 10


def log_path(socket: str) -> str:
    return server_file(socket, "log")


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        make_private(os.path.dirname(self.baseFilename))
        return open(self.baseFilename, "a", encoding="utf-8", errors="backslashreplace", opener=open_private)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is no reason to stop, and there is nowhere to say so."""


def start_logging(socket: str, *, also_stderr: bool) -> None:
    handlers: list[logging.Handler] = [
        _PrivateFile(log_path(socket), maxBytes=LARGEST, backupCount=1, delay=True)
    ]
    if also_stderr:
        handlers.append(logging.StreamHandler())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)
    logging.getLogger("ccmux").setLevel(logging.INFO)
