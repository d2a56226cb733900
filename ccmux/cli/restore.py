"""`ccmux restore`"""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from ccmux.actions.opening import live, one_at_a_time, require_reopenable, resume_command, wait_until_open
from ccmux.actions.restoring import reopen
from ccmux.cli.output import complain
from ccmux.cli.selection import open_feed, open_server
from ccmux.engine.record import record_file
from ccmux.errors import CcmuxError
from ccmux.monitor.feed import Feed
from ccmux.render.text import clean, count
from ccmux.reopening import Placed
from ccmux.tmux.notify import message


def run(arguments: Namespace) -> int:
    server = open_server(arguments)
    server.check()
    file, identity = record_file(server.socket, complain), server.identity()
    with one_at_a_time(server):
        feed = open_feed(arguments)
        is_open = live(feed.look())
        recorded = file.load().taken_over_by(identity).lost
        lost = [one for one in recorded if one.conversation.id not in is_open]
        if not lost:
            print("There is nothing to restore.")
        if arguments.forget:
            done = {one.conversation.id for one in lost}
            print(f"Forgot {count(len(lost), 'conversation')}.\n" if lost else "", end="")
        else:
            ready = _list(lost)
            if arguments.dry_run:
                return 0
            # With nobody to read the listing, no flag that skips permissions is given back.
            ready = [
                one for one in ready if not (arguments.unattended and one.conversation.skips_permissions)
            ]
            done = _open(feed, ready)
        # Without its transcript there is nothing to wait for. A directory may be on a disk that comes back.
        gone = {one.conversation.id for one in lost if not os.path.exists(one.conversation.transcript)}
        settled = done | gone | {key for key in is_open if key}
        left = file.update(lambda record: record.taken_over_by(identity).without_lost(settled)).lost
    if arguments.unattended and left and feed.seen:
        text = f"ccmux: {count(len(left), 'conversation')} left for you to open with `ccmux restore`"
        server.send(message(text, feed.seen.terminal_clients, server.version, 6))
    return int(len(done) < len(lost))


def _list(lost: Sequence[Placed]) -> list[Placed]:
    """Returns those that can be opened."""
    ready = []
    for one in lost:
        conversation = one.conversation
        try:
            command = resume_command(conversation)
            require_reopenable(conversation)
        except CcmuxError as error:
            print(clean(f"{_name(one)}: not restored, since {error}"))
            continue
        print(clean(f"{_name(one)}: {command}"))
        if conversation.skips_permissions:
            print("    This one skips permissions.")
        if conversation.dropped:
            print(
                "   ",
                clean(f"Without what was given to {', '.join(conversation.dropped)}: that is never stored."),
            )
        ready.append(one)
    sys.stdout.flush()
    return ready


def _open(feed: Feed, ready: Sequence[Placed]) -> set[str]:
    started = {}
    for one, error in reopen(feed.server, ready):
        if error:
            complain(f"{_name(one)}: {error}")
        else:
            started[one.conversation.id] = one
    opened = wait_until_open(feed, started)
    for key in started.keys() - opened:
        complain(f"{_name(started[key])} has not started; its pane may say why")
    if ready:
        print(f"Restored {count(len(opened), 'conversation')}.")
    return opened


def _name(lost: Placed) -> str:
    return f"{lost.place.session}:{lost.place.window} {lost.conversation.directory}"
