import pytest

from ccmux.sources.codex.formats.kept_flags import Permissions, stating_permissions


@pytest.mark.parametrize(
    ("words", "last", "stated"),
    [
        ((), Permissions("read-only", "never"), "--sandbox read-only --ask-for-approval never"),
        (
            ("--full-auto",),
            Permissions("workspace-write", "untrusted"),
            "--sandbox workspace-write --ask-for-approval untrusted",
        ),
        (
            ("--yolo",),
            Permissions("read-only", "on-request"),
            "--sandbox read-only --ask-for-approval on-request",
        ),
        (
            ("-a", "never"),
            Permissions("read-only", "never", profile="own"),
            '-a never -c default_permissions="own"',
        ),
    ],
)
def test_a_fork_is_told_what_its_parent_last_ran_with(words, last, stated):
    assert " ".join(stating_permissions(words, last)) == stated
