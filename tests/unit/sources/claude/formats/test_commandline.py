"""The small pure rules: paths, command lines and matching."""

import pytest

from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.commandline import Invocation, is_claude, read_arguments
from ccmux.sources.claude.formats.matching import Candidate, Claimant, match
from ccmux.sources.claude.formats.settings import SettingsFile
from ccmux.sources.claude.formats.transcript.opening import Opening
from lab import project_dir_name


@pytest.mark.parametrize(
    "cwd", ["/home/dev/my.app_v2 é日本🙂", "/" + "x" * 199, "/" + "x" * 200, "/a/" + "🙂y" * 99]
)
def test_22_folder_names_are_claude_codes(cwd):
    assert paths.folder_of(cwd) == project_dir_name(cwd)


@pytest.mark.parametrize(
    ("name", "argv", "expected"),
    [
        ("claude", ["claude"], True),
        ("claude.exe", ["/opt/bin/claude.exe"], True),
        ("2.1.34", ["/home/dev/.local/share/claude/versions/2.1.34"], True),
        ("node", ["node", "--no-warnings", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"], True),
        ("node", ["/usr/bin/node", "/usr/bin/claude", "-c"], True),
        ("node", ["node", "server.js", "claude"], False),
        ("vim", ["vim", "claude"], False),
        ("claude-monitor", ["claude-monitor"], False),
        ("zombie", [], False),
    ],
)
def test_24_what_is_claude(name, argv, expected):
    assert is_claude(name, argv) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("claude --dangerously-skip-permissions agents", Invocation(viewer="agents")),
        ("node /usr/bin/claude attach 24ce", Invocation(viewer="attach", target="24ce")),
        ("claude --name agents --model=opus", Invocation(model="opus")),
        ("claude -p update", Invocation(prints=True, has_prompt=True)),
        ("claude mcp serve", Invocation(is_utility=True)),
        ("claude --bg work", Invocation(is_utility=True, has_prompt=True)),
        ("claude -c --effort high task", Invocation(has_prompt=True)),
        ("claude --add-dir a b --some-new-flag value", Invocation()),
        ("claude --add-dir a -- task", Invocation(has_prompt=True)),
        ('claude --settings {"apiKey":"secret"}', Invocation(settings=SettingsFile())),
        ("claude -r abc", Invocation(session_id="abc")),
        ("claude -r abc --fork-session", Invocation()),
        (
            "claude --agent-name rita --team-name t --lead-verify-key secret",
            Invocation(teammate=("t", "rita")),
        ),
    ],
)
def test_arguments(line, expected):
    assert read_arguments(line.split()) == expected


@pytest.mark.parametrize(
    ("folder", "label"),
    [("-Users-ed-work-api", "ed-work-api"), ("C--dev-my-app", "dev-my-app"), ("C--app", "app")],
)
def test_labels_with_no_directory_on_record(folder, label):
    assert paths.name_from_folder(folder) == label


def fresh(created, **opening):
    return Candidate("new", created + 1, created + 1, Opening(created, **opening))


def test_a_transcript_that_either_of_two_could_have_written_goes_to_neither():
    first, second = Claimant(key="1", started=0), Claimant(key="2", started=10)
    assert match([first, second], [fresh(5)]) == {"1": "new"}
    assert match([first, second], [fresh(50)]) == {}
    assert match([first, Claimant(key="2", started=10, title_at=50)], [fresh(50)]) == {"2": "new"}


def test_a_process_with_a_transcript_leaves_it_only_by_clear_or_resume():
    settled = Claimant(key="1", started=10, path="old", modified=20, is_named=True)
    assert match([settled], [fresh(50)]) == {}
    assert match([settled], [fresh(50, after_clear=True)]) == {"1": "new"}
    assert match([settled], [Candidate("new", 50, 50, Opening(1))]) == {"1": "new"}
    assert match([settled], [Candidate("touched", 50, 2, Opening(1))]) == {}


def test_a_process_that_reports_its_status_follows_only_a_clear_that_changed_it():
    def reporting(status_at):
        return Claimant(
            key="1",
            started=10,
            path="old",
            modified=20,
            is_named=True,
            reports_status=True,
            status_at=status_at,
        )

    assert match([reporting(50)], [fresh(50, after_clear=True)]) == {"1": "new"}
    assert match([reporting(20)], [fresh(50, after_clear=True)]) == {}
    assert match([reporting(90)], [fresh(50, after_clear=True)]) == {}
