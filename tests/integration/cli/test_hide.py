import json

import pytest


@pytest.fixture
def stored(world):
    (path := world.home / ".local/state/ccmux/hidden.json").parent.mkdir(parents=True)
    return path


def hidden(world):
    return [session["hidden"] for session in world.sessions()]


def test_hidden_until_the_next_activity_or_unhide(world):
    claude = world.claude_outside()
    for undo in (claude.prompt, lambda: world.ccmux("unhide", "webapp"), lambda: world.ccmux("unhide")):
        world.ccmux("hide", "webapp")
        assert hidden(world) == [True]
        undo()
        assert hidden(world) == [False]


def test_version_1_opens(world, stored):
    claude = world.claude_outside()
    stored.write_text(f'{{"version":1,"hidden":{{"{claude.session_id}":9999999999.5}}}}\n')
    assert hidden(world) == [True]


def test_hiding_at_the_same_time_loses_nothing(world):
    projects = ["a", "b", "c", "d"]
    for project in projects:
        world.claude_outside(project)
    for process in [world.spawn_ccmux("hide", project) for project in projects]:
        process.wait()
    assert hidden(world) == [True] * 4


def test_the_list_lives_under_xdg_state_home(world):
    claude = world.claude_outside()
    world.ccmux("hide", "webapp", env={"XDG_STATE_HOME": str(world.root / "state")})
    [path] = (world.root / "state/ccmux").iterdir()
    content = json.loads(path.read_text())
    assert (content["version"], list(content["hidden"])) == (1, [claude.session_id])


@pytest.mark.parametrize("content", ["", '{"version": 1, "hid', '{"version": 1, "hidden": []}'])
def test_a_damaged_list_is_set_aside(world, stored, content):
    world.claude_outside()
    stored.write_text(content)
    assert "damaged" in world.ccmux("hide", "webapp").stderr
    assert stored.with_name("hidden.damaged-1.json").read_text() == content
    assert hidden(world) == [True]


def test_a_newer_list_is_left_alone(world, stored):
    world.claude_outside()
    stored.write_text('{"version": 2}')
    result = world.ccmux("hide", "webapp", check=False)
    assert (result.returncode, "newer ccmux" in result.stderr) == (1, True)
    assert (stored.read_text(), hidden(world)) == ('{"version": 2}', [False])
