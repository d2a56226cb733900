"""The one kind of error that users see."""


class CcmuxError(Exception):
    """Trouble outside ccmux. The message is one line, and names the cause."""
