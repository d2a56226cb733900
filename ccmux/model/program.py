"""What the rest of ccmux knows of a coding agent. Each agent's folder declares one such value."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from ccmux.model.screen import Dialog, InputBox, OpenCall, Pane, Screen
from ccmux.model.session import Session


class Program(Struct, frozen=True, kw_only=True):
    """The patterns are POSIX regular expressions, by which tmux's hooks know when to wake the monitor."""

    name: str  # in titles and in the JSON; also the command that starts it
    full_name: str  # in sentences
    command_pattern: str  # what `pane_current_command` may be while it runs
    title_pattern: str  # what its own terminal title may be
    spinner_pattern: str | None = None  # the part of that title that changes with no news
    relayed_title: str | None = None  # a Python pattern that knows it by title alone: `frame` and `name`
    attach: tuple[str, ...] | None = None  # followed by a job's id, the command that opens that job
    resume: tuple[str, ...] | None = None  # followed by a session's id, the command that opens it again
    # The command for a new session: from its directory, the id of the one to fork, flags and a prompt.
    # A prompt that it leaves out is pasted.
    start: Callable[[str, str | None, Sequence[str], str | None], list[str]] | None = None
    starts_singly: bool = False  # since only the order of their starts pairs panes with conversations
    session_variable: str | None = None  # has the session's id, in each command that it runs
    rule_files: tuple[str, ...] = ()  # patterns for those in a project that may restrict it
    worktree_lock: str = "(?!)"  # a pattern for the reason with which it locks a worktree of its own
    cwd_advice: str | None = None  # how the user can end a guess at its directory
    # Python patterns for names of variables: those that choose its provider or account, and that restrict it.
    account_variables: str = "HOME"
    limit_variables: str = "(?i:(https?|all)_proxy)"
    config_variable: str | None = None  # names its config directory
    usual_config_dir: str | None = None  # without that variable
    rights_flags: str = "--dangerously.*"  # a pattern for those that can let it do more
    widening_flags: tuple[str, ...] = ()  # it can only do less without them
    read_dialog: Callable[[Screen, Sequence[OpenCall]], Dialog] | None = None  # if it is known to wait
    read_box: Callable[[Screen, Session], InputBox | None] | None = None  # None unless keys would go to it
    read_mode: Callable[[Screen], str | None] | None = None  # its permission mode, if no file has that
    keys_ignored_for: float = 0  # seconds, after a dialog has opened
    takes_prompts_at_work: bool = True  # safely, although a dialog may open at any moment
    undo_keys: tuple[str, ...] = ()  # to try in turn, until a paste is out of the box; none stops a turn
    clear_key: str | None = None  # empties a box that has text, while the session is at rest
    stop_key: str | None = None  # stops the turn, and does no harm at rest
    unqueue_key: str | None = None  # moves queued prompts into the box; without one, `stop_key` does that
    stash_key: str | None = None  # puts a draft aside, and brings it back into an empty box
    is_command: Callable[[str], bool] = lambda text: False  # whether the box would act on it by itself
    runs_pasted_commands: bool = True  # otherwise one might reach the model as a prompt

    def match_relayed(self, pane: Pane) -> re.Match[str] | None:
        """Its title, in a pane whose own command is not this program."""
        if self.relayed_title is None or re.match(self.command_pattern, pane.command):
            return None
        return re.fullmatch(self.relayed_title, pane.title)

    def attach_command(self, session: Session) -> tuple[str, ...] | None:
        return (*self.attach, session.job.id) if self.attach and session.job and session.is_local else None
