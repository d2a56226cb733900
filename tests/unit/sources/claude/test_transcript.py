"""However a transcript arrives, and wherever reading starts, the state is the same."""

import random

from hypothesis import given
from hypothesis import strategies as st

from ccmux.model.times import is_since
from ccmux.sources.claude import transcript
from ccmux.sources.claude.formats.activity import Family, open_calls
from ccmux.sources.claude.formats.transcript.parser import TranscriptParser
from ccmux.sources.claude.formats.transcript.tracker import Tracker
from ccmux.sources.claude.transcript import TranscriptReader
from ccmux.system import tail
from tests.support import records as r


def story(seed, length):
    """A plausible session, in which agents, commands and todo lists may be very old."""
    dice = random.Random(seed)
    records, background, ended = [r.user("Go")], [], []
    for n in range(length):
        call, message = f"c{n}", f"m{n}"
        match dice.choice(["tool"] * 6 + ["agent", "blocking", "command", "end", "resume", "turn", "other"]):
            case "tool":
                records += [
                    r.response(message, r.use(call), tokens=n + 1),
                    r.result(call, "é🙂" * dice.randrange(99)),
                ]
            case "blocking":
                records += [r.response(message, r.agent(call, "blocker")), r.result(call, agentId=f"b{n}")]
            case "agent":
                background.append(f"a{n}")
                records += [r.response(message, r.agent(call, f"type{n}")), r.receipt(call, f"a{n}")]
            case "command":
                background.append(f"s{n}")
                records += [
                    r.response(message, r.use(call, command=call)),
                    r.result(call, backgroundTaskId=f"s{n}"),
                ]
            case "end" if background:
                ended.append(background.pop(dice.randrange(len(background))))
                records += [r.notice(ended[-1]), r.user(r.notice_text(ended[-1]))]
            case "resume" if ended and ended[-1].startswith("a"):
                background.append(ended.pop())
                records += [
                    r.response(message, r.use(call, "SendMessage")),
                    r.result(call, resumedAgentId=background[-1]),
                ]
            case "turn":
                pending = sum(task.startswith("a") for task in background)
                records += [
                    r.response(message, r.text(), stop="end_turn"),
                    r.turn_end(pending),
                    r.user("More"),
                ]
            case _:
                todos = [{"status": "completed"}] * n
                records.append(
                    dice.choice(
                        [
                            r.response(message, r.use(call, "TodoWrite", todos=todos)),
                            {"type": "custom-title", "customTitle": call},
                            {"type": "ai-title", "aiTitle": call},
                            {"type": "system", "subtype": "compact_boundary"},
                            r.user([r.text("[Request interrupted by user]")]),
                            {"type": "api-request-blob", "padding": "x" * 3000},
                        ]
                    )
                )
    return r.encode(*records[: dice.randint(len(records) - 1, len(records))])


stories = st.builds(story, st.integers(0, 2**32), st.integers(1, 120))


def picture(tracker, cutoff=None):
    # An agent resumed from before the cutoff gets its type from its `.meta.json`, which is not here.
    agents = [(one.id, cutoff or one.type) for one in Family(tracker, {}, cutoff, None).running({})]
    commands = [command for command in tracker.work.commands.values() if is_since(command.started, cutoff)]
    facts = (
        tracker.turn,
        tracker.tokens,
        tracker.model,
        tracker.todos,
        tracker.custom_name or tracker.generated_name,
    )
    return agents, open_calls(tracker, None, cutoff), [(one.name, one.started) for one in commands], facts


def whole(data):
    tracker = Tracker()
    tracker.apply(TranscriptParser().parse(data))
    return tracker


def caught_up(reader, cutoff=None):
    reader.read()
    while reader.is_behind:
        reader.read()
    while reader.needs_earlier(cutoff, name=True):
        reader.read_earlier(cutoff, name=True)
    return reader.tracker


@given(stories, st.lists(st.floats(0, 1), max_size=30))
def test_any_split_of_the_bytes_gives_the_same_state(tmp_path, data, cuts):
    path = tmp_path / "split.jsonl"
    reader, written = TranscriptReader(str(path)), 0
    with path.open("wb", buffering=0) as file:
        for end in [*sorted(int(cut * len(data)) for cut in cuts), len(data)]:
            written += file.write(data[written:end])
            caught_up(reader)
    assert picture(reader.tracker) == picture(whole(data))
    assert reader.skipped_lines == 0


@given(stories, st.floats(0, 1), st.floats(0, 1), st.integers(1, 4000), st.integers(50, 4000))
def test_a_quick_start_at_any_line_equals_reading_everything(
    tmp_path, monkeypatch, data, restart, age, first, step
):
    monkeypatch.setattr(transcript, "FIRST_READ", first)
    monkeypatch.setattr(tail, "SLICE", step)
    lines = data.splitlines(keepends=True)
    count = int(restart * len(lines))
    cutoff = r.EPOCH + age * count if age > 0.3 else None
    path = tmp_path / "restart.jsonl"
    path.write_bytes(before := b"".join(lines[:count]))
    reader = TranscriptReader(str(path))
    assert picture(caught_up(reader, cutoff), cutoff) == picture(whole(before), cutoff)
    path.write_bytes(data)
    assert picture(caught_up(reader, cutoff), cutoff) == picture(whole(data), cutoff)


@given(stories, st.integers(1, 2000))
def test_appends_may_come_while_the_past_is_being_read(tmp_path, monkeypatch, data, first):
    monkeypatch.setattr(transcript, "FIRST_READ", first)
    path = tmp_path / "busy.jsonl"
    reader = TranscriptReader(str(path))
    with path.open("wb", buffering=0) as file:
        written = file.write(data[: len(data) // 2])
        while written < len(data):
            reader.read()
            if reader.needs_earlier(None, name=True):
                reader.read_earlier(None, name=True)
            written += file.write(data[written : written + 700])
    assert picture(caught_up(reader)) == picture(whole(data))


def test_the_past_is_not_parsed_when_nothing_in_it_can_matter(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_bytes(r.encode(*(r.response(f"m{n}", r.text("x" * 2000)) for n in range(5000))))
    reader = TranscriptReader(str(path))
    assert caught_up(reader, cutoff=r.EPOCH + 4990).responses < 200
