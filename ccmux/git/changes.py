"""What has changed in a checkout since its base, with untracked files. Its index is left alone."""

import os
import stat
from contextlib import suppress
from os.path import join

from ccmux.errors import CcmuxError
from ccmux.git.base import base_commit
from ccmux.git.command import Git, empty_tree
from ccmux.git.search import Search, search_in
from ccmux.model.session import LEFT_OUT, Changes

# `git diff` would refresh the index, and follow settings that make its output no plain patch.
_DIFF = ("diff-index", "--find-renames")
_RETRIES = 4


def patch(git: Git, *, with_binaries: bool = False, begun: Search | None = None) -> bytes:
    return _compare(git, "--binary" if with_binaries else "--patch", begun)


def count_changes(git: Git) -> Changes:
    rows = [line.split(b"\t") for line in _compare(git, "--numstat").splitlines()]
    lines = [(int(added), int(removed)) for added, removed, _ in rows if added.isdigit()]  # a binary has none
    return Changes(len(rows), sum(added for added, _ in lines), sum(removed for _, removed in lines))


def _compare(git: Git, form: str, begun: Search | None = None) -> bytes:
    """It walks the whole checkout, as the search does, so they run side by side."""
    submodules = "dirty" if git.is_confined else "none"  # each has its own config
    with (
        search_in(git, begun) as search,
        git.started(*_DIFF, f"--ignore-submodules={submodules}", form, base_commit(git), "--") as tracked,
    ):
        untracked = _untracked(git, search.names(), form)
        return tracked() + untracked


def _untracked(git: Git, names: list[str], form: str) -> bytes:
    """What no patch can hold is named in a comment."""
    folders = [name for name in names if name.endswith("/")]  # other repositories, and worktrees
    files = [name for name in names if not name.endswith("/")]
    left_out = {
        **{name: "a repository" for name in folders if os.path.isdir(join(git.directory, name, ".git"))},
        **{name: "not readable" for name in files if _is_closed(join(git.directory, name))},
    }
    note = "-\t-\t{0!r}\n" if form == "--numstat" else LEFT_OUT + "{1}: {0!r}\n"
    notes = "".join(note.format(name, why) for name, why in sorted(left_out.items())).encode()
    return _as_added(git, [name for name in files if name not in left_out], form) + notes


def _is_closed(path: str) -> bool:
    """Not one that has gone since it was listed, which git passes over."""
    try:
        return not (stat.S_ISLNK(os.lstat(path).st_mode) or os.access(path, os.R_OK))
    except OSError as error:
        return isinstance(error, PermissionError)


def _as_added(git: Git, files: list[str], form: str) -> bytes:
    """An index of their own names them. Its entries match no file, whatever their id, so git reads each."""
    if not files:
        return b""
    import tempfile  # only now, while git is at work on the rest

    nothing = empty_tree(git)
    with tempfile.TemporaryDirectory(prefix="ccmux-") as folder:
        settings = (
            *git.settings,
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.ignoreStat=false",
        )
        own = git._replace(settings=settings, index_file=join(folder, "index"))
        own.names("update-index", "--index-info", given=[f"100644 {nothing}\t{name}" for name in files])
        for _ in range(_RETRIES):
            with suppress(CcmuxError):  # a file has gone while git was at it, as they do during a build
                return own.run(*_DIFF, form, nothing, "--")
        return own.run(*_DIFF, form, nothing, "--")
