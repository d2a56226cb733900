"""Decoding JSON that someone else wrote: repair what can be repaired, and never raise."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import count
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Raw, Struct
from msgspec.json import Decoder, encode
from msgspec.structs import fields

T = TypeVar("T")

_ESCAPE = (
    rb"\\\\"
    rb"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|(?P<lone>\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)
# Limits on the search for odd values, which reads the data once for each level.
_MOST_PARTS = 50_000
_MOST_DEPTH = 12
_ANY_JSON, _ARRAY, _OBJECT = Decoder(Raw), Decoder(list[Raw]), Decoder(dict[str, Raw])
_decoder_of = cache(Decoder)
_LATEST = 1e11  # the year 5138: a later time could not be printed

UNDECODABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
Data = bytes | memoryview | Raw


def decode(decoder: Decoder[T], data: Data) -> T | None:
    """The decoded value, less any field, item or entry of another shape. None if too little is left."""
    try:
        return decoder.decode(data)
    except UNDECODABLE:
        return _salvage(decoder, data)


def _salvage(decoder: Decoder[T], data: Data) -> T | None:
    try:
        return _decode_repaired(decoder, data)
    except msgspec.ValidationError:
        with suppress(_TooManyParts):
            if rest := _without_odd_parts(decoder.type, data, 0, count()):
                return decode_exactly(decoder, rest)
        return None


def decode_exactly(decoder: Decoder[T], data: Data) -> T | None:
    """The decoded value, or None when any of `data` is not of that shape."""
    try:
        return _decode_repaired(decoder, data)
    except msgspec.ValidationError:
        return None


def is_json(data: Data) -> bool:
    return decode_exactly(_ANY_JSON, data) is not None


class _TooManyParts(Exception):
    pass


def _without_odd_parts(shape: Any, data: Data, depth: int, counter: Iterator[int]) -> Raw | None:
    """The same array or object, with only the parts that fit `shape`. None if it is neither."""

    def kept(part_shape: Any, part: Raw) -> Raw | None:
        if next(counter) > _MOST_PARTS:
            raise _TooManyParts
        if _fits(part_shape, part):
            return part
        rest = _without_odd_parts(part_shape, part, depth + 1, counter) if depth < _MOST_DEPTH else None
        return rest if rest and _fits(part_shape, rest) else None

    of_items, of_values, of_fields = _part_shapes(shape)
    if of_items and (items := decode_exactly(_ARRAY, data)):
        return Raw(encode([rest for item in items if (rest := kept(of_items, item))]))
    if of_values and (values := decode_exactly(_OBJECT, data)):
        parts = {key: kept(of_fields.get(key, of_values), value) for key, value in values.items()}
        return Raw(encode({key: part for key, part in parts.items() if part}))
    return None


@cache
def _part_shapes(shape: Any) -> tuple[Any, Any, dict[str, Any]]:
    """What `shape` wants of an array's items, of an object's values, and of those with certain keys."""
    of_items, of_values, of_fields = None, None, {}
    for member in get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,):
        if get_origin(member) in (dict, Mapping):
            of_values = get_args(member)[1]
        elif get_origin(member) in (list, tuple, set, frozenset, Sequence):
            of_items = get_args(member)[0]
        elif isinstance(member, type) and issubclass(member, Struct):
            of_values, of_fields = Raw, {field.encode_name: field.type for field in fields(member)}
    return of_items, of_values, of_fields


def _fits(shape: Any, data: Raw) -> bool:
    try:
        _decode_repaired(_decoder_of(shape), data)
    except msgspec.ValidationError:
        return False
    return True


def _decode_repaired(decoder: Decoder[T], data: Data, *, is_repaired: bool = False) -> T | None:
    """Raises ValidationError for JSON of another shape."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except UNDECODABLE:
        return None if is_repaired else _decode_repaired(decoder, _repair(bytes(data)), is_repaired=True)


def _repair(data: bytes) -> bytes:
    """Half an emoji, in a cut-off tool result, must not cost the whole record."""
    data = re.sub(_ESCAPE, lambda match: rb"\ufffd" if match["lone"] else match[0], data.strip(b"\0"))
    return data.decode("utf-8-sig", "replace").encode()


def seconds(stamp: str | float | None) -> float | None:
    """An ISO time or a count of milliseconds, as seconds since the epoch."""
    if stamp is None:
        return None
    if isinstance(stamp, str):
        try:
            parsed = datetime.fromisoformat(stamp)
        except ValueError:
            return None
        moment = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    else:
        moment = stamp / 1000
    return moment if 0 < moment < _LATEST else None
