"""Searching a file in chunks."""

from hypothesis import given
from hypothesis import strategies as st

from ccmux.system import search


@given(
    st.lists(st.text("aÄäß東 ", max_size=30), max_size=8),
    st.sampled_from(["ää", "東a", "SS"]),
    st.integers(8, 40),
)
def test_the_lines_found_do_not_depend_on_the_chunks(tmp_path, monkeypatch, lines, word, chunk):
    monkeypatch.setattr(search, "_CHUNK", chunk)
    (path := tmp_path / "lines").write_text("\n".join(lines))
    wanted = [line.encode() for line in lines if word.casefold() in line.casefold()]
    assert list(search.lines_with(str(path), word.encode(), bool)) == wanted
