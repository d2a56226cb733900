"""The names of Claude Code's folders."""

import pytest

from ccmux.sources.claude.formats import paths


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("my.app_v2 é日本🙂", "my-app-v2------"),
        ("x" * 189, "x" * 189),
        ("x" * 190, "x" * 189 + "-n60k3y"),
        ("🙂y" * 40 + "/" + "🙂y" * 40, "--y" * 40 + "-" + "--y" * 22 + "---9eewkf"),
    ],
    ids=["odd characters", "200 long", "201 long", "long only in UTF-16"],
)
def test_folder_names_are_claude_codes(name, folder):
    """These are the folders that 2.1.358 made in the lab."""
    assert paths.folder_of(f"/tmp/names/{name}") == f"-tmp-names-{folder}"


@pytest.mark.parametrize(
    ("folder", "label"),
    [("-Users-ed-work-api", "ed-work-api"), ("C--dev-my-app", "dev-my-app"), ("C--app", "app")],
)
def test_labels_with_no_directory_on_record(folder, label):
    assert paths.name_from_folder(folder) == label
