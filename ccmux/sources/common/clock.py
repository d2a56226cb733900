"""The time of one look at some sessions, and when time alone may change what it found."""

from ccmux.model.times import earliest, is_before


class Clock:
    """Each look makes a new one."""

    def __init__(self, now: float) -> None:
        self.now = now
        self.recheck_at: float | None = None

    def is_yet_to_come(self, moment: float | None) -> bool:
        """If so, the next look is due by then."""
        if is_to_come := is_before(self.now, moment):
            self.recheck_at = earliest(self.recheck_at, moment)
        return is_to_come
