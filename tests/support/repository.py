"""A real git repository in a scratch home."""

import subprocess
from pathlib import Path


class Repository:
    """Also one of its worktrees."""

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def made_at(cls, path, *flags):
        path.mkdir(parents=True, exist_ok=True)
        made = cls(path)
        made.git("init", "--initial-branch=main", *flags)
        made.commit({"cart.py": "total = 0\n", ".gitignore": "build/\n.env\n"})
        return made

    def git(self, *arguments, check=True):
        settings = ("user.name=Dev", "user.email=dev@example.com", "protocol.file.allow=always")
        words = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
        environment = {"PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(words, cwd=self.path, env=environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--message", f"Change {len(files)}")
        return self.git("rev-parse", "HEAD")

    def lose(self, name, fetched_by):
        """Be a partial clone that lacks this file, and would run that command to get it."""
        blob = self.git("rev-parse", f"HEAD:{name}")
        for path in (name, f".git/objects/{blob[:2]}/{blob[2:]}"):
            (self.path / path).unlink()
        for key, value in (("url", "."), ("promisor", "true"), ("uploadpack", fetched_by)):
            self.git("config", f"remote.origin.{key}", value)
        self.git("config", "protocol.file.allow", "always")

    def worktree(self, path, *flags):
        self.git("worktree", "add", *flags, path)
        return Repository(path)

    def traces(self):
        """All that making a worktree can leave."""
        beside = sorted(path.name for path in self.path.parent.iterdir() if not path.name.startswith("."))
        return beside, *(
            self.git(*words.split()) for words in ("worktree list", "branch", "config --local -l")
        )
