import os
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccmux.system.tail import Rewritten, Tail, lines_back, lines_before
from tests.support.world import until


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_a_half_written_line_is_held(path):
    tail = Tail(str(path))
    append(path, b"one\ntw")
    assert (tail.read(), tail.read()) == (b"one\n", b"")
    append(path, b"o\n")
    assert tail.read() == b"two\n"


@pytest.mark.parametrize(("offset", "lines"), [(3, b"two\n"), (4, b"two\n"), (5, b"")])
def test_reading_from_an_offset_begins_at_a_line(path, offset, lines):
    append(path, b"one\ntwo\n")
    assert Tail(str(path), offset).read() == lines


@pytest.mark.parametrize("new", [b"", b"uno\n", b"uno\ndos\n"])
def test_a_rewrite_is_noticed_whatever_its_size(path, new):
    append(path, b"one\n")
    tail = Tail(str(path))
    tail.read()
    path.write_bytes(new)
    with pytest.raises(Rewritten):
        tail.read()


def test_a_fifo_raises_and_does_not_block(path):
    os.mkfifo(path)
    with pytest.raises(OSError, match="Not a regular file"):
        Tail(str(path)).read()


def test_a_300_mb_line_is_skipped_without_being_held(path):
    append(path, b"one\n")
    os.truncate(path, 300 << 20)
    append(path, b"\ntwo\n")
    tail = Tail(str(path))
    tracemalloc.start()
    lines = tail.read()
    while tail.is_behind:
        lines += tail.read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (lines, tail.overlong) == (b"one\ntwo\n", 1)
    assert peak < 4 << 20


def test_a_file_made_again_with_the_same_size_start_and_end_is_noticed(path):
    padding = b"x" * 50_000 + b"\n"
    append(path, padding + b"one\n" + padding)
    tail = Tail(str(path))
    tail.read()
    path.chmod(0o600)
    assert tail.read() == b""
    changed = path.stat().st_ctime_ns
    until(lambda: path.write_bytes(padding + b"uno\n" + padding) and path.stat().st_ctime_ns != changed)
    with pytest.raises(Rewritten):
        tail.read()


@pytest.mark.parametrize("length", [1, 3, 7, 100])
def test_lines_come_back_whole_from_the_end(tmp_path, length):
    (path := tmp_path / "lines").write_bytes(b"one\ntwo two two\n\nthree\nfour")
    slices = [lines.split(b"\n") for lines in lines_back(str(path), length)]
    assert [line for lines in reversed(slices) for line in lines if line] == [
        b"one",
        b"two two two",
        b"three",
        b"four",
    ]


@given(
    lines=st.lists(st.lists(st.sampled_from([b"x", b"yy", b"<1>", b"<2>"]), max_size=6).map(b"".join)),
    unfinished=st.sampled_from([b"", b"<1>"]),
    length=st.integers(1, 40),
)
def test_searching_back_finds_each_marked_line_once(tmp_path_factory, lines, unfinished, length):
    path = tmp_path_factory.getbasetemp() / "searched"
    offset, found = path.write_bytes(b"".join(line + b"\n" for line in lines) + unfinished), b""
    with patch("ccmux.system.tail.SLICE", length):
        while offset:
            earlier, offset = lines_before(str(path), offset, [b"<1>", b"<2>"])
            found = earlier + found
    assert found.splitlines() == [line for line in lines if b"<" in line]
