"""Codex, as the rest of ccmux knows it. Its other modules are imported once there is a sign of it."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from ccmux.model.program import Program
from ccmux.model.screen import ESCAPE, Pane
from ccmux.sources.base import Inputs, Integration, lazily
from ccmux.sources.common.config_dirs import named_dirs
from ccmux.sources.common.containers import is_container_client
from ccmux.sources.common.finder import outermost
from ccmux.system.files import on_path
from ccmux.system.process_readers.base import Process
from ccmux.system.processes import ProcessTable


def _is_present(inputs: Inputs) -> bool:
    is_installed = on_path(CODEX.name) is not None
    if is_installed or any(map(os.path.isdir, named_dirs(CODEX))):  # a wrapper may give it another directory
        return True
    likely = filter(_may_hold_it, inputs.panes.values())
    return _runs_in(tuple(replace(pane, title="", is_current=False, is_shown=False) for pane in likely))


def _may_hold_it(pane: Pane) -> bool:
    """Under a wrapper, the command is the wrapper's."""
    has_its_title = re.search(f"{CODEX.title_pattern}|{CODEX.spinner_pattern}", pane.title)
    return bool(has_its_title or re.match(CODEX.command_pattern, pane.command) or is_container_client(pane))


@lru_cache(maxsize=1)  # it may walk every process, which a mere switch of windows is not worth
def _runs_in(panes: tuple[Pane, ...]) -> bool:
    def has_its_name(process: Process) -> bool:
        return any(CODEX.name in os.path.basename(word) for word in process.argv[:2])

    table = ProcessTable()
    is_contained = any(map(is_container_client, panes)) and bool(table.in_containers(".?codex.*"))
    return is_contained or any(any(outermost(table, pane.pid, has_its_name)) for pane in panes)


def _start(directory: str, parent: str | None, flags: Sequence[str], prompt: str | None) -> list[str]:
    fork = ["fork", parent, "-C", directory] if parent else []  # without -C, a dialog would ask
    return ["codex", *fork, *flags, *(["--", prompt] if prompt else [])]


CODEX = Program(
    name="codex",
    full_name="Codex",
    command_pattern="^([.]?codex|node|bun)",
    title_pattern="Action Required",
    spinner_pattern="⠋|⠙|⠹|⠸|⠼|⠴|⠦|⠧|⠇|⠏|^. [!.] . ",
    attach=("codex", "resume"),
    resume=("codex", "resume"),
    start=_start,
    starts_singly=True,
    session_variable="CODEX_SESSION_ID",
    rule_files=(".codex/*.toml", ".codex/hooks.json", ".codex/rules/**"),
    cwd_advice="close any dialog there, enlarge the pane, or add current-dir to tui.status_line",
    account_variables=r"HOME|OPENAI_\w+|AZURE_OPENAI_\w+|CODEX_(API_KEY|ACCESS_TOKEN|OSS_\w+)|AWS_PROFILE",
    config_variable="CODEX_HOME",
    usual_config_dir="~/.codex",
    rights_flags=r"-[sacp]|--(yolo|dangerously|full-auto|approve|sandbox|ask-for|profile|config|add-dir|oss).*",
    widening_flags=("--add-dir",),
    read_dialog=lazily("ccmux.sources.codex.formats.dialogs", "read_dialog"),
    read_box=lazily("ccmux.sources.codex.formats.screen", "read_box"),
    keys_ignored_for=0.25,
    undo_keys=("\x03",),
    clear_key="\x03",
    stop_key=ESCAPE,
    is_command=lambda text: text.lstrip().startswith(("/", "!")),
)
INTEGRATION = Integration(
    name=CODEX.name,
    program=CODEX,
    is_present=_is_present,
    open_source=lazily("ccmux.sources.codex.source", "CodexSource"),
    open_archive=lazily("ccmux.sources.codex.archive", "CodexArchive"),
    recognises_file=lambda start: re.search(rb'"type": ?"session_meta"', start) is not None,
)
