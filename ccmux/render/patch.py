"""A patch: what each of its lines is, and its rows in the dashboard, file by file."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ccmux.model.session import LEFT_OUT, Changes
from ccmux.render.columns import Line
from ccmux.render.theme import Theme
from ccmux.text import Span, count, revealed

MOST_LINES = 5000
_MOST_NAMES = 500  # of the files past those lines
_LONGEST_LINE = 2000  # characters; a minified file has one of megabytes
_FILE = "diff --git "
_LEFT_OUT = re.compile(rf"""({LEFT_OUT}[a-z ]+): ['"](.*)['"]""")
_NEW_NAME = re.compile(r"(?:rename to|copy to) (.*)")
_SAYS_SOMETHING = ("new file", "deleted file", "rename from", "old mode", "new mode", "Binary", "GIT binary")


class Part(StrEnum):
    """By the names of git's colours."""

    META = "meta"
    HUNK = "frag"
    ADDED = "new"
    REMOVED = "old"
    CONTEXT = "context"


class FileDiff(NamedTuple):
    name: str
    lines: list[tuple[Part, str]]

    @property
    def changes(self) -> Changes:
        parts = [part for part, _ in self.lines]
        return Changes(1, parts.count(Part.ADDED), parts.count(Part.REMOVED))


_SIGNS = {"+": Part.ADDED, "-": Part.REMOVED}
_COLOURS = {Part.ADDED: "green", Part.REMOVED: "red", Part.HUNK: "cyan"}


def parts_of(patch: str) -> Iterator[tuple[Part, str]]:
    is_in_hunk = False
    for line in patch.split("\n")[:-1]:
        if line.startswith((_FILE, "@@")):
            is_in_hunk = line.startswith("@@")
            yield Part.HUNK if is_in_hunk else Part.META, line
        else:
            yield _SIGNS.get(line[:1], Part.CONTEXT) if is_in_hunk else Part.META, line


def by_file(patch: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    for part, line in parts_of(patch):
        if part is Part.META and line.startswith(_FILE):
            names = line.removeprefix(_FILE)  # a/NAME b/NAME, unless it is renamed
            files.append(FileDiff(names[len(names) // 2 + 1 :].strip('"').removeprefix("b/"), []))
        elif left_out := _LEFT_OUT.fullmatch(line):
            files.append(FileDiff(left_out[2], [(Part.META, left_out[1].removeprefix("# "))]))
        elif files and part is Part.META and (renamed := _NEW_NAME.fullmatch(line)):
            files[-1] = files[-1]._replace(name=renamed[1].strip('"'))
        elif files and (part is not Part.META or line.startswith(_SAYS_SOMETHING)):
            files[-1].lines.append((part, line))
    return files


def changes_line(changes: Changes, theme: Theme) -> Line:
    """Such as "+12 −3". Nothing if there are none."""
    minus = "−" if theme.settings.theme == "unicode" else "-"
    figures = [Span(f"+{changes.added}", "green"), Span(" "), Span(f"{minus}{changes.removed}", "red")]
    return figures if changes.files else []


def diff_lines(files: list[FileDiff], theme: Theme) -> Iterator[tuple[str | None, Line]]:
    """Each with its file's name, if it is that file's heading."""
    every, left = [file.changes for file in files], MOST_LINES
    total = Changes(len(files), sum(one.added for one in every), sum(one.removed for one in every))
    length = sum(1 + len(file.lines) for file in files)
    note = f"  Only the first {MOST_LINES:,} of its {length:,} lines are shown" if length > MOST_LINES else ""
    warning = theme.settings.color_warning
    yield None, [Span(f"{count(len(files), 'file')}  "), *changes_line(total, theme), Span(note, warning)]
    for file, changes in zip(files, every, strict=True):
        if left <= -_MOST_NAMES:
            break
        yield file.name, [*revealed(file.name, "bold", warning), Span("  "), *changes_line(changes, theme)]
        for part, line in file.lines[: max(left - 1, 0)]:
            text = line[:_LONGEST_LINE].removesuffix("\r").expandtabs(4)
            more = [Span(f" {theme.ellipsis} {len(line):,} characters", warning)] * (
                len(line) > _LONGEST_LINE
            )
            yield (
                None,
                [*revealed(text, theme.dim if part is Part.META else _COLOURS.get(part), warning), *more],
            )
        left -= 1 + min(len(file.lines), max(left - 1, 0))
    if note:
        yield None, [Span(note.strip(), warning)]
