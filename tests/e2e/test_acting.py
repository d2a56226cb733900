"""Seeded random requests and prompts on the real agents, in random set-ups. SEEDS names others."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lab import codex_api, mock_api
from lab.claude_lab import Lab
from lab.codex_lab import CodexLab, CodexPane
from lab.scenarios import git_project
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e
SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "1 2 3 4").split()]
WORDS = ["build", "the", "src/app.py", "--force", "x=1", "café", "日本語", "│"]
SERVER = {"command": sys.executable, "args": [str(Path(mock_api.__file__).with_name("mcp_server.py"))]}
SHAPE = "#{window_layout} #{window-size} #{pane_input_off}"


class Player:
    def __init__(self, pane, dice, width, staged):
        self.pane, self.lab, self.dice, self.width, self.staged = pane, pane.lab, dice, width, staged
        self.is_codex = isinstance(pane, CodexPane)

    def ccmux(self, *arguments, given=""):
        command = [CCMUX, "-S", str(self.lab.socket), *arguments]
        result = subprocess.run(command, env=self.lab.env, input=given, capture_output=True, text=True)
        assert result.returncode == 0, f"{result.stderr}\n{self.pane.screen()}"
        return result.stdout

    def show(self):
        return json.loads(self.ccmux("show", self.pane.id, "--json"))

    def lines(self, mark):
        """Short ones, some that end near the pane's edge, and some that pass it."""
        lines = []
        for number in range(self.dice.choice([2, 8, 50])):
            length = self.dice.choice([30, self.width - self.dice.randint(3, 12), 300])
            words = " ".join(self.dice.choices(WORDS[: self.dice.choice([5, 8])], k=length))
            lines.append(f"# {mark}x{number} {words}"[:length].rstrip() + ".")
        return lines

    def stage(self, verb, word, **options):
        """A call whose text is not in the prompt, and so not on the screen by other ways."""
        self.staged[name := f"call{len(self.staged)}"] = mock_api.Action(verb, [word], options)
        return f"tool {name}"

    def script(self, kind, path, lines):
        text = "\n".join(lines)
        if kind == "command":
            return self.stage("bash", f"touch {path.name}\n{text}", **{"ask": True} if self.is_codex else {})
        if kind == "mcp" and self.is_codex:
            return self.stage("tool", "mcp__lab__pause", name="open", notes=f"first\n{text}")
        if kind == "mcp":
            call = self.stage("tool", "mcp__ci__build", gate="open", notes=text)
            return f"tool ToolSearch query=select:mcp__ci__build; {call}"
        if self.is_codex:
            head = f"Update File: {path}\n@@\n-before" if kind == "edit" else f"Add File: {path}"
            added = "".join(f"+{line}\n" for line in lines)
            return self.stage(
                "tool", "apply_patch", input=f"*** Begin Patch\n*** {head}\n{added}*** End Patch\n"
            )
        if kind == "edit":
            edit = self.stage("tool", "Edit", file_path=str(path), old_string="before", new_string=text)
            return f"{self.stage('tool', 'Read', file_path=str(path))}; {edit}"
        return self.stage("tool", "Write", file_path=str(path), content=text + "\n")

    def request(self, kind):
        path, lines = self.lab.project() / f"{kind}.txt", self.lines(kind)
        script, choice = self.script(kind, path, lines), self.dice.choice(["yes", "yes", "no"])
        script = f"agent evaluator {{ {script} }}" if self.dice.random() < 0.3 else script
        self.ccmux("send", self.pane.id, f"Go [[ {script} ]]")
        request = until(lambda: self.show()["request"], lambda one: one and one["choices"])
        shown = [re.sub(r"^[\s\d+]*", "", line) for line in request["text"].split("\n")]
        assert [line for line in shown if line.startswith("# ")] == lines and not request["cut"]
        call = self.lab.api.seen("tool_use")[-1]["id"]
        self.ccmux("answer", self.pane.id, choice, "--request", request["id"])
        until(lambda: self.show()["state"], "idle")
        if kind == "mcp":
            has_run = any(
                re.search("Released|^ok", one["text"]) for one in self.lab.api.seen("tool_result", id=call)
            )
        else:
            has_run = path.exists() and path.read_text() != "before\n"
        assert has_run == (choice == "yes")

    def prompt(self):
        lines = self.lines(mark := f"prompt{len(self.lab.api.requests)}")
        text = self.dice.choice(["\n".join(lines), " ".join(lines)[:700].rstrip()])
        text = "Read " + text + self.dice.choice(["", " \\", " @edit.txt", " $HOME"])
        assert self.ccmux("send", self.pane.id, "--wait", "-", given=text) == "Done.\n"
        api = codex_api if self.is_codex else mock_api
        last = [one for one in self.lab.api.requests if api._side_reply(one) is None][-1]
        said = [one for one in last["input" if self.is_codex else "messages"] if one.get("role") == "user"]
        texts = [part.get("text", "") for one in said for part in mock_api.blocks(one["content"])]
        assert [re.sub(r"</?pasted_content.*?>", "", one).strip() for one in texts if f"{mark}x" in one] == [
            text
        ]


@pytest.mark.parametrize("seed", SEEDS)
def test_what_runs_was_shown_whole_and_a_prompt_arrives_once(seed, monkeypatch):
    dice, staged, parse = random.Random(seed), {}, mock_api._parse_action

    def parse_staged(verb, tokens):
        action = parse(verb, tokens)
        return staged.get(action.args[0], action) if verb == "tool" else action

    monkeypatch.setattr(mock_api, "_parse_action", parse_staged)
    width, height = dice.choice([dice.randint(60, 90), dice.randint(120, 220)]), dice.randint(16, 40)
    env, has_vim = {"NO_COLOR": "1"} if dice.random() < 0.4 else {}, dice.random() < 0.4
    if is_codex := seed % 3 == 0:
        settings = {"tui.vim_mode_default": has_vim, "mcp_servers.lab.default_tools_approval_mode": "prompt"}
        lab = CodexLab(env=env, mcp=True, settings=settings)
    else:
        lab = Lab(env=env, settings={"editorMode": "vim"} if has_vim else {})
    with lab:
        lab.write(lab.project() / "edit.txt", "before\n")
        git_project(lab)
        lab.write(lab.root / "bin/hold", "#!/bin/sh\n")  # so that the MCP tools return at once
        lab.api.release("open")
        if is_codex:
            pane = lab.start_codex(args=["-s", "read-only", "-a", "on-request"])
        else:
            pane = lab.start_claude(args=["--mcp-config", json.dumps({"mcpServers": {"ci": SERVER}})])
        lab.tmux("resize-window", "-t", pane.id, "-x", str(width), "-y", str(height))
        lab.api.pace = dice.choice([0.02, 0.3])  # the first has the main agent's call on disk in time
        player, shape = Player(pane, dice, width, staged), pane.format(SHAPE)
        for kind in dice.sample(["command", "edit", "file", "mcp", "prompt", "prompt"], 6):
            player.prompt() if kind == "prompt" else player.request(kind)
            assert pane.format(SHAPE) == shape
