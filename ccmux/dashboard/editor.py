"""Where a prompt is written. A paste keeps its lines."""

from textual import events
from textual.message import Message
from textual.widgets import TextArea


class PromptEditor(TextArea):
    DEFAULT_CSS = """
    PromptEditor, PromptEditor:focus {
        height: auto; max-height: 30%; border: none; padding: 0; background: ansi_default;
    }
    """

    class Submitted(Message):
        pass

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False

    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", "ctrl+j"):
            event.stop()
            event.prevent_default()
            if event.key == "enter":
                self.post_message(self.Submitted())
            else:
                self.insert("\n")
