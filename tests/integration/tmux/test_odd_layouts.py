import pytest

from ccmux.model.restore import Place
from ccmux.tmux.places import make_window
from ccmux.tmux.server import Server


@pytest.mark.parametrize("layout", ["", "{}", "abcd,1x"])
def test_a_window_is_made_whatever_layout_the_record_has(tmux, layout):
    place = Place(session="main", window=5, layout=layout, panes=2)
    panes = make_window(Server(tmux.socket), place, [str(tmux.home)] * 2)
    assert tmux.tmux("list-panes", "-t", "main:5", "-F", "#{pane_id}").split() == panes
