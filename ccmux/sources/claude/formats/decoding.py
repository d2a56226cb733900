"""Decoding JSON that someone else wrote: repair what can be repaired, and never raise."""

import re
from datetime import UTC, datetime
from typing import TypeVar

import msgspec
from msgspec.json import Decoder

T = TypeVar("T")

_ESCAPE = re.compile(
    rb"\\\\"
    rb"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|(?P<lone>\\u[dD][89a-fA-F][0-9a-fA-F]{2})"
)
_LATEST = 1e11  # the year 5138: a later time could not be printed


def decode(decoder: Decoder[T], data: bytes | memoryview | msgspec.Raw) -> T | None:
    """The decoded value, or None when `data` is not JSON of that shape."""
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            return None
        except (msgspec.DecodeError, UnicodeError):
            return decoder.decode(_repair(bytes(data)))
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
