"""What a fork takes from its parent: the conversation, the account, and every restriction."""

import filecmp
import glob
import os
import shutil
from contextlib import suppress

from msgspec.structs import replace

from ccmux.actions.opening import bring_back_worktree, brought_up_to_date, stored_conversation
from ccmux.actions.remote import require_local
from ccmux.engine.record import remembered
from ccmux.errors import CcmuxError
from ccmux.git.command import Git
from ccmux.live import Live
from ccmux.model.restore import Reopening
from ccmux.model.session import Session
from ccmux.sources.registry import PROGRAMS
from ccmux.system.checkouts import top_of
from ccmux.tmux.capture import capture


def parent_conversation(live: Live, parent: Session) -> Reopening:
    require_local(parent)
    if parent.transcript is None or (parent.prompt is None and parent.reply is None):
        raise CcmuxError(
            f"{parent.shown_name} has no conversation yet that could be forked; give it a prompt first"
        )
    known = remembered(live.warn)
    if parent.is_past:
        conversation = stored_conversation(parent, known)
        with suppress(CcmuxError):  # it may be going elsewhere
            bring_back_worktree(live, conversation)
    elif running := live.sources[parent.program].reopening(parent):
        conversation = _with_shown_mode(live, parent, running, known)
    else:
        raise CcmuxError(
            f"ccmux cannot tell what restricts {parent.shown_name}, so cannot fork it; start a new session"
        )
    conversation = live.archive(parent.program).for_fork(brought_up_to_date(live, conversation, known))
    return replace(conversation, was_cut_off=False)


def _with_shown_mode(
    live: Live, parent: Session, conversation: Reopening, known: list[Reopening]
) -> Reopening:
    """Only its pane has a mode that the user has just chosen. Behind a dialog, the monitor may know."""
    read_mode = PROGRAMS[parent.program].read_mode
    screen = capture(live.server, parent.pane) if parent.pane and read_mode else None
    if mode := read_mode and screen and read_mode(screen):
        return replace(conversation, shown_mode=mode)
    last = next(filter(conversation.shares_process_with, reversed(known)), conversation)
    return replace(conversation, shown_mode=last.shown_mode, is_mode_hidden=last.is_mode_hidden)


def with_rules(conversation: Reopening, directory: str, *, is_new_worktree: bool) -> Reopening:
    """For a fork in `directory`. The rules of its parent's project may be in files that git leaves out."""
    patterns, lacking = PROGRAMS[conversation.program].rule_files, list[str]()
    for source, target in dict.fromkeys(
        zip(_places(conversation.directory), _places(directory), strict=True)
    ):
        if source == os.path.realpath(os.path.expanduser("~")):  # those hold everywhere
            continue
        names = (name for pattern in patterns for name in glob.glob(pattern, root_dir=source, recursive=True))
        for name in (name for name in names if os.path.isfile(os.path.join(source, name))):
            rules, copy = os.path.join(source, name), os.path.join(target, name)
            is_missing = not os.path.lexists(copy)
            if is_missing and is_new_worktree and Git(target).names("check-ignore", "--stdin", given=[name]):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                shutil.copy2(rules, copy)
            elif not (os.path.isfile(copy) and filecmp.cmp(rules, copy, shallow=False)):
                lacking.append(f"the rules in {rules}")
    return replace(conversation, dropped=(*conversation.dropped, *lacking))


def _places(directory: str) -> tuple[str, str]:
    directory = os.path.realpath(directory)
    return directory, top_of(directory)
