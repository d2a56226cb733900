"""The README's commands, typed as they stand, in a fresh copy of the repository."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.terminal import Terminal
from tests.support.world import ROOT, until

pytestmark = pytest.mark.e2e


def readme_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    return [line for block in blocks for line in block.splitlines()]


def test_every_command_succeeds(world, index):
    clone = world.home / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    (world.bin / "python3").symlink_to(os.path.realpath(sys.executable))
    (world.bin / "pipx").symlink_to(Path(sys.executable).with_name("pipx"))
    world.env["PATH"] += f":{world.home}/.local/bin"
    world.env["ARGS"] = "tests/unit/test_docs.py"  # or `make test` would run every test a second time
    client = Terminal(world.start_tmux())
    for number, command in enumerate(readme_commands()):
        status = world.home / f"status{number}"
        (script := world.home / f"command{number}").write_text(f"cd {clone}\n{command}\n")
        world.type("%0", f"clear; sh -e {script}; echo $? > {status}")
        if "demo" in command:
            until(lambda: client.text, lambda screen: "🤖 evaluator" in screen, patience=240)
            client.press("q")
        until(
            lambda s=status: (client.text, s.exists() and s.read_text()), lambda seen: seen[1], patience=240
        )
        assert status.read_text() == "0\n", client.text
    world.claude().shows("○ claude [0]")
