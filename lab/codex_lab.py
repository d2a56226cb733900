"""Run the real Codex CLI in a private tmux server against the scripted Responses API (Linux only).

As `claude_lab`, from which everything else is inherited::

    isolate()
    with CodexLab() as lab:
        pane = lab.start_codex()
        pane.prompt('Review [[ agent evaluator { bash "hold tests" } ]]')
        lab.wait_hold("tests")
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from lab.claude_lab import AGENTS, DUMMY_KEY, Lab, Pane
from lab.codex_api import CodexAPI
from lab.mock_api import Json
from lab.system import descendants, npm_install, wait_for

PINNED_VERSION = "0.177.3"
START_TIMEOUT = 120.0  # the first Codex of a lab also starts the daemon
# The input box is drawn long before it works; the footer names the model once it does.
READY = r"(?mi)^ +gpt-\S+ .*· [~/]"
SETTINGS: Json = {
    "model_provider": "lab",
    "model_providers.lab.name": "Lab",
    "model_providers.lab.env_key": "LAB_API_KEY",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    "features.daemon_updates": False,
    "features.apps": False,
    "features.plugins": False,
    "allow_login_shell": False,  # /etc/profile would drop the lab's commands from PATH
    'notice.model_migrations."gpt-5.5"': "gpt-6-sol",  # the offer of a newer model counts as seen
    # The sandbox makes `.git` and other mount points in each writable root, and a kill leaves them.
    "sandbox_workspace_write.exclude_slash_tmp": True,
    **{f"agents.{agent}.description": f"The {agent}" for agent in AGENTS},
}


def install(version: str = PINNED_VERSION) -> Path:
    return npm_install(f"@openai/codex@{version}", f"codex-{version}", "codex")


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@dataclass
class CodexPane(Pane):
    """A tmux pane running an interactive bash, and perhaps Codex in it."""

    lab: CodexLab

    @property
    def pid(self) -> int:
        """The pid of the native binary, which an older Node keeps below its launcher."""

        def native() -> list[int]:
            return [p.pid for p in descendants(int(self.format("#{pane_pid}"))) if p.comm == "codex"]

        return wait_for(native, "Codex in the pane")[0]

    def codex(self, args: Sequence[str] = ()) -> None:
        """Start Codex from the pane's shell and wait until it takes prompts."""
        self.shell(shlex.join(["codex", *args]))
        self.wait_screen(READY, gone=True)
        self.wait_screen(READY, START_TIMEOUT)
        time.sleep(0.5)

    def prompt(self, text: str) -> None:
        """Submit a prompt or slash command. Codex takes Enter during fast typing for a line break."""
        self.lab.note("prompt", pane=self.id, text=text)
        self._type(f"\x1b[200~{text}\x1b[201~")
        self.wait_screen(r"\s*".join(map(re.escape, "".join(text.split())[-12:])))
        time.sleep(0.3)
        self.keys("Enter")

    def wait_reply(self, text: str) -> None:
        """Wait until the model's `say TEXT` is on the screen."""
        self.wait_screen(rf"(?m)^• {re.escape(text)}\s*$")


class CodexLab(Lab):
    """A scratch home, a scripted API and a private tmux server; all gone on exit, the daemon too."""

    api: CodexAPI
    _API = CodexAPI
    _USUAL_CONFIG = ".codex"

    def __init__(
        self,
        version: str = PINNED_VERSION,
        *,
        tmux: str | None = None,
        user: str | None = None,
        config_dir: str | None = None,
        settings: Json | None = None,
        env: Mapping[str, str] | None = None,
        mcp: bool = False,
    ) -> None:
        """`settings` are dotted keys of config.toml. `config_dir` sets CODEX_HOME. `mcp` adds a server."""
        super().__init__(version, tmux=tmux, user=user, config_dir=config_dir, settings=settings, env=env)
        self._mcp = mcp

    def project(self, name: str = "webapp") -> Path:
        """Create a trusted directory under the home."""
        path, config = self.home / name, self.config / "config.toml"
        if not path.exists():
            self._mkdir(path)
            table = f'\n[projects.{json.dumps(str(path), ensure_ascii=False)}]\ntrust_level = "trusted"\n'
            self.write(config, config.read_text(encoding="utf-8") + table)
        return path

    def new_pane(self, cwd: Path | str = "webapp", *, split: Pane | None = None) -> CodexPane:
        pane = CodexPane(self, super().new_pane(cwd, split=split).id)
        self.panes[-1] = pane
        return pane

    def start_codex(
        self, cwd: Path | str = "webapp", args: Sequence[str] = (), *, split: Pane | None = None
    ) -> CodexPane:
        pane = self.new_pane(cwd, split=split)
        pane.codex(args)
        return pane

    def thread_id(self, script: str) -> str:
        """The id of the thread that last played a script containing `script`, as the API learnt it."""
        return str([e["thread"] for e in self.api.seen("request") if script in e["script"]][-1])

    def _set_up_agent(self, cleanup: ExitStack) -> None:
        cleanup.callback(self._remove_sockets)
        (self.root / "bin/codex").symlink_to(install(self.version))
        self.env["LAB_API_KEY"] = DUMMY_KEY
        if self._config_dir:
            self.env["CODEX_HOME"] = str(self.config)
        settings = SETTINGS | {
            "model_providers.lab.base_url": f"{self.api.url}/v1",
            "sandbox_workspace_write.writable_roots": [f"{self.root}/gates"],
        }
        if self._mcp:
            settings["mcp_servers.lab.url"] = f"{self.api.url}/mcp"
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in (settings | self._settings).items())
        self.write(self.config / "config.toml", "".join(lines))
        self._install_daemon()

    def _install_daemon(self) -> None:
        """Link the 400 MB that Codex would copy into its home for the daemon, and turn off its updater."""
        updater = {"updater": {"autoUpdateEnabled": False}}
        self.write(self.config / "app-server-daemon/settings.json", json.dumps(updater))
        for package in install(self.version).parents[1].glob("@openai/codex-*/vendor/*"):
            release = self.config / f"packages/app-server-daemon/releases/{self.version}-{package.name}"
            self._mkdir(release.parent)
            shutil.copytree(package, release, symlinks=True, copy_function=_link_or_copy)
            (release.parents[1] / "current").symlink_to(release)

    def _remove_sockets(self) -> None:
        """The daemon's sockets are outside TMPDIR; this lab's home has a link to each of its own."""
        for link in self.config.glob("app-server-*/*.sock"):
            if link.is_symlink():
                for suffix in ("", ".lock"):
                    Path(f"{link.readlink()}{suffix}").unlink(missing_ok=True)
