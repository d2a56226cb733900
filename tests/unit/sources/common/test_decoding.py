"""An odd value costs only itself."""

import json

import pytest
from msgspec import Struct
from msgspec.json import Decoder

from ccmux.sources.claude.formats.settings import SETTINGS_FILE
from ccmux.sources.common import decoding
from ccmux.sources.common.decoding import decode


class Node(Struct, rename="camel"):
    id: int
    own_name: str = ""
    sizes: tuple[int, ...] = ()
    children: "list[Node | str] | None" = None
    by_key: "dict[str, Node]" = {}


NODE = Decoder(Node)


def decoded(**fields):
    return decode(NODE, json.dumps({"id": 1, **fields}).encode())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"ownName": 5, "sizes": [2]}, Node(1, sizes=(2,))),
        ({"sizes": [2, "x", None, 3]}, Node(1, sizes=(2, 3))),
        ({"children": ["a", 5, {"id": 2, "sizes": {}}, {"id": "x"}]}, Node(1, children=["a", Node(2)])),
        ({"byKey": {"a.b[0]": {"id": 2, "ownName": []}, "c": 5}}, Node(1, by_key={"a.b[0]": Node(2)})),
        ({"sizes": ["x"] * 1000, "ownName": "half \ud83d"}, Node(1, own_name="half \ufffd")),
        ({"id": "x"}, None),
    ],
    ids=["field", "item", "item of a union", "entry", "many, and a torn emoji", "required field"],
)
def test_an_odd_value_costs_only_itself(fields, expected):
    assert decoded(**fields) == expected


def test_an_odd_setting_for_one_model_spares_the_file():
    text = b'{"model": "opus[1m]", "modelSettings": {"m": {"autoCompactWindow": "auto"}}}'
    assert decode(SETTINGS_FILE, text).model == "opus[1m]"


@pytest.mark.parametrize("data", [b"", b"5", b"[1]", b'{"sizes": 5, "id": 1', b'{"sizes": ' + b"[" * 100_000])
def test_what_cannot_be_mended_gives_none(data):
    assert decode(NODE, data) is None


def test_the_search_for_odd_values_is_bounded():
    assert decoded(sizes=["x"] * 2 * decoding._MOST_PARTS) is None
    nested = {"id": 1, "ownName": 5}
    for _ in range(decoding._MOST_DEPTH):
        nested = {"id": 1, "children": [nested]}
    node, depth = decoded(**nested), 0
    while node.children:
        node, depth = node.children[0], depth + 1
    assert 0 < depth < decoding._MOST_DEPTH
