"""The two fields in which the user types."""

from textual import events
from textual.message import Message
from textual.widgets import Input, TextArea

_NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")
_LEAVE = ("escape", "ctrl+c")


class Submitted(Message):
    pass


class Left(Message):
    pass


class Editor(TextArea):
    """Its own keys pass through it, so that they keep their order with the text. A paste keeps its lines."""

    DEFAULT_CSS = """
    Editor, Editor:focus {
        height: auto; min-height: 3; max-height: 30%; border: none; padding: 0; background: ansi_default;
    }
    """

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False

    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", *_NEW_LINE, *_LEAVE):
            event.stop()
            event.prevent_default()
            if event.key in _NEW_LINE:
                self.insert("\n")
            else:
                self.post_message(Submitted() if event.key == "enter" else Left())

    def show(self, text: str) -> None:
        self.text, self.display = text, True
        self.move_cursor(self.document.end)


class Field(Input):
    DEFAULT_CSS = "Field, Field:focus { height: 1; border: none; padding: 0; background: ansi_default; }"

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = False

    def on_key(self, event: events.Key) -> None:
        if event.key in _LEAVE:
            event.stop()
            event.prevent_default()
            self.post_message(Left())
