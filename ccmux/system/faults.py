"""Noting a fault that must not stop the rest: in the monitor's log, or on a command's standard error."""


def log_fault(text: str, error: Exception) -> None:
    import logging  # a command that meets no fault does without it

    logging.getLogger("ccmux").error(text, exc_info=error)
