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
