"""The names of Claude Code's folders."""

import pytest

from ccmux.sources.claude.formats import paths
from lab.claude_lab import project_dir_name


@pytest.mark.parametrize(
    "cwd", ["/home/dev/my.app_v2 é日本🙂", "/" + "x" * 199, "/" + "x" * 200, "/a/" + "🙂y" * 99]
)
def test_folder_names_are_claude_codes(cwd):
    assert paths.folder_of(cwd) == project_dir_name(cwd)


@pytest.mark.parametrize(
    ("folder", "label"),
    [("-Users-ed-work-api", "ed-work-api"), ("C--dev-my-app", "dev-my-app"), ("C--app", "app")],
)
def test_labels_with_no_directory_on_record(folder, label):
    assert paths.name_from_folder(folder) == label
