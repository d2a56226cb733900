"""Making a linked worktree, removing one, and making it again."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from os.path import basename, dirname, join
from typing import NamedTuple

from ccmux.errors import CcmuxError
from ccmux.git.base import BASE_KEY
from ccmux.git.command import Git, current_branch, current_commit, git_folders
from ccmux.system.checkouts import checkout_at
from ccmux.system.loop import wait_until
from ccmux.system.stored import locked

_BESIDE = ".worktrees"  # after the repository's name
_INCLUDE = ".worktreeinclude"
_PLACE_KEY = "ccmux-removed-from"  # under branch.NAME
_LONGEST_CONFIG_LOCK = 3.0


class Worktree(NamedTuple):
    path: str
    branch: str
    commit: str  # at which it began
    common: Git  # runs in the folder that all checkouts share


def make_worktree(source: Git, branch: str, folder: str | None) -> Worktree:
    """On a new branch from the source's own. `folder` is @ccmux-worktree-dir. A failure leaves nothing."""
    is_valid = source.text("check-ref-format", "--normalize", ref := f"refs/heads/{branch}") == ref
    if not is_valid or branch.startswith("-") or branch in ("HEAD", "@"):
        raise CcmuxError(f"git does not allow {branch!r} as a branch's name; choose one such as fix/login")
    if (commit := current_commit(source)) is None:
        raise CcmuxError(
            f"{source.directory} has no commit yet, so no branch can begin there", "make a first commit"
        )
    common = source._replace(directory=git_folders(source)[1])
    with locked(common.directory):  # among ccmux's own commands; git itself knows no such lock
        if branch in branches(source):
            raise CcmuxError(f"there is a branch called {branch} already; choose another name")
        path = _free_path(source, join(_folder_for(source, common, folder), branch.replace("/", "-")))
        source.run("branch", "--no-track", "--", branch, commit)
        made = Worktree(path, branch, commit, common)
        try:
            if base := current_branch(source):
                _note(source, branch, BASE_KEY, base)
            _check_out(source, path, branch)
        except BaseException:
            _undo(made)
            raise
    return made


def undo_worktree(made: Worktree) -> None:
    """For one that has just been made, and holds nothing new."""
    with locked(made.common.directory):
        _undo(made)


def remove_worktree(git: Git, lock: str | None = None) -> None:
    """Its branch stays, and notes where it was. git refuses if it knows of anything that would be lost."""
    common, branch = git._replace(directory=git_folders(git)[1]), current_branch(git)
    with locked(common.directory):
        if branch:
            _note(common, branch, _PLACE_KEY, git.directory)
        if lock is not None:
            common.run("worktree", "unlock", git.directory)
        try:
            common.run("worktree", "remove", git.directory)
        except CcmuxError:
            if lock is not None:
                common.run("worktree", "lock", "--reason", lock, git.directory, accepts=(128,))
            raise
    if dirname(git.directory).endswith(_BESIDE):
        _remove_if_empty(dirname(git.directory))


def bring_back(directory: str, repositories: Iterable[str], *, is_confined: bool = False) -> None:
    """The worktree that held that directory, if it was removed from one of these or from one nearby."""
    for repository in dict.fromkeys([*repositories, *_nearby(directory)]):
        if (checkout := checkout_at(os.path.realpath(repository))) is None:
            continue
        git = Git(checkout.top)
        for branch, path in reversed(_removed(git)):
            if f"{directory}/".startswith(f"{path}/") and not os.path.lexists(path):
                _check_out(git.confined() if is_confined else git, path, branch)
                return


def branches(git: Git) -> list[str]:
    return git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()


def worktree_paths(git: Git) -> list[str]:
    """The main checkout first."""
    lines = git.text("worktree", "list", "--porcelain").split("\n")
    return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]


