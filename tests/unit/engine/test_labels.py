import pytest

from ccmux.engine import labels


@pytest.mark.parametrize(
    ("directories", "expected"),
    [
        ("/a/web /a/web /b/api", "web web-2 api"),
        ("/x/work/api /x/play/api /x/work/api", "work/api play/api work/api-2"),
        ("/a/x/api /b/x/api /api", "a/x/api b/x/api api"),
        ("/a/web /a/web /a/web-2", "web web-3 web-2"),
        (r"C:\dev\app /", "app /"),
    ],
)
def test_labels(directories, expected):
    assert labels.labels([labels.project_parts(cwd) for cwd in directories.split()]) == expected.split()


def test_a_label_that_is_given_out_stays_and_a_new_session_gets_the_first_free_one():
    projects = [labels.project_parts(cwd) for cwd in ("/a/web", "/a/api", "/a/web", "/a/web", "/b/api")]
    assert labels.labels(projects, ["web-2", "api"]) == ["web-2", "api", "web", "web-3", "b/api"]
