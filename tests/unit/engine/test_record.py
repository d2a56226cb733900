"""The record of one tmux server, as a value."""

from ccmux.engine.record import MOST_ENDED, Record
from ccmux.model.restore import Place, Placed, Reopening


def test_only_the_latest_that_ended_are_remembered():
    record = Record(1, "", (), ())
    for number in range(MOST_ENDED + 2):
        conversation = Reopening(program="claude", id=str(number), directory="/", transcript="/")
        record = record.with_open("server", [Placed(conversation, Place(session="main", window=0))])
    assert [one.id for one in record.ended] == [str(number) for number in range(1, MOST_ENDED + 1)]
