"""One splitter reads both agents' arguments."""

import shlex

import pytest

from ccmux.sources.common.argv import ANY, NONE, ONE, OPTIONAL, SEVERAL, Syntax, split

SYNTAX = Syntax({"-p": NONE, "-r": OPTIONAL, "-m": ONE, "-i": SEVERAL}, other_flags=ANY, glues_values=True)


@pytest.mark.parametrize(
    ("line", "given", "positional"),
    [
        ("-p a", [("-p", None)], ["a"]),
        ("-r a b -r -p", [("-r", "a"), ("-r", None), ("-p", None)], ["b"]),
        ("-m -- a", [("-m", "--")], ["a"]),
        ("-i -a b -- -p", [("-i", "-a"), ("-i", "b")], ["-p"]),
        ("--new a b --new=c d", [("--new", "a"), ("--new", "b"), ("--new", "c")], ["d"]),
        ("-ma=b -m=c -m", [("-m", "a=b"), ("-m", "c"), ("-m", None)], []),
    ],
)
def test_each_flag_takes_as_many_values_as_its_table_says(line, given, positional):
    assert split(shlex.split(line), SYNTAX) == (given, positional)
