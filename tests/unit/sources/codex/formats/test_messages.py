import json

import pytest

from ccmux.sources.codex.formats.records import message_in, records

TAG = "send_user_message_question_reply"


@pytest.mark.parametrize(
    ("recorded", "shown"),
    [
        (
            f'<{TAG}>\n[{{"answer":"SQLite","question":"Which?","questionItemId":"1"}}]\n</{TAG}>',
            "Re: Which?\nSQLite",
        ),
        (f"<{TAG}> is what?", f"<{TAG}> is what?"),
    ],
)
def test_an_answer_to_a_waiting_question_reads_as_in_its_pane(recorded, shown):
    line = {
        "timestamp": "2026-01-01T00:00:00Z",
        "type": "event_msg",
        "payload": {"type": "user_message", "message": recorded},
    }
    [record] = records(json.dumps(line).encode() + b"\n")
    assert message_in(record).text == shown
