"""When sessions were seen to lose their processes. Before 2.1.250, a clean exit leaves no trace on disk."""

from collections.abc import Iterable, Mapping

from ccmux.times import is_since

_MOST_KEPT = 1000


class ExitLog:
    def __init__(self) -> None:
        # By session id. It is replaced and never changed, so reports can hold it.
        self.times: Mapping[str, float] = {}

    def note(self, session_ids: Iterable[str], now: float) -> None:
        self.learn(dict.fromkeys(session_ids, now))

    def learn(self, exits: Mapping[str, float]) -> bool:
        """True if any of them is news."""
        news = {key: at for key, at in exits.items() if not is_since(self.times.get(key), at)}
        if news:
            self.times = dict(sorted({**self.times, **news}.items(), key=lambda item: item[1])[-_MOST_KEPT:])
        return bool(news)
