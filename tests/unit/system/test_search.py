"""Searching a file in chunks."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccmux.system import search

LETTERS = "aÄäsSßẞſtﬅfﬃiİkKΣςΐ東𐐀𐐨.\\ "


def found(path, lines, text):
    path.write_bytes(b"\n".join(line.encode(errors="surrogateescape") for line in lines))
    return [line.decode(errors="surrogateescape") for line in search.lines_with(str(path), text, bool)]


@given(
    st.lists(st.text("aÄäß東 ", max_size=90), max_size=8),
    st.sampled_from(["ää", "東a", "SS"]),
    st.integers(8, 40),
)
def test_the_lines_found_do_not_depend_on_the_chunks(tmp_path, monkeypatch, lines, word, chunk):
    monkeypatch.setattr(search, "_CHUNK", chunk)
    assert found(tmp_path / "lines", lines, word) == [
        line for line in lines if word.casefold() in line.casefold()
    ]


@given(st.text(LETTERS, min_size=1, max_size=40), st.integers(0, 2), st.integers(1, 40))
def test_any_part_of_a_line_finds_it_in_any_case(tmp_path, monkeypatch, said, start, length):
    monkeypatch.setattr(search, "_CHUNK", 8)
    part = said.casefold()[start : start + length] or said
    cases = (said, said.upper(), said.casefold())
    lines = [json.dumps(case, ensure_ascii=escapes)[1:-1] for case in cases for escapes in (False, True)]
    lines.append(f"\udcff{lines[0]}\udcc3")  # among bytes that are not UTF-8
    assert found(tmp_path / "lines", ["one", *lines, "", "more"], part) == lines


@pytest.mark.parametrize(("written", "letter"), [(r"\uD801\uDC00", "𐐨"), ("Ι", "ι"), ("S", "s")])
def test_the_longest_word_is_found_across_a_chunks_end(tmp_path, written, letter):
    line = " " * (search._CHUNK - 1) + written * 1000
    assert found(tmp_path / "lines", [line], letter * 1000) == [line]


def test_other_escapes_cost_no_decoding(tmp_path):
    assert found(tmp_path / "lines", [r"caf\u00e9"], "привет") == []


def test_no_later_character_has_a_case():
    later = "".join(map(chr, range(search._CASED.stop, sys.maxunicode + 1)))
    assert later.casefold() == later
