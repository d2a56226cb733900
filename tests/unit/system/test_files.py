import pwd

import pytest

from ccmux.errors import CcmuxError
from ccmux.sources.claude.usage_notes import note
from ccmux.system.files import on_path, state_dir


def test_without_a_home_nothing_is_stored_in_the_present_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    with pytest.raises(CcmuxError, match="set HOME"):
        state_dir()
    with pytest.raises(FileNotFoundError):
        note(b'{"session_id": "a"}')
    assert not (tmp_path / "~").exists()


def test_only_a_file_that_can_be_run_is_on_the_path(tmp_path, monkeypatch):
    folder, plain, program = (tmp_path / name / "tool" for name in "abc")
    folder.mkdir(parents=True)
    for path, mode in ((plain, 0o644), (program, 0o755)):
        path.parent.mkdir()
        path.touch(mode)
    monkeypatch.setenv("PATH", ":".join(str(tmp_path / name) for name in "abc"))
    assert (on_path("tool"), on_path("other")) == (str(program), None)
