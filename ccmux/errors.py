"""The one kind of error that users see."""

GO_THERE = "go there"  # begins the advice to deal with it in the session's pane


class CcmuxError(Exception):
    """Trouble outside ccmux, in one line.

    `advice` is a next step that needs a shell. The dashboard leaves it out, since it has keys of its own.
    """

    def __init__(self, cause: str, advice: str | None = None) -> None:
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self.cause, self.advice = cause, advice
