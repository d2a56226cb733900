"""The figures that Claude Code gives its status line, in files of ccmux's own. docs/stored.md has their form.

`ccmux statusline` imports this at every response, so it does without `json`, `re` and `pathlib`.
"""

import fcntl
import os
import time
from _json import make_scanner  # the C half of `json`, which spares `re`

_VERSION = "1"
_WINDOWS = {"five_hour": 300, "seven_day": 10_080}
_MOST_READINGS = 100  # of a window
_KEPT_FOR = 30 * 86_400


class _Rules:
    strict = False
    parse_float = parse_int = parse_constant = float

    def __getattr__(self, hook: str) -> None:
        """None of the hooks, to which new versions of Python add."""


def folder() -> str:
    chosen = os.environ.get("XDG_STATE_HOME", "")
    return os.path.join(
        chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/state"), "ccmux/usage"
    )


def account_file(config_dir: str) -> str:
    """A name that tells nothing of the path."""
    number = int.from_bytes(os.fsencode(os.path.realpath(config_dir))) % (2**64 - 59)
    return f"{number:016x}.account"


def session_file(session_id: str) -> str | None:
    is_plain = session_id.isascii() and session_id.replace("-", "").isalnum() and len(session_id) <= 100
    return f"{session_id}.session" if is_plain else None


def rows_in(data: bytes) -> list[list[str]]:
    """Empty for a later version's."""
    version, *lines = data.decode(errors="replace").split("\n")
    return [line.split(" ") for line in lines if line] if version == _VERSION else []


def note(data: bytes) -> None:
    if not (text := data.decode(errors="replace").lstrip("\ufeff \t\r\n")):
        return
    given, _ = make_scanner(_Rules())(text, 0)  # type: ignore[arg-type]
    if (directory := folder()).startswith("~"):
        raise FileNotFoundError("this user has no home directory")
    os.makedirs(os.path.dirname(directory), 0o700, exist_ok=True)
    os.makedirs(directory, 0o700, exist_ok=True)
    lock = os.open(directory, os.O_RDONLY)
    try:
        _take(lock)
        _note_limits(given, directory)
        _note_session(given, directory)
    finally:
        os.close(lock)


def _take(lock: int) -> None:
    """A run that was stopped with the lock must not hold up every other line."""
    for _ in range(100):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(0.005)


def _note_limits(given: object, directory: str) -> None:
    transcript, now = _at(given, "transcript_path"), time.time()
    config_dir = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    if isinstance(transcript, str) and transcript.rsplit("/", 3)[1:2] == ["projects"]:
        config_dir = transcript.rsplit("/", 3)[0]
    path = os.path.join(directory, account_file(config_dir))
    before, rows = _read(path), list[list[str]]()
    for name, minutes in _WINDOWS.items():
        known = [row for row in before if len(row) == 4 and row[0] == str(minutes) and _number(row[1]) > now]
        percent, resets = (
            _number(_at(given, "rate_limits", name, key)) for key in ("used_percentage", "resets_at")
        )
        percent, resets = round(percent, 2), round(resets)
        is_told = any(_number(row[1]) >= resets and _number(row[2]) >= percent for row in known)
        if percent >= 0 and resets > now and not is_told:  # each process repeats what it last heard
            known.append([str(minutes), f"{resets:.0f}", f"{percent:g}", f"{now:.0f}"])
        rows += known[-_MOST_READINGS:]
    if rows != before:
        _write(path, rows)


def _note_session(given: object, directory: str) -> None:
    session_id, model = _at(given, "session_id"), _at(given, "model", "id")
    if not isinstance(session_id, str) or (name := session_file(session_id)) is None:
        return
    cost, window = _at(given, "cost", "total_cost_usd"), _at(given, "context_window", "context_window_size")
    is_word = isinstance(model, str) and model.isascii() and model.isprintable() and 0 < len(model) < 200
    path = os.path.join(directory, name)
    if not os.path.exists(path):
        _tidy(directory)
    _write(
        path,
        [[f"{_number(cost):.6f}", f"{_number(window):.0f}", str(model).replace(" ", "") if is_word else "-"]],
    )


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(value: object) -> float:
    """-1 unless it is a plain one."""
    if isinstance(value, str) and value.replace(".", "", 1).isdecimal():
        value = float(value)
    return value if isinstance(value, float) and 0 <= value < 1e11 else -1


def _read(path: str) -> list[list[str]]:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return rows_in(file.read() or b"")
    except FileNotFoundError:
        return []


def _write(path: str, rows: list[list[str]]) -> None:
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), "wb") as file:
        file.write("".join(f"{' '.join(row)}\n" for row in ([_VERSION], *rows)).encode())
    os.replace(draft, path)


def _tidy(directory: str) -> None:
    for entry in os.scandir(directory):
        is_draft = not entry.name.endswith((".account", ".session"))
        if entry.stat().st_mtime < time.time() - (60 if is_draft else _KEPT_FOR):
            os.unlink(entry.path)
