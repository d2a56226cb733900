"""The commit since which a checkout's changes count. git keeps no branch's base, but it has hints."""

import re
from typing import NamedTuple

from ccmux.git.command import Git, current_commit, empty_tree, git_folders
from ccmux.system.checkouts import checkout_at

BASE_KEY = "ccmux-base"  # under branch.NAME, where it follows a rename and goes with the branch
_TRUNKS = ("main", "master", "trunk", "develop")
_CREATED = "branch: Created from "
_FORMAT = "%(HEAD)%(objectname) %(refname)"
_LISTED = re.compile(r"(?m)^([* ])(\w+) refs/(?:heads|remotes/([^/ ]+))/(.+)$")


class _Branch(NamedTuple):
    name: str
    commit: str
    remote: str  # empty for a local one
    is_current: bool


def base_commit(git: Git) -> str:
    """The nearest point at which HEAD leaves any branch that it may have come from."""
    every = _local_and_remote(git)
    current = next((one for one in every if one.is_current), None)
    branch, head = (current.name, current.commit) if current else (None, current_commit(git))
    if head is None:
        return empty_tree(git)
    others = (_noted_base(git, every, branch) if branch else []) or _likely_bases(git, every, branch, head)
    return (git.text("merge-base", head, *others) if others else "") or head


def _local_and_remote(git: Git) -> list[_Branch]:
    """All at once, since `diff` waits for each start of git."""
    listed = git.text("for-each-ref", f"--format={_FORMAT}", "refs/heads", "refs/remotes")
    return [
        _Branch(name, commit, remote, mark == "*") for mark, commit, remote, name in _LISTED.findall(listed)
    ]


def _noted_base(git: Git, every: list[_Branch], branch: str) -> list[str]:
    notes = git.names("config", "--get-regexp", rf"^branch\..*\.({BASE_KEY}|workmux-base)$")
    by_key = {key: value for key, _, value in (note.partition("\n") for note in notes)}
    if not (name := by_key.get(f"branch.{branch}.{BASE_KEY}") or by_key.get(f"branch.{branch}.workmux-base")):
        return []
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return _tips(every, name) or git.text(*verify).split()


def _likely_bases(git: Git, every: list[_Branch], branch: str | None, head: str) -> list[str]:
    trunks = list(_TRUNKS)
    if branch not in trunks and (default := git.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")):
        trunks.append(default.removeprefix("refs/remotes/origin/"))
    if branch in trunks:  # it came from no other, so what has not been pushed counts
        return [one.commit for one in every if one.remote and one.name == branch]
    here = checkout_at(git.directory)
    main = checkout_at(here.main) if here and here.main and here.main != here.top else None
    beside = _tips(every, main.branch) if main and main.branch else []
    beside = [tip for tip in beside if git.text("merge-base", head, tip) != head]  # that one came from here
    return [*_tips(every, *trunks), *beside, *_where_it_began(git, branch)]


def _tips(every: list[_Branch], *names: str) -> list[str]:
    """With their remote copies, onto which the work may have been rebased."""
    return [one.commit for one in every if one.name in names]


def _where_it_began(git: Git, branch: str | None) -> list[str]:
    """From the reflog, for as long as that goes back so far."""
    own, common = git_folders(git)
    moves = _reflog(git, "HEAD") if own != common else []
    # An agent that gives its work another branch, as before a pull request, has not begun anew.
    if branch is None or any(event.endswith(f" to {branch}") for _, event in moves):
        return [commit for commit, _ in moves[-1:]]
    return [
        commit
        for commit, event in _reflog(git, f"refs/heads/{branch}")[-1:]
        if event.startswith(_CREATED) and not event.endswith(f"/{branch}")  # a remote's has its own commits
    ]


def _reflog(git: Git, ref: str) -> list[tuple[str, str]]:
    """The latest first."""
    lines = git.text("log", "-g", "--no-show-signature", "--format=%H %gs", ref, "--").split("\n")
    return [(commit, event) for commit, _, event in (line.partition(" ") for line in lines if line)]
