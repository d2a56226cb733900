"""Running git so that it starts none of a repository's hooks, and takes no lock that it can do without."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from subprocess import PIPE, Popen
from typing import NamedTuple

from ccmux.errors import CcmuxError

_SETTINGS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.quotePath=false")
# In a hook or an alias, these would lead every command to that one's repository.
_ELSEWHERE = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)")
_CONFINED = {
    # A partial clone fetches what it lacks, by a command of its own choice. Older gits know only the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LFS_SKIP_SMUDGE": "1",  # so does LFS
}
_NOT_FETCHED = rb"lazy fetching disabled|transport '.*' not allowed"


class Git(NamedTuple):
    directory: str
    settings: tuple[str, ...] = ()
    is_confined: bool = False  # the repository may name commands that must not run
    index_file: str | None = None  # in place of the checkout's own

    def run(self, *arguments: str, given: bytes = b"", accepts: Sequence[int] = ()) -> bytes:
        """What it prints. `accepts` are the statuses besides 0 that are no failure."""
        with self.started(*arguments, accepts=accepts) as finish:
            return finish(given)

    @contextmanager
    def started(self, *arguments: str, accepts: Sequence[int] = ()) -> Iterator[Callable[..., bytes]]:
        """It runs beside the block. The function gives it its input, and waits for what it prints."""
        settings = [word for setting in (*_SETTINGS, *self.settings) for word in ("-c", setting)]
        words = ["git", "-C", self.directory, *settings, *arguments]
        try:
            process = Popen(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=self._environment())
        except FileNotFoundError:
            raise CcmuxError("git is not installed") from None

        def finish(given: bytes = b"") -> bytes:
            output, errors = process.communicate(given)
            if self.is_confined and re.search(_NOT_FETCHED, errors):  # git may have gone on without it
                raise CcmuxError("its partial clone lacks a file, and ccmux fetches none for a container")
            if process.returncode and process.returncode not in accepts:
                name = next(word for word in arguments if not word.startswith("-"))
                raise CcmuxError(f"git {name}: {_cause(errors) or f'status {process.returncode}'}")
            return output

        with process:
            try:
                yield finish
            finally:
                process.terminate()  # if the block has failed; otherwise it has ended

    def text(self, *arguments: str) -> str:
        """For a question that may have no answer, which is then empty."""
        return os.fsdecode(self.run(*arguments, accepts=(1,))).removesuffix("\n")

    def names(self, command: str, *arguments: str, given: Sequence[str] = ()) -> list[str]:
        """For a command that has -z."""
        data = b"".join(os.fsencode(name) + b"\0" for name in given)
        return names_of(self.run(command, "-z", *arguments, given=data, accepts=(1,)))

    def confined(self) -> "Git":
        """Without the commands that the repository's own config names, since an agent can write to it."""
        listed = self.names("config", "--show-scope", "--list")
        scopes, entries = listed[::2], listed[1::2]
        own = [entry for scope, entry in zip(scopes, entries, strict=True) if scope in ("local", "worktree")]
        filters = [entry.partition("\n")[0] for entry in own if entry.startswith("filter.")]
        # LFS reads the config line by line, so it finds its extensions even inside another value.
        if any("=" in name for name in filters) or any("lfs.extension" in entry.lower() for entry in own):
            raise CcmuxError("its repository has a filter that cannot be turned off")
        return self._replace(is_confined=True, settings=(*self.settings, *(f"{name}=" for name in filters)))

    def _environment(self) -> Mapping[str, str]:
        kept = {name: value for name, value in os.environ.items() if not _ELSEWHERE.fullmatch(name)}
        own = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        if self.is_confined:
            own |= _CONFINED
        if self.index_file:
            own["GIT_INDEX_FILE"] = self.index_file
        return kept | own


def names_of(output: bytes) -> list[str]:
    """Of a command with -z."""
    return os.fsdecode(output).split("\0")[:-1]


def _cause(errors: bytes) -> str:
    said = os.fsdecode(errors).strip()
    return next(iter(re.findall(r"(?m)^(?:fatal|error): (.*)", said)), said)


def git_at_top(directory: str) -> Git:
    """For the checkout that holds the directory."""
    if not os.path.isdir(directory):
        raise CcmuxError(f"{directory} is no directory")
    try:
        return Git(Git(directory).text("rev-parse", "--show-toplevel"))
    except CcmuxError as error:
        if re.search("not a git repository|must be run in a work tree", error.cause):
            raise CcmuxError(f"{directory} is not in a git checkout") from None
        raise


def is_bare(directory: str) -> bool:
    return Git(directory).run("rev-parse", "--is-bare-repository", accepts=(128,)) == b"true\n"


def current_branch(git: Git) -> str | None:
    return git.text("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/") or None


def current_commit(git: Git) -> str | None:
    """None before the first."""
    return git.text("rev-parse", "--verify", "--quiet", "HEAD") or None


def empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")


def git_folders(git: Git) -> tuple[str, str]:
    """The checkout's own, and the one that all checkouts share. They differ only in a linked worktree."""
    own, common = (git.text("rev-parse", flag) for flag in ("--git-dir", "--git-common-dir"))
    return os.path.realpath(os.path.join(git.directory, own)), os.path.realpath(
        os.path.join(git.directory, common)
    )
