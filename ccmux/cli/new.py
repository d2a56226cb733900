"""`ccmux new`"""

import sys
from argparse import Namespace

from ccmux.actions.checkout import directory_of
from ccmux.actions.selecting import find_to_act_on
from ccmux.actions.starting import Task, first_reply, start
from ccmux.cli.context import open_live
from ccmux.cli.input import given_text
from ccmux.cli.output import complain
from ccmux.cli.signals import unwind_on_signals
from ccmux.text import clean_lines


def run(arguments: Namespace) -> None:
    prompt = None if arguments.prompt is None else given_text(arguments.prompt)
    unwind_on_signals()
    live = open_live(arguments, follow=True)
    parent = None if arguments.fork is None else find_to_act_on(live, arguments.fork)
    directory = arguments.directory
    if directory is None:
        directory = directory_of(parent) if parent else "."
    started = start(live, Task(directory, prompt, arguments.program, arguments.worktree, parent), complain)
    if started.remark:
        complain(started.remark)
    if not arguments.wait:
        print(started.pane)
    elif reply := first_reply(live, started):
        print(clean_lines(reply) if sys.stdout.isatty() else reply)
