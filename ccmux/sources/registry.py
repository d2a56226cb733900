"""The programs that ccmux knows. No other module names a source."""

from ccmux.sources.base import Facilities, OpenSource, Source
from ccmux.sources.claude.program import CLAUDE

PROGRAMS = {program.name: program for program in (CLAUDE,)}


def _open_claude(facilities: Facilities) -> Source:
    from ccmux.sources.claude.source import ClaudeSource  # `start` and `stop` need only the programs

    return ClaudeSource(facilities)


SOURCES: tuple[OpenSource, ...] = (_open_claude,)


def source_for_file(transcript: str) -> Source:
    """For a file that the user names. The source is told nothing, and takes no step."""
    return _open_claude(Facilities())
