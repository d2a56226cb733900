"""What removing a worktree would lose. `git worktree remove` deletes much of this without a word."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from os.path import dirname, join
from typing import NamedTuple

from ccmux.git.command import Git, git_folders
from ccmux.git.worktrees import worktree_paths
from ccmux.system.files import read_small
from ccmux.text import some_of

_UNDER_WAY = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "sequencer": "a cherry-pick or a revert",
    "BISECT_LOG": "a bisection",
}
_LEFT_BEHIND = re.compile(r"(?m)^checkout: moving from ([0-9a-f]{40,64}) to ")
_SUBMODULE = "160000"
_AT_A_TIME = 200


class Losses(NamedTuple):
    obstacles: list[str]  # each the end of a sentence about the worktree; no consent overcomes one
    ignored: list[str]  # files and folders that no other checkout has alike
    ignored_files: frozenset[str]  # every file in those
    lock: str | None  # its reason, which may be empty


def is_linked(git: Git) -> bool:
    """Not a main checkout, nor a submodule, nor a copy of a worktree's folder."""
    own, common = git_folders(git)
    return own != common and git.directory in map(os.path.realpath, worktree_paths(git)[1:])


def losses_in(git: Git) -> Losses:
    own = git_folders(git)[0]
    flags = (
        "--porcelain",
        "--ignored",
        "--untracked-files=normal",
        "--no-renames",
        "--ignore-submodules=all",
    )
    entries = git.names("status", *flags)
    ignored = [entry[3:] for entry in entries if entry.startswith("!!")]
    index = [re.split(r"[ \t]", entry, maxsplit=4) for entry in git.names("ls-files", "--stage", "-v")]
    submodules = [
        name for _, mode, _, _, name in index if mode == _SUBMODULE and _listed(join(git.directory, name))
    ]
    staged = git.names("diff-index", "--cached", "--name-only", "--ignore-submodules=none", "HEAD")
    changed = [*(entry[3:] for entry in entries if entry[0] not in "!?"), *staged, *_hidden_edits(git, index)]
    folders = sorted({folder for *_, name in index for folder in _parents(name)})
    found = {
        "has changes that are not committed": sorted(set(changed)),
        "has untracked files": [entry[3:] for entry in entries if entry.startswith("??")],
        "has another repository or worktree inside": [
            *(folder for folder in folders if os.path.lexists(join(git.directory, folder, ".git"))),
            *_repositories(git.directory, ignored),
        ],
        "has folders that cannot be emptied": list(_closed_folders(git.directory, folders, ignored)),
        "has had submodules, which only `git worktree remove --force` takes away": submodules
        or _listed(join(own, "modules")),
        "has commits that no branch holds": _lone_commits(git),
        "is in the middle of": [what for name, what in _UNDER_WAY.items() if os.path.exists(join(own, name))],
    }
    others = [path for path in map(os.path.realpath, worktree_paths(git)) if path != git.directory]
    is_locked = os.path.exists(join(own, "locked"))
    files = (
        {}
        if any(found.values())
        else {name: list(_files(git.directory, name.rstrip("/"))) for name in ignored}
    )
    unique = [name for name in files if not _are_copies(git.directory, files[name], others)]
    return Losses(
        [f"{what}: {some_of(names)}" for what, names in found.items() if names],
        unique,
        frozenset(file for name in unique for file in files[name]),
        os.fsdecode(read_small(join(own, "locked"))).strip() if is_locked else None,
    )


def _hidden_edits(git: Git, index: Sequence[Sequence[str]]) -> Iterator[str]:
    """In files that are marked assume-unchanged or skip-worktree."""
    marked = {
        name: content for tag, mode, content, _, name in index if tag not in "HM" and mode != _SUBMODULE
    }
    names = [name for name in marked if os.path.isfile(join(git.directory, name))]
    for start in range(0, len(names), _AT_A_TIME):
        some = names[start : start + _AT_A_TIME]
        contents = git.text("hash-object", "--", *some).split()
        yield from (name for name, content in zip(some, contents, strict=True) if content != marked[name])


def _lone_commits(git: Git) -> list[str]:
    """On a detached HEAD, on one that was left for a branch, or under a ref of this worktree's alone."""
    left = _LEFT_BEHIND.findall(git.text("log", "-g", "--no-show-signature", "--format=%gs", "HEAD", "--"))
    if left:  # one that a branch has had since is still in that branch's reflog
        left = list({*left} - {*git.text("rev-list", "-g", "--branches").split()})
    kept = ("--branches", "--tags", "--remotes", "--glob=refs/stash*")
    tips = ("HEAD", "--glob=refs/worktree/*", *left)
    return git.text("rev-list", "--abbrev-commit", "--ignore-missing", *tips, "--not", *kept, "--").split()


def _parents(name: str) -> Iterator[str]:
    while name := dirname(name):
        yield name


def _closed_folders(top: str, tracked: Sequence[str], ignored: Sequence[str]) -> Iterator[str]:
    """git would stop at one, with half of the worktree gone."""
    roots = [join(top, name) for name in ignored if name.endswith("/")]
    inner = (join(folder, name) for root in roots for folder, names, _ in os.walk(root) for name in names)
    for path in (*(join(top, name) for name in tracked), *roots, *inner):
        if (
            os.path.isdir(path)
            and not os.path.islink(path)
            and not os.access(path, os.R_OK | os.W_OK | os.X_OK)
        ):
            yield os.path.relpath(path, top)


def _repositories(top: str, ignored: Sequence[str]) -> Iterator[str]:
    for name in (name for name in ignored if name.endswith("/")):
        for folder, folders, files in os.walk(join(top, name)):
            if _is_repository(folder, folders, files):
                folders.clear()
                yield os.path.relpath(folder, top)


def _is_repository(folder: str, folders: Sequence[str], files: Sequence[str]) -> bool:
    is_bare = "HEAD" in files and {"objects", "refs"} <= {*folders}
    return is_bare or ".git" in folders or (".git" in files and os.path.getsize(join(folder, ".git")) > 0)


def _are_copies(top: str, files: Sequence[str], others: Sequence[str]) -> bool:
    """Whether each has its like in a checkout that stays."""
    return all(any(_is_alike(top, file, other) for other in others) for file in files)


def _files(top: str, name: str) -> Iterator[str]:
    path = join(top, name)
    if os.path.islink(path) or not os.path.isdir(path):
        yield name
    else:
        for inner in os.listdir(path):
            yield from _files(top, join(name, inner))


def _is_alike(top: str, name: str, other: str) -> bool:
    own, kept = join(top, name), join(other, name)
    if os.path.islink(own):
        return os.path.islink(kept) and os.readlink(own) in (os.readlink(kept), os.path.realpath(kept))
    stays = os.path.isfile(kept) and not os.path.realpath(kept).startswith(f"{top}/")
    return stays and os.path.isfile(own) and filecmp.cmp(own, kept, shallow=False)


def _listed(folder: str) -> list[str]:
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []
