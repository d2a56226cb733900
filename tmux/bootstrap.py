"""Runs ccmux from this checkout, in a private environment that it sets up when one is needed.

The checkout is installed in editable form, so an update of the code alone needs no network.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def fingerprint(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def place() -> Path:
    """The checkout itself, so that removing the plugin removes everything, unless it is read-only."""
    if os.access(CHECKOUT, os.W_OK):
        return CHECKOUT
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return data / "ccmux" / fingerprint(bytes(CHECKOUT))


def is_ready(environment: Path) -> bool:
    # The interpreter is a link, which an upgrade of the system's Python can break.
    return (environment / "complete").exists() and (environment / "bin/python").exists()


def set_up(environment: Path, lock: int) -> None:
    shutil.rmtree(environment, ignore_errors=True)  # what an interrupted attempt has left
    python, target = str(environment / "bin/python"), ("--editable", str(CHECKOUT))
    no_venv = "install it with `apt install python3-venv`, or install uv"
    no_packages = "check the network, then reload tmux's config"
    if uv := shutil.which("uv"):
        steps = {
            "check uv's set-up": [uv, "venv", "--no-project", "--python", sys.executable, str(environment)],
            no_packages: [uv, "pip", "install", "--python", python, *target],
        }
    else:
        steps = {
            no_venv: [sys.executable, "-I", "-m", "venv", str(environment)],
            no_packages: [python, "-I", "-m", "pip", "install", "--no-user", "--no-input", *target],
        }
    log = environment.parent / ".env-setup.log"
    with log.open("w") as output:
        for remedy, command in steps.items():
            # The child holds the lock too, in case it outlives this process.
            result = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[lock], cwd="/"
            )
            if result.returncode:
                what = (
                    "could not make a virtual environment" if remedy != no_packages else "could not install"
                )
                sys.exit(f"ccmux: {what}; {remedy}. Details: {log}")
    (environment / "complete").touch()
    for older in set(environment.parent.glob(".env-*")) - {environment, log}:
        shutil.rmtree(older, ignore_errors=True)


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
