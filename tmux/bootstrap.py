"""Runs ccmux from this checkout, in a private environment that it sets up when one is needed.

The checkout is installed in editable form, so an update of the code alone needs no network.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# What venv, pip or uv prints, and what to tell the user. A later sign may follow from an earlier one.
CAUSES = {
    r"No space left on device|quota exceeded": "the disk is full",
    r"ensurepip is not|No module named '?(venv|ensurepip)": "run `apt install python3-venv`, or install uv",
    r"Failed (?:building wheel for |to build `(?=\S+==))([\w.-]+)": (
        r"\1 has no wheel for this Python and system, and did not compile"
    ),
    r"CERTIFICATE_VERIFY_FAILED|invalid peer certificate": "the package index's certificate is not trusted",
    r"connection broken by|error sending request|timed out": "check the network, then reload tmux's config",
    r"No matching distribution|No solution found": "the package index lacks a version that ccmux needs",
}


def fingerprint(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def place() -> Path:
    """The checkout itself, so that removing the plugin removes everything, unless it is read-only."""
    if os.access(CHECKOUT, os.W_OK):
        return CHECKOUT
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return data / "ccmux" / fingerprint(bytes(CHECKOUT))


def is_ready(environment: Path) -> bool:
    if environment.is_symlink():  # to one that was made for another version
        return False
    # The interpreter is a link, which an upgrade of the system's Python can break.
    return (environment / "complete").exists() and (environment / "bin/python").exists()


def remove(environment: Path) -> None:
    if environment.is_symlink():
        environment.unlink()
    shutil.rmtree(environment, ignore_errors=True)


def cause(output: str) -> str:
    for sign, text in CAUSES.items():
        if found := re.search(sign, output):
            return found.expand(text)
    return "the installer failed"


def set_up(environment: Path, lock: int) -> None:
    remove(environment)  # what an interrupted attempt has left
    python, target = str(environment / "bin/python"), ("--editable", str(CHECKOUT))
    if uv := shutil.which("uv"):
        # A ccmux that still runs by this path may write its bytecode there at any moment.
        create = [
            uv,
            "venv",
            "--allow-existing",
            "--no-project",
            "--python",
            sys.executable,
            str(environment),
        ]
        install = [uv, "pip", "install", "--python", python, *target]
    else:
        create = [sys.executable, "-I", "-m", "venv", str(environment)]
        install = [python, "-I", "-m", "pip", "install", "--no-user", "--no-input", *target]
    log = environment.parent / ".env-setup.log"
    with log.open("w") as output:
        for command in (create, install):
            # The child holds the lock too, in case it outlives this process.
            result = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[lock], cwd="/"
            )
            if result.returncode:
                sys.exit(
                    f"ccmux: could not install; {cause(log.read_text(errors='replace'))}. Details: {log}"
                )
    (environment / "complete").touch()
    # The keys and the monitors of other tmux servers still run ccmux by the older paths.
    for older in set(environment.parent.glob(".env-*")) - {environment, log}:
        remove(older)
        with suppress(FileExistsError):  # it could not be removed
            older.symlink_to(environment.name)


def main() -> None:
    name = fingerprint(bytes(CHECKOUT), (CHECKOUT / "pyproject.toml").read_bytes())
    environment = place() / f".env-{name}"
    try:
        if not is_ready(environment):
            environment.parent.mkdir(parents=True, exist_ok=True)
            lock = os.open(environment.parent, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_EX)  # another tmux server may be at the same work
            if not is_ready(environment):
                print("ccmux: setting up its environment, once", file=sys.stderr)
                set_up(environment, lock)
            os.close(lock)
    except OSError as error:
        sys.exit(f"ccmux: cannot set up {environment}: {error.strerror}; check its permissions and the disk")
    python = str(environment / "bin/python")
    os.execv(python, [python, "-P", "-m", "ccmux", *sys.argv[1:]])


if __name__ == "__main__":
    main()
