"""The calls that a waiting session may be asking about, read from its files on request."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from msgspec.json import Decoder

from ccmux.model.screen import PLAN, OpenCall
from ccmux.model.session import Session
from ccmux.model.times import earliest, is_before
from ccmux.sources.claude.formats import paths
from ccmux.sources.claude.formats.transcript.records import Block, Record
from ccmux.sources.common.decoding import decode, decode_exactly, seconds
from ccmux.system.files import read_small
from ccmux.system.tail import lines_back

_RECORD, _INPUT = Decoder(Record), Decoder(dict[str, Any])
_SLICE = 256 << 10
_MOST_SLICES, _MOST_PLAN_SLICES = 256, 8
_LONGEST_PLAN = 4 << 20  # `read_small` would cut a much longer one
_PLAN_PATH = re.compile(rb'(?<!\\)"planFilePath": ?"[^"]*/([\w.-]+\.md)"')


def open_calls(session: Session, agent_files: Mapping[str, str]) -> list[OpenCall]:
    """`agent_files` has each subagent's transcript, by its id."""
    if session.transcript is None:
        return []
    askers = {None: (None, session.transcript)} | {
        agent.id: (agent.type, agent_files[agent.id]) for agent in session.agents if agent.id in agent_files
    }
    found: list[OpenCall] = []
    for agent_id, (asker, path) in askers.items():
        if oldest := earliest(*(tool.started for tool in session.tools if tool.agent == agent_id)):
            with suppress(OSError):
                found += _calls_since(oldest, path, os.path.getsize(path), asker)
    with suppress(OSError):
        if plan := _plan(session.transcript):
            found.append(OpenCall(id=PLAN, name=PLAN, input={"text": plan}))
    return found


@lru_cache(maxsize=16)  # the dashboard asks twice a second
def _calls_since(oldest: float, path: str, size: int, asker: str | None) -> tuple[OpenCall, ...]:
    records: list[Record] = []
    for lines in islice(lines_back(path, _SLICE), _MOST_SLICES):
        records[:0] = filter(None, (decode_exactly(_RECORD, line) for line in lines.splitlines()))
        if is_before(earliest(*(seconds(record.timestamp) for record in records)), oldest):
            break
    calls: dict[str | None, Block] = {}
    for record in records:
        blocks = record.message.blocks if record.message and record.type in ("user", "assistant") else []
        if not is_before(seconds(record.timestamp), oldest):
            calls |= {block.id: block for block in blocks if block.type == "tool_use"}
        # A call that has started, been declined or been answered asks no more.
        declined = record.call.id if record.call else None
        for settled in (record.tool_use_id, declined, *(block.tool_use_id for block in blocks)):
            calls.pop(settled or None, None)
    return tuple(
        OpenCall(id=block.id, name=block.name, input=given, asker=asker)
        for block in calls.values()
        if block.id and block.name and (given := decode(_INPUT, block.input)) is not None
    )


def _plan(transcript: str) -> str | None:
    name = _plan_name(transcript, os.path.getsize(transcript))
    data = read_small(os.path.join(paths.config_dir_of(transcript), "plans", name)) if name else None
    return data.decode(errors="replace") if data and len(data) < _LONGEST_PLAN else None


@lru_cache(maxsize=16)
def _plan_name(transcript: str, size: int) -> str | None:
    for lines in islice(lines_back(transcript, _SLICE), _MOST_PLAN_SLICES):
        if names := _PLAN_PATH.findall(lines):
            return str(names[-1].decode())
    return None
