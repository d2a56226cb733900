"""The record of one tmux server, as a value."""

from ccmux.engine.record import MOST_ENDED, Record
from ccmux.model.restore import Place, Placed, Reopening

EMPTY = Record(1, "", (), ())


def placed(*ids, window=0):
    place = Place(session="main", window=window)
    return [Placed(Reopening(program="claude", id=one, directory="/", transcript="/"), place) for one in ids]


def outline(record):
    """The ids of the open, the lost and the ended."""
    parts = (
        [one.conversation for one in record.open],
        [one.conversation for one in record.lost],
        record.ended,
    )
    return tuple("".join(one.id for one in part) for part in parts)


def test_one_that_closes_while_its_server_lives_has_ended_until_it_opens_again():
    record = EMPTY.with_open("first", placed("a", "b")).with_open("first", placed("b"))
    assert outline(record) == ("b", "", "a")
    assert outline(record.with_open("first", placed("a", "b"))) == ("ab", "", "")


def test_what_was_open_is_lost_to_the_next_server_and_stays_so_until_it_opens():
    second = EMPTY.with_open("first", placed("a", "b")).taken_over_by("second")
    assert (second.server, outline(second)) == ("second", ("", "ab", ""))
    third = second.with_open("second", placed("c")).with_open("third", placed("a"))
    assert outline(third) == ("a", "bc", "")


def test_one_that_is_lost_again_is_offered_at_its_later_place():
    record = Record(1, "first", tuple(placed("a", window=7)), tuple(placed("a")))
    assert [one.place.window for one in record.taken_over_by("second").lost] == [7]


def test_no_change_gives_the_same_object_so_that_nothing_is_written():
    record = EMPTY.with_open("first", placed("a"))
    assert record.taken_over_by("first") is record
    assert record.with_open("first", placed("a")) is record
    assert record.with_open("first", placed("a", window=1)) is not record
    assert EMPTY.with_open("second", []) is EMPTY


def test_one_that_is_forgotten_can_still_be_resumed():
    record = EMPTY.with_open("first", placed("a", "b")).with_open("second", placed("c")).without_lost({"b"})
    assert outline(record) == ("c", "a", "b")
    assert [one.id for one in record.conversations] == ["b", "a", "c"]


def test_only_the_latest_that_ended_are_remembered():
    record = EMPTY
    for number in range(MOST_ENDED + 2):
        record = record.with_open("server", placed(str(number)))
    assert [one.id for one in record.ended] == [str(number) for number in range(1, MOST_ENDED + 1)]
