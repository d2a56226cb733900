"""OpenCode, as the rest of ccmux knows it. Its other modules are imported once there is a sign of it."""

import os
import re
from collections.abc import Collection, Sequence

from ccmux.model.program import Program
from ccmux.model.screen import ESCAPE
from ccmux.sources.base import Archive, Inputs, Integration, lazily
from ccmux.sources.common.config_dirs import named_dirs

_SCREEN = "ccmux.sources.opencode.formats.screen"


def _start(directory: str, parent: str | None, flags: Sequence[str], prompt: str | None) -> list[str]:
    if parent:  # then it would ignore --prompt
        return ["opencode", "--session", parent, "--fork", *flags]
    return ["opencode", *flags, *([f"--prompt={prompt}"] if prompt else [])]


def _has_data(folders: Collection[str]) -> bool:
    return any(os.path.isdir(os.path.join(folder, OPENCODE.name)) for folder in folders)


def _is_present(inputs: Inputs) -> bool:
    if _has_data(named_dirs(OPENCODE)):  # one that is suspended has neither a command nor a title
        return True
    panes = inputs.panes.values()
    return any(
        re.match(OPENCODE.command_pattern, one.command) or re.match(OPENCODE.title_pattern, one.title)
        for one in panes
    )


def _open_archive(config_dirs: Collection[str]) -> Archive:
    folders = {*config_dirs, *named_dirs(OPENCODE)}
    if not config_dirs and not _has_data(folders):
        return Archive()
    from ccmux.sources.opencode.archive import OpenCodeArchive

    return OpenCodeArchive(folders)


OPENCODE = Program(
    name="opencode",
    full_name="OpenCode",
    command_pattern="^[.]?opencode",
    title_pattern="^(OpenCode$|OC [|] )",
    resume=("opencode", "--session"),
    start=_start,
    rule_files=(
        "opencode.json",
        "opencode.jsonc",
        ".opencode/*.json*",
        ".opencode/agent*/**",
        ".opencode/plugin*/**",
    ),
    account_variables=r"HOME|XDG_CONFIG_HOME|OPENCODE_(DB|CONFIG\w*|AUTH\w*)|\w+_API_KEY|AWS_PROFILE",
    limit_variables=r"(?i:(https?|all)_proxy)|OPENCODE_(PERMISSION|PURE|DISABLE_\w+)",
    config_variable="XDG_DATA_HOME",
    usual_config_dir="~/.local/share",
    rights_flags="--(auto|agent|yolo|dangerously.*)",
    read_dialog=lazily(_SCREEN, "read_dialog"),
    read_box=lazily(_SCREEN, "read_box"),
    read_mode=lazily(_SCREEN, "read_mode"),
    takes_prompts_at_work=False,  # a dialog takes Enter for a yes from its first moment
    undo_keys=("\x03",),
    clear_key="\x03",
    stop_key=ESCAPE,
    runs_pasted_commands=False,  # its own run only from its menu
    is_command=lambda text: text.lstrip().startswith(("/", "!")) or text.strip() in ("exit", "quit", ":q"),
)
INTEGRATION = Integration(
    name=OPENCODE.name,
    program=OPENCODE,
    is_present=_is_present,
    open_source=lazily("ccmux.sources.opencode.source", "OpenCodeSource"),
    open_archive=_open_archive,
    recognises_file=lambda start: start.startswith(b"SQLite format 3"),
)
