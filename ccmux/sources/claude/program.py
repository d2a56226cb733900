"""Claude Code, as the rest of ccmux knows it. Its other modules are imported when they are needed."""

from collections.abc import Sequence

from ccmux.model.program import Program
from ccmux.model.screen import ESCAPE, UP
from ccmux.sources.base import Integration, lazily

_SCREEN = "ccmux.sources.claude.formats.screen"


def _start(directory: str, parent: str | None, flags: Sequence[str], prompt: str | None) -> list[str]:
    fork = ["--resume", parent, "--fork-session"] if parent else []
    return ["claude", *fork, *flags, *(["--", prompt] if prompt else [])]


CLAUDE = Program(
    name="claude",
    full_name="Claude Code",
    command_pattern="^(claude|node|bun|[0-9]+[.][0-9]+[.])",
    title_pattern="[Cc]laude|^(.mosh. )?(✳|◐|◑|⠂|⠐) ",
    spinner_pattern="^(⠂|⠐|◐|◑) ",
    relayed_title=r"(?:\[mosh] )?(?:✳|(?P<frame>[⠂⠐◐◑])) (?P<name>.+)",
    attach=("claude", "attach"),
    resume=("claude", "--resume"),
    start=_start,
    session_variable="CLAUDE_CODE_SESSION_ID",
    rule_files=(".claude/settings*.json", ".claude/hooks/**"),
    worktree_lock=r"claude (session|agent) .*\(pid \d+.*\)",
    account_variables=(
        r"HOME|ANTHROPIC_(?!\w*MODEL)\w+|CLAUDE_CODE_(USE_\w+|OAUTH_\w+|CLIENT_\w+|API_KEY_\w+|SKIP_\w+_AUTH)"
        r"|AWS_(\w*PROFILE|ACCESS_KEY_ID|BEARER_TOKEN_BEDROCK|ENDPOINT_URL\w*|\w*_FILE|ROLE_ARN)"
        r"|GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_CONFIG|AZURE_(CLIENT|TENANT)_ID"
    ),
    limit_variables=(
        r"(?i:(https?|all)_proxy)|DISABLE_(TELEMETRY|ERROR_REPORTING|\w+_COMMAND)"
        r"|CLAUDE_CODE_(DISABLE_\w+|\w*SANDBOX\w*|SUBPROCESS_\w+|MANAGED_\w+|SHELL_PREFIX|SIMPLE|SAFE_MODE"
        r"|RESTRICTED|SKIP_PROMPT_HISTORY)|ANTHROPIC_\w*MODEL|AWS_\w*REGION|CLOUD_ML_REGION"
    ),
    config_variable="CLAUDE_CONFIG_DIR",
    usual_config_dir="~/.claude",
    rights_flags=r"--(allow|dangerously|permission-mode|add-dir|setting|tools|mcp-config|agent|plugin)[\w-]*",
    widening_flags=("--add-dir", "--mcp-config", "--allowedTools", "--allowed-tools", "--remote-control"),
    read_dialog=lazily("ccmux.sources.claude.formats.dialogs", "read_dialog"),
    read_box=lazily(_SCREEN, "read_box"),
    read_mode=lazily(_SCREEN, "read_mode"),
    keys_ignored_for=0.25,  # 2.1.358 ignores them for 0.2 s
    undo_keys=("\x1f", "\x1f", "\x15\x7f" * 40),  # undo, also of a line break; then row by row
    clear_key="\x03",
    stop_key=ESCAPE,
    unqueue_key=UP,
    stash_key="\x13",
    is_command=lazily(_SCREEN, "is_command"),
)
INTEGRATION = Integration(
    name=CLAUDE.name,
    program=CLAUDE,
    is_present=lambda inputs: True,  # its first file may be the only sign of a session in no pane
    open_source=lazily("ccmux.sources.claude.source", "ClaudeSource"),
    open_archive=lazily("ccmux.sources.claude.archive", "ClaudeArchive"),
)
