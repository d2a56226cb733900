"""The programs that ccmux knows. No other module names a source."""

from ccmux.sources.base import OpenSource, Source
from ccmux.sources.claude.program import CLAUDE
from ccmux.system.loop import Loop
from ccmux.system.watcher import Watcher

PROGRAMS = {program.name: program for program in (CLAUDE,)}


def _open_claude(loop: Loop | None, watcher: Watcher) -> Source:
    from ccmux.sources.claude.source import ClaudeSource  # `start` and `stop` need only the programs

    return ClaudeSource(loop, watcher)


SOURCES: tuple[OpenSource, ...] = (_open_claude,)


def source_for_file(transcript: str) -> Source:
    """For a file that the user names. The source is told nothing, and takes no step."""
    return _open_claude(None, Watcher(None))
