"""A process, and what every system can tell of one."""

from abc import ABC, abstractmethod

from msgspec import Struct


class Process(Struct, frozen=True):
    pid: int
    name: str
    argv: tuple[str, ...]
    started: float
    stamp: str | None  # Linux's start time in ticks, which Claude Code records as `procStart`
    stopped: bool

    def __repr__(self) -> str:
        return f"Process({self.pid}, {self.name!r})"  # argv can hold secrets

    @property
    def identity(self) -> str:
        """Differs between two processes that have had the same pid."""
        return f"{self.pid}:{self.stamp or round(self.started)}"


class ProcessReader(ABC):
    """No method raises. Of a process that has gone, or is another user's, it gives None or nothing."""

    @abstractmethod
    def pids(self) -> list[int]: ...

    @abstractmethod
    def read(self, pid: int) -> Process | None:
        """None also for a zombie."""

    @abstractmethod
    def is_unchanged(self, process: Process) -> bool:
        """Whether it still lives, and is as stopped or as running as it was."""

    def has_same_status(self, process: Process) -> bool:
        """Like `is_unchanged`, but it may be blind to a reused pid if that is much cheaper."""
        return self.is_unchanged(process)

    @abstractmethod
    def name(self, pid: int) -> str:
        """Perhaps only its first 15 bytes."""

    @abstractmethod
    def parent(self, pid: int) -> int | None: ...

    @abstractmethod
    def user(self, pid: int) -> int | None:
        """The effective one."""

    @abstractmethod
    def cwd(self, pid: int) -> str | None: ...

    @abstractmethod
    def program(self, pid: int) -> str | None:
        """The path of the file that it runs."""

    @abstractmethod
    def environment(self, pid: int) -> dict[str, str]: ...

    @abstractmethod
    def open_files(self, pid: int) -> list[str]:
        """By the paths that the process knows."""

    @abstractmethod
    def terminal(self, pid: int) -> str:
        """A path, which may be that of something else if it has no terminal."""
