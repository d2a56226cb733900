"""The programs that ccmux knows. No other module names a source."""

import os
import re
from collections.abc import Sequence

from ccmux.model.program import Program
from ccmux.model.screen import Dialog, InputBox, OpenCall, Screen
from ccmux.model.session import Session
from ccmux.sources.base import Dormant, Inputs, OpenSource, Reporter, Services, Source
from ccmux.sources.claude.program import CLAUDE
from ccmux.system.files import read_start
from ccmux.system.processes import ProcessTable, is_shell


def _open_claude(services: Services) -> Source:
    from ccmux.sources.claude.source import ClaudeSource  # `start` and `stop` need only the programs

    return ClaudeSource(services)


def _open_codex(services: Services) -> Source:
    from ccmux.sources.codex.source import CodexSource

    return CodexSource(services, CODEX)


def _open_hosts(services: Services) -> Reporter:
    from ccmux.sources.ssh.source import SshSource

    return SshSource(services)


def _open_titles(services: Services) -> Reporter:
    from ccmux.sources.title import TitleSource

    return TitleSource(services, PROGRAMS.values())


def _has_relayed_title(inputs: Inputs) -> bool:
    panes = (pane for pane in inputs.panes.values() if not is_shell(pane.command))
    return any(program.match_relayed(pane) for pane in panes for program in PROGRAMS.values())


def _read_codex_dialog(screen: Screen, calls: Sequence[OpenCall]) -> Dialog:
    from ccmux.sources.codex.formats.dialogs import read_dialog

    return read_dialog(screen, calls)


def _read_codex_box(screen: Screen, session: Session) -> InputBox | None:
    from ccmux.sources.codex.formats.screen import read_box

    return read_box(screen, session)


def _has_codex(inputs: Inputs) -> bool:
    if any(
        os.path.isdir(os.path.expanduser(path)) for path in (os.environ.get("CODEX_HOME", ""), "~/.codex")
    ):
        return True
    table = ProcessTable()
    panes = [pane for pane in inputs.panes.values() if re.match(CODEX.command_pattern, pane.command)]
    processes = filter(
        None, (table.read(pid) for pane in panes for pid in (pane.pid, *table.children(pane.pid)))
    )
    return any(os.path.basename(word).startswith("codex") for one in processes for word in one.argv[:2])


# Declared here, so that none of its folder is imported until there is a sign of it.
CODEX = Program(
    name="codex",
    full_name="Codex",
    command_pattern="^(codex|node|bun)",
    title_pattern="Action Required",
    spinner_pattern="^(⠋|⠙|⠹|⠸|⠼|⠴|⠦|⠧|⠇|⠏|. [!.] .) ",
    attach=("codex", "resume"),
    resume=("codex", "resume"),
    account_variables=r"HOME|OPENAI_\w+|AZURE_OPENAI_\w+|CODEX_(API_KEY|ACCESS_TOKEN|OSS_\w+)|AWS_PROFILE",
    config_variable="CODEX_HOME",
    rights_flags=r"-[sacp]|--(yolo|dangerously|full-auto|approve|sandbox|ask-for|profile|config|add-dir|oss).*",
    widening_flags=("--add-dir",),
    read_dialog=_read_codex_dialog,
    read_box=_read_codex_box,
    undo_keys=("\x03",),
    clear_key="\x03",
    is_command=lambda text: text.lstrip().startswith(("/", "!")),
)
PROGRAMS = {program.name: program for program in (CLAUDE, CODEX)}
SOURCES: tuple[OpenSource, ...] = (_open_claude,)
DORMANT = (
    Dormant(_open_codex, _has_codex),
    Dormant(_open_hosts, lambda inputs: bool(inputs.settings.hosts)),
    Dormant(_open_titles, _has_relayed_title),
)


def source_for_file(transcript: str) -> Source:
    """For a file that the user names. The source is told nothing, and takes no step."""
    is_rollout = re.search(rb'"type": ?"session_meta"', read_start(transcript, 200))
    return (_open_codex if is_rollout else _open_claude)(Services())
