"""Noting a fault that must not stop the rest: in the monitor's log, or on a command's standard error."""

from contextlib import suppress


def log_fault(text: str, error: Exception) -> None:
    with suppress(OSError, ImportError):  # the fault may be that no more files can be opened
        import logging  # a command that meets no fault does without it

        logging.getLogger("ccmux").error(text, exc_info=error)
