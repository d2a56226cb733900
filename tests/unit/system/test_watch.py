import shutil

import pytest

from ccmux.system.loop import Loop
from ccmux.system.watch.watcher import Watcher
from tests.support.world import until


class Witness:
    def __init__(self):
        self.loop = Loop()
        self.watcher = Watcher(self.loop)
        self.paths = []

    def hears(self, *any_of):
        until(lambda: self.loop.wait(0.05) or self.paths, lambda paths: set(paths) & set(map(str, any_of)))
        self.loop.wait(0)
        self.paths.clear()


@pytest.fixture(params=["0", "1"], ids=["inotify", "polling"])
def witness(request, monkeypatch):
    monkeypatch.setenv("CCMUX_PORTABLE", request.param)
    witness = Witness()
    yield witness
    witness.watcher.close()
    witness.loop.close()


def test_a_file_that_comes_late_is_replaced_and_goes(witness, tmp_path):
    path = tmp_path / "a/b/file"
    witness.watcher.file(str(path), witness.paths.append)
    path.parent.mkdir(parents=True)
    path.write_text("1")
    witness.hears(path)
    (tmp_path / "new").write_text("22")
    (tmp_path / "new").replace(path)
    witness.hears(path)
    path.write_text("333")
    witness.hears(path)
    path.unlink()
    witness.hears(path)


def test_a_directory_that_is_removed_and_made_again(witness, tmp_path):
    folder = tmp_path / "a/b"
    witness.watcher.directory(str(folder), witness.paths.append)
    for name in "xy":
        folder.mkdir(parents=True)
        (folder / name).touch()
        witness.hears(folder, folder / name)
        (folder / name).write_text("more")
        witness.hears(folder / name)
        shutil.rmtree(tmp_path / "a")
        witness.hears(folder, folder / name)


def test_closing_one_watch_leaves_its_neighbour(witness, tmp_path):
    closed = []
    witness.watcher.file(str(tmp_path / "a"), witness.paths.append)
    witness.watcher.file(str(tmp_path / "a"), closed.append).close()
    (tmp_path / "a").touch()
    witness.hears(tmp_path / "a")
    assert not closed


def test_a_renamed_ancestor_is_caught_by_verify(witness, tmp_path):
    folder = tmp_path / "a/b"
    folder.mkdir(parents=True)
    witness.watcher.directory(str(folder), witness.paths.append)
    (tmp_path / "a").rename(tmp_path / "old")
    folder.mkdir(parents=True)
    (folder / "x").touch()
    witness.watcher.verify()
    witness.hears(folder, folder / "x")
