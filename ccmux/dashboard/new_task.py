"""`c`: a prompt for a new session, which by default is like the selected one, in a worktree of its own."""

import os
import re
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import count

from ccmux.actions.starting import Started, Task, start, startable
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.writing import Purpose
from ccmux.errors import CcmuxError
from ccmux.git.command import Git
from ccmux.git.worktrees import branches
from ccmux.live import Live
from ccmux.model.session import Session
from ccmux.sources.common.config_dirs import variables_for
from ccmux.system.checkouts import checkout_at
from ccmux.text import fit

_NAME_WORDS, _NAME_LENGTH = 4, 28
_NAME_CELLS = 16
_FILLER = re.compile("please|can|could|would|you|i|we|want|need|let|s|to|the|a|an|this|that|my|our|of|in|for")


class _Where(Enum):
    WORKTREE = auto()
    CHECKOUT = auto()
    FORK = auto()


class NewTask(Purpose):
    session = Session(label="a new session")
    may_be_empty = True
    verb, opener = "start", "c"

    def __init__(self, desk: Desk, model: Session | None) -> None:
        self._desk, self._model = desk, model
        here = checkout_at(os.getcwd()) if model is None else None
        self._directory = (model.repository or model.cwd if model else here and here.main) or os.getcwd()
        has_repository = bool(model.repository or model.is_in_worktree) if model else here is not None
        can_fork = model is not None and model.transcript is not None and not model.is_cwd_a_guess
        self._places = [_Where.WORKTREE] * has_repository + [_Where.CHECKOUT] + [_Where.FORK] * can_fork
        self._fork_has_worktree = has_repository
        self._programs = sorted(startable(), key=lambda one: model is None or one.name != model.program)
        self._branches: list[str] = []
        self.variations = {"tab": "where"} if len(self._places) > 1 else {}
        self.variations |= {"shift+tab": "agent"} if len(self._programs) > 1 else {}

    def vary(self, key: str) -> None:
        if key == "tab":
            self._places.append(self._places.pop(0))
        else:
            self._programs.append(self._programs.pop(0))

    def heading(self, text: str) -> str:
        task = self._task(text)
        what = f"Fork {fit(task.parent.shown_name, _NAME_CELLS)}" if task.parent else f"New {task.program}"
        where = fit(os.path.basename(task.directory), _NAME_CELLS)
        return f"{what} in a worktree of {where}, on {task.branch}" if task.branch else f"{what} in {where}"

    def check(self) -> None:
        if self._model and not self._model.is_local:
            raise CcmuxError("ccmux starts sessions only on this machine. Select one that runs here")
        if _Where.WORKTREE in self._places:
            self._branches = branches(Git(self._directory))

    def send(self, live: Live, text: str) -> Callable[[], object]:
        self.check()
        started = start(live, self._task(text))
        name = next((one.shown_name for one in live.sessions if started.pane in one.panes), "it")
        return partial(self._show, started, name)

    def _task(self, text: str) -> Task:
        model, where, program = self._model, self._places[0], self._programs[0]
        prompt = text if text.strip() else None
        if where is _Where.FORK and model and model.cwd:
            return Task(
                model.cwd,
                prompt,
                branch=self._branch(text) if self._fork_has_worktree else None,
                parent=model,
            )
        is_alike = model is not None and model.program == program.name  # then it has that one's account
        variables = variables_for(program, model.config_dir) if model and is_alike else {}
        branch = self._branch(text) if where is _Where.WORKTREE else None
        return Task(self._directory, prompt, program.name, branch, variables=variables)

    def _branch(self, text: str) -> str:
        words = re.findall(r"[^\W_]+", text[:200].lower())
        name = (
            "-".join([word for word in words if not _FILLER.fullmatch(word)][:_NAME_WORDS])[
                :_NAME_LENGTH
            ].strip("-")
            or "task"
        )
        taken = {branch.partition("/")[0] for branch in self._branches}
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(free for free in names if free not in taken)

    def _show(self, started: Started, name: str) -> None:
        self._desk.live.note_change_in_tmux()
        if started.remark:
            self._desk.warn(f"Started {name}, but {re.sub(r'pane %[0-9]+', 'its pane', started.remark)}")
        else:
            self._desk.say(f"Started {name}")
