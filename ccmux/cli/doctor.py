"""`ccmux doctor`"""

import os
from argparse import Namespace

from ccmux.cli.context import open_live
from ccmux.cli.output import print_lines
from ccmux.doctor import examine
from ccmux.model.finding import Level
from ccmux.text import Span, clean, count


def run(arguments: Namespace) -> int:
    live = open_live(arguments, quiet=True)
    sections = examine(live)
    settings = live.settings
    colours = {
        Level.OK: settings.color_finished,
        Level.NOTE: settings.color_warning,
        Level.PROBLEM: settings.color_critical,
    }
    lines: list[list[Span]] = []
    for heading, findings in sections.items():
        lines += [[Span(heading)]] if findings else []
        for level, text, remedy, to_paste in findings:
            lines.append([Span(f"  {level:<8}", colours[level]), Span(_shareable(text))])
            lines += [[Span(f"{'':10}-> {_shareable(remedy)}")]] if remedy else []
            lines += [[Span(f"{'':13}{to_paste}")]] if to_paste else []
    problems = sum(level is Level.PROBLEM for findings in sections.values() for level, *_ in findings)
    verdict = f"{count(problems, 'problem')} found." if problems else "No problems found."
    print_lines([*lines, [], [Span(verdict)]])
    return int(problems > 0)


def _shareable(text: str) -> str:
    """The home directory's name is usually the user's."""
    for home in {os.path.expanduser("~"), os.path.realpath(os.path.expanduser("~"))} - {"/"}:
        text = text.replace(home + "/", "~/")
    return clean(text)
