from hypothesis import given
from hypothesis import strategies as st

from ccmux.tmux import layout

TEXT = "160x39,0,0{98x39,0,0,0,61x39,99,0[61x31,99,0,1,61x7,99,32{37x7,99,32,2,23x7,137,32,3}]}"


def adds_up(cell):
    along = [child.width if cell.is_row else child.height for child in cell.children]
    across = {child.height if cell.is_row else child.width for child in cell.children}
    size = cell.size if cell.is_row else cell.size[::-1]
    return bool(cell.pane) or (
        (sum(along) + len(along) - 1, *across) == size and all(map(adds_up, cell.children))
    )


def test_it_is_written_as_tmux_writes_it():
    assert (
        layout.as_text(layout.parse("bb62,159x48,0,0{79x48,0,0,0,79x48,80,0,1}"))[5:]
        == "159x48,0,0{79x48,0,0,0,79x48,80,0,1}"
    )
    assert layout.as_text(layout.parse("b25d,80x24,0,0,0")) == "b25d,80x24,0,0,0"
    assert layout.as_text(layout.parse(f"0000,{TEXT}"))[5:] == TEXT


def test_an_unknown_form_is_none():
    assert {
        layout.parse(text) for text in ("", f"0000,{TEXT}<1x1,0,0,4>", f"0000,{TEXT[:-1]}", '{"V":2}')
    } == {None}


@given(st.integers(1, 400), st.integers(1, 100), st.sampled_from(["%0", "%1", "%3", "%9"]))
def test_every_pane_keeps_a_place_at_any_size(width, height, pane):
    wider = layout.with_column(layout.parse(f"0000,{TEXT}"), "%9", 36, (width, height))
    assert (wider is None) == (width < 37 + 8 or height < 5)
    if wider:
        rest = layout.without(wider, pane)
        assert adds_up(wider) and adds_up(rest) and rest.size == (width, height)
        assert rest.panes == [one for one in ("%0", "%1", "%2", "%3", "%9") if one != pane]