def _folder_for(source: Git, common: Git, folder: str | None) -> str:
    checkout = checkout_at(source.directory)
    is_hidden = basename(common.directory).startswith(".")  # a bare one, as in shop/.bare
    repository = (checkout and checkout.main) or (
        dirname(common.directory) if is_hidden else common.directory
    )
    name = basename(repository).removesuffix(".git")
    if folder:
        folder = os.path.expanduser(folder)
        return os.path.realpath(join(folder, name) if os.path.isabs(folder) else join(repository, folder))
    parent, home = dirname(repository), os.path.realpath(os.path.expanduser("~"))
    while (outer := checkout_at(parent)) and outer.top not in (home, "/"):  # as around a submodule
        parent = dirname(outer.top)
    return join(parent, name + _BESIDE)


def _free_path(git: Git, wanted: str) -> str:
    """Not that of a removed one either, whose conversations may come back to it."""
    taken = {*worktree_paths(git), *(path for _, path in _removed(git))}
    paths = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(path for path in paths if path not in taken and not os.path.lexists(path))


def _removed(git: Git) -> list[tuple[str, str]]:
    """The branch and the path of each worktree that ccmux has removed."""
    entries = git.names("config", "--get-regexp", rf"^branch\..*\.{_PLACE_KEY}$")
    parts = (entry.partition("\n") for entry in entries)
    return [(key.removeprefix("branch.").removesuffix(f".{_PLACE_KEY}"), path) for key, _, path in parts]


def _nearby(directory: str) -> Iterator[str]:
    while directory != dirname(directory):
        directory = dirname(directory)
        yield directory.removesuffix(_BESIDE)


def _check_out(source: Git, path: str, branch: str) -> None:
    try:
        os.makedirs(dirname(path), exist_ok=True)
    except OSError as error:
        raise CcmuxError(
            f"cannot make {dirname(path)}: {error.strerror}; @ccmux-worktree-dir names another place"
        ) from None
    source.run("worktree", "add", "--quiet", "--no-checkout", "--", path, branch)
    try:
        # Seen from there, a conditional include can give the config other filters.
        target = Git(path).confined() if source.is_confined else Git(path)
        # Or `core.worktree` could turn this on another checkout.
        target.run("--work-tree=.", "reset", "--hard", "--quiet", "--no-recurse-submodules")
    except BaseException:
        source.run("worktree", "remove", "--force", path)
        raise
    for name in _included(source, target):
        copy = join(path, name)
        is_inside = os.path.realpath(dirname(copy)) == os.path.normpath(dirname(copy))  # not behind a link
        if is_inside and not os.path.lexists(copy):
            os.makedirs(dirname(copy), exist_ok=True)
            _copy(join(source.directory, name), copy, source.directory)


def _copy(original: str, copy: str, top: str) -> None:
    target = os.path.realpath(original)
    if os.path.islink(original) and not target.startswith(f"{top}/"):  # a relative one would lead nowhere
        os.symlink(target, copy)
    else:
        shutil.copy2(original, copy, follow_symlinks=False)


def _included(source: Git, target: Git) -> list[str]:
    """Those that are ignored in both, or the agent could commit a secret."""
    if not os.path.isfile(join(source.directory, _INCLUDE)):
        return []
    names = source.names("ls-files", "--others", "--ignored", f"--exclude-from={_INCLUDE}")
    names = [f"./{name}" for name in names if not name.endswith("/")]  # a leading colon would have a meaning
    for git in (source, target):
        names = git.names("check-ignore", "--stdin", given=names) if names else []
    return names


def _note(git: Git, branch: str, key: str, value: str) -> None:
    def is_written() -> bool:
        with suppress(CcmuxError):  # another git may hold the config's lock
            git.run("config", f"branch.{branch}.{key}", value)
            return True
        return False

    if not wait_until(is_written, _LONGEST_CONFIG_LOCK):
        git.run("config", f"branch.{branch}.{key}", value)


def _undo(made: Worktree) -> None:
    git = made.common
    if made.path in worktree_paths(git):
        git.run("worktree", "remove", "--force", made.path)
    git.run("update-ref", "-d", f"refs/heads/{made.branch}", made.commit)  # only if it is still there
    git.run("config", "--remove-section", f"branch.{made.branch}", accepts=(128, 255))
    _remove_if_empty(dirname(made.path))


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
