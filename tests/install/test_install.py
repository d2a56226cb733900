"""Installing as users do. These need a package index."""

import os
import re
import shutil
import socket
import sys
from pathlib import Path

import pytest

from tests.support.terminal import Terminal
from tests.support.world import ROOT, World, until

pytestmark = pytest.mark.e2e

SLOW = 240


@pytest.fixture
def checkout(world, index):
    """A copy under an awkward name."""
    (world.bin / "python3").symlink_to(os.path.realpath(sys.executable))
    (path := world.home / "my plugins/it's ccmux").mkdir(parents=True)
    for name in ("ccmux", "tmux"):
        shutil.copytree(ROOT / name, path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("ccmux.tmux", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, path)
    return path


@pytest.fixture
def uv(world):
    (world.bin / "uv").symlink_to(Path(sys.executable).with_name("uv"))


def load(world, checkout):
    """As TPM does. It waits for the entry's output to end."""
    assert world.run(checkout / "ccmux.tmux", env={"TMUX": f"{world.socket},0,0"}).stdout == ""


def test_a_wheel_works_without_the_checkout_demo_and_all(world, checkout):
    world.run("python3", "-m", "venv", "env")
    world.run("env/bin/pip", "wheel", "--no-deps", checkout, timeout=SLOW)
    shutil.rmtree(checkout)
    world.run("env/bin/pip", "install", *world.home.glob("*.whl"), timeout=SLOW)
    demo = Terminal(world, str(world.home / "env/bin/ccmux"), "demo")
    demo.shows("🤖 evaluator")
    demo.press("a")
    demo.shows("SESSION")


def test_the_plugin_sets_itself_up_for_two_servers_and_again_after_an_update(world, checkout):
    world.env |= {"VIRTUAL_ENV": "/nowhere", "PYTHONPATH": "/nowhere"}
    with World() as other:
        other.env |= world.env
        for server in (world, other):
            load(server.start_tmux(), checkout)
        assert world.monitor_pid is None
        for server in (world, other):
            until(lambda server=server: server.monitor_pid, patience=SLOW)
    claude, client = world.claude(), Terminal(world)
    claude.ask()
    client.shows("◆1")
    client.prefix("A")
    client.shows("◆ webapp")

    monitor = world.monitor_pid
    for name in ("pyproject.toml", "ccmux/errors.py"):
        with (checkout / name).open("a") as file:
            file.write("# an update\n")
        load(world, checkout)
        until(lambda: world.monitor_pid, lambda pid, old=monitor: pid not in (None, old), patience=SLOW)
        world.run(checkout / "tmux/ccmux", "-S", world.socket, "start")
        monitor = world.monitor_pid
    assert len({path.resolve() for path in checkout.glob(".env-*/")}) == 1
    claude.work()
    claude.shows("● claude [0]")


def test_an_update_in_one_server_leaves_the_keys_of_another_working_and_can_be_undone(world, checkout, uv):
    ccmux, project = checkout / "tmux/ccmux", checkout / "pyproject.toml"
    world.start_tmux().run(ccmux, "-S", world.socket, "start", timeout=SLOW)
    [first], original = checkout.glob(".env-*/"), project.read_text()
    project.write_text(original + "# an update\n")
    world.run(ccmux, "--version", timeout=SLOW)
    world.claude()
    client = Terminal(world)
    client.prefix("a")
    client.shows("SESSION", "Nothing has been said yet")
    project.write_text(original)
    world.run(ccmux, "--version", timeout=SLOW)
    assert {path.resolve() for path in checkout.glob(".env-*/")} == {first}


def test_a_failure_is_shown_with_its_remedy_and_the_next_load_starts_afresh(world, checkout):
    world.start_tmux()
    world.env["PIP_NO_INDEX"] = "1"
    load(world, checkout)
    client = Terminal(world)
    until(lambda: client.text, lambda screen: "the package index lacks a version" in screen, patience=SLOW)
    assert list(checkout.glob(".env-*/bin/python"))
    del world.env["PIP_NO_INDEX"]
    load(world, checkout)
    until(lambda: world.monitor_pid, patience=SLOW)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_failure_is_put_down_to_its_cause(world, checkout, request, installer):
    def failure(**env):
        return world.run(checkout / "tmux/ccmux", "--version", env=env, check=False, timeout=SLOW).stderr

    if installer == "uv":
        request.getfixturevalue("uv")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        said = failure(PIP_INDEX_URL=url, PIP_RETRIES="1", UV_DEFAULT_INDEX=url, UV_HTTP_RETRIES="0")
    assert "check the network" in said
    (settings := world.home / "uv.toml").write_text('[pip]\nno-binary = ["msgspec"]\n')
    said = failure(CC="false", PIP_NO_BINARY="msgspec", UV_CONFIG_FILE=str(settings))
    assert "msgspec has no wheel" in said


@pytest.mark.parametrize("python", re.findall(r"python(3\.\d+)", (ROOT / "tmux/ccmux").read_text()))
def test_no_system_needs_a_compiler(world, index, uv, python):
    world.env["UV_PYTHON_DOWNLOADS"] = "never"  # to resolve for a Python, uv does not need it
    systems = ("apple-darwin", "manylinux_2_28", "unknown-linux-musl")
    for platform in (f"{processor}-{system}" for processor in ("x86_64", "aarch64") for system in systems):
        resolve = ("uv", "pip", "compile", "--python-version", python, "--python-platform", platform)
        # In two steps, since an installer takes the newest version even if only an older one has a wheel.
        (chosen := world.home / "chosen.txt").write_text(world.run(*resolve, ROOT / "pyproject.toml").stdout)
        world.run(*resolve, "--only-binary", ":all:", chosen)


def test_with_uv_from_a_git_url_and_from_a_checkout(world, checkout, uv):
    for step in ("init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm all"):
        world.run("git", *step.split(), cwd=checkout)
    world.run("git", "clone", "-q", checkout, clone := world.home / "clone")
    world.run("uv", "tool", "install", "--python", sys.executable, f"git+{clone.as_uri()}", timeout=SLOW)
    world.start_tmux().run(world.home / ".local/bin/ccmux", "-S", world.socket, "start")
    first = world.monitor_pid
    load(world, checkout)
    until(lambda: world.monitor_pid not in (None, first), patience=SLOW)
    assert "uv = " in next(checkout.glob(".env-*/pyvenv.cfg")).read_text()
    world.claude().shows("○ claude [0]")


def test_a_python_that_will_not_do_is_named(world, checkout):
    client = Terminal(world.start_tmux("set -g @ccmux-python /bin/false\n"))
    load(world, checkout)
    client.shows("@ccmux-python (/bin/false) is not Python 3.11")
