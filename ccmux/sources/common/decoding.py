"""Decoding JSON that someone else wrote: repair what can be repaired, and never raise."""

import re
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from msgspec.json import Decoder

T = TypeVar("T")

_ESCAPE = re.compile(
    rb"\\\\"
    rb"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|(?P<lone>\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)
_PLACE = re.compile(r" - at `\$(.+)`$")  # where msgspec found a value of the wrong shape
_PLACE_STEP = re.compile(r"\.([^.\[]+)|\[(\d+)\]")
_MOST_ODD_FIELDS = 16
_ANYTHING: Decoder[Any] = Decoder()
_ANY_JSON = Decoder(msgspec.Raw)
_LATEST = 1e11  # the year 5138: a later time could not be printed


Data = bytes | memoryview | msgspec.Raw


def decode(decoder: Decoder[T], data: Data) -> T | None:
    """The decoded value, without any field that has an unknown shape. None if too little is left."""
    for _ in range(_MOST_ODD_FIELDS):
        try:
            return _decode_repaired(decoder, data)
        except msgspec.ValidationError as error:
            place = _PLACE.search(str(error))
            if place is None or (rest := _without(data, place[1])) is None:
                return None
            data = rest
    return None


def decode_exactly(decoder: Decoder[T], data: Data) -> T | None:
    """The decoded value, or None when any of `data` is not of that shape."""
    try:
        return _decode_repaired(decoder, data)
    except msgspec.ValidationError:
        return None


def is_json(data: Data) -> bool:
    return decode_exactly(_ANY_JSON, data) is not None


def _without(data: Data, place: str) -> bytes | None:
    """The same JSON less the value at a place such as `.message.content[1].id`."""
    steps = [key or int(index) for key, index in _PLACE_STEP.findall(place)]
    try:
        whole = holder = _decode_repaired(_ANYTHING, data)
        for step in steps[:-1]:
            holder = holder[step]  # type: ignore[index]
        del holder[steps[-1]]  # type: ignore[union-attr]
        return msgspec.json.encode(whole)
    except (LookupError, TypeError, RecursionError, msgspec.MsgspecError):
        return None


def _decode_repaired(decoder: Decoder[T], data: Data) -> T | None:
    """Raises ValidationError for JSON of another shape."""
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            return decoder.decode(_repair(bytes(data)))
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _repair(data: bytes) -> bytes:
    """Half an emoji, in a cut-off tool result, must not cost the whole record."""
    data = _ESCAPE.sub(lambda match: rb"\ufffd" if match["lone"] else match[0], data.strip(b"\0"))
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
