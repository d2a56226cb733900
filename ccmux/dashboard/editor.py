"""The two fields in which the user types."""

from textual import events
from textual.widgets import Input, TextArea

from ccmux.actions.sending import without_controls


class Editor(TextArea):
    DEFAULT_CSS = """
    Editor, Editor:focus {
        height: auto; min-height: 3; max-height: 30%; border: none; padding: 0; background: ansi_default;
    }
    """

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = self.display = False

    def open(self, text: str) -> None:
        self.text, self.display = text, True
        self.move_cursor(self.document.end)
        self.app.set_focus(self)

    def close(self) -> None:
        self.display = False
        self.app.set_focus(None)

    def write(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)


class Field(Input):
    DEFAULT_CSS = "Field, Field:focus { height: 1; border: none; padding: 0; background: ansi_default; }"

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False)
        self.cursor_blink = False

    def write(self, text: str) -> None:
        self.replace(text.replace("\n", " "), *self.selection)


async def edit(field: Editor | Field, event: events.Key | events.Paste) -> None:
    """At once. Textual's own way passes several queues, in which a burst of keys can lose its order."""
    if isinstance(event, events.Paste):
        field.write(without_controls(event.text))
    elif event.key in ("ctrl+j", "shift+enter", "alt+enter"):
        field.write("\n")
    elif event.is_printable and event.character:
        field.write(event.character)
    elif (active := field.screen.active_bindings.get(event.key)) and active.node is field:
        await field.run_action(active.binding.action)
