from hypothesis import given
from hypothesis import strategies as st

from ccmux.model.session import Session, State
from ccmux.model.timeline import Call, Lane, Stretch, Timeline, with_open_wait, without

STRETCHES = st.lists(
    st.lists(st.integers(0, 20), min_size=2, max_size=2).map(lambda at: Stretch(*sorted(at)))
)


def seconds_in(stretches):
    return [second for stretch in stretches for second in range(stretch.start, stretch.end)]


@given(STRETCHES, STRETCHES)
def test_what_is_left_outside_the_gaps(stretches, gaps):
    assert seconds_in(without(stretches, gaps)) == sorted({*seconds_in(stretches)} - {*seconds_in(gaps)})


def test_an_open_wait_goes_to_the_only_lane_in_a_turn():
    def lanes(*before, state=State.WAITING):
        return with_open_wait(Timeline(list(before), [], []), Session(state=state, since=4), 9).lanes

    done, busy = Lane(None, [Stretch(0, 2)], []), Lane(None, [Stretch(1, 9)], [Call(3, 9, "Bash")])
    waiting = Lane(None, [Stretch(1, 9)], [Call(3, 4, "Bash")], waits=[Stretch(4, 9)])
    assert lanes(done, busy) == [done, waiting]
    assert lanes(busy, busy) == [busy, busy]
    assert lanes(done, busy, state=State.WORKING) == [done, busy]
