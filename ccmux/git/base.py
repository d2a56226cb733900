"""The commit since which a checkout's changes count. git keeps no branch's base, but it has hints."""

from ccmux.git.command import Git, current_branch, current_commit, git_folders
from ccmux.system.checkouts import checkout_at

BASE_KEY = "ccmux-base"  # under branch.NAME, where it follows a rename and goes with the branch
_TRUNKS = ("main", "master", "trunk", "develop")
_CREATED = "branch: Created from "


def base_commit(git: Git) -> str:
    """The nearest point at which HEAD leaves any branch that it may have come from."""
    if (head := current_commit(git)) is None:
        return git.text("hash-object", "-t", "tree", "--stdin")  # the empty tree
    branch = current_branch(git)
    noted = _noted_base(git, branch) if branch else None
    others = (_tips(git, [noted], branch) if noted else []) or _likely_bases(git, branch)
    others += _where_it_began(git, branch)
    return (git.text("merge-base", head, *others) if others else "") or head


def _noted_base(git: Git, branch: str) -> str | None:
    values = (git.text("config", "--get", f"branch.{branch}.{key}") for key in (BASE_KEY, "workmux-base"))
    return next(filter(None, values), None)


def _likely_bases(git: Git, branch: str | None) -> list[str]:
    default = git.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix(
        "refs/remotes/origin/"
    )
    trunks = [*_TRUNKS, *filter(None, [default])]
    if branch and branch in trunks:  # it came from no other, so what has not been pushed counts
        return _refs(git, [f"refs/remotes/*/{branch}"])
    here = checkout_at(git.directory)
    main = checkout_at(here.main) if here and here.main else None
    return _tips(git, [*trunks, *filter(None, [main and main.branch])], branch)


def _tips(git: Git, names: list[str], own: str | None) -> list[str]:
    """With their remote copies, onto which the work may have been rebased."""
    others = [name for name in names if name != own]
    return _refs(git, [f"refs/{place}/{name}" for name in others for place in ("heads", "remotes/*")])


def _refs(git: Git, patterns: list[str]) -> list[str]:
    return git.text("for-each-ref", "--format=%(objectname)", *patterns).split() if patterns else []


def _where_it_began(git: Git, branch: str | None) -> list[str]:
    """From the reflog, for as long as that goes back so far."""
    if branch in _TRUNKS or (branch is None and len(set(git_folders(git))) == 1):
        return []
    log = git.text(
        "log",
        "-g",
        "--no-show-signature",
        "--format=%H %gs",
        f"refs/heads/{branch}" if branch else "HEAD",
        "--",
    )
    commit, _, event = log.rpartition("\n")[2].partition(" ")
    is_copy_of_remote = event.endswith(f"/{branch}")  # then it began with its own commits
    is_start = branch is None or (event.startswith(_CREATED) and not is_copy_of_remote)
    return [commit] if commit and is_start else []
