"""The git checkout that holds a directory, from git's own files: the monitor may not run git."""

import os
from os.path import basename, dirname, join, normpath
from typing import NamedTuple

from ccmux.system.files import read_small

_LONGEST_LINE = 4096
_BRANCH = "ref: refs/heads/"


class Checkout(NamedTuple):
    top: str
    main: str | None  # the top of the main checkout; a bare repository has none
    head: str | None  # None where HEAD is kept in a reftable, or cannot be read

    @property
    def is_linked(self) -> bool:
        """Whether it is a worktree other than the main one."""
        return self.main != self.top

    @property
    def branch(self) -> str | None:
        return self.head.removeprefix(_BRANCH) if self.head and self.head.startswith(_BRANCH) else None


def checkout_at(directory: str, root: str = "") -> Checkout | None:
    """`directory` holds no symbolic link. All paths are below `root`, which leads into a sandbox."""
    if not os.path.isdir(root + directory):
        return None
    top = normpath(directory)
    while not _is_repository(f"{root}{top}/.git"):
        if (parent := dirname(top)) == top:
            return None
        top = parent
    git_dir = join(top, ".git")
    main: str | None = top
    if link := _line(root + git_dir):  # a worktree or a submodule
        git_dir = normpath(join(top, link.removeprefix("gitdir: ")))
        if common := _line(root + join(git_dir, "commondir")):
            common = normpath(join(git_dir, common))
            main = dirname(common) if basename(common) == ".git" else None
    head = _line(root + join(git_dir, "HEAD"))
    return Checkout(top, main, None if head in ("", _BRANCH + ".invalid") else head)


def top_of(directory: str) -> str:
    """Of the checkout that holds it. Outside any, it is its own top."""
    return checkout.top if (checkout := checkout_at(directory)) else directory


def _is_repository(path: str) -> bool:
    """Codex's sandbox puts an empty one of that name into any folder."""
    return os.access(path, os.F_OK) and (os.path.exists(join(path, "HEAD")) or bool(_line(path)))


def _line(path: str) -> str:
    return read_small(path, _LONGEST_LINE).decode(errors="replace").partition("\n")[0].strip()
