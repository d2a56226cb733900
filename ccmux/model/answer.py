"""What the user's answer to a dialog comes to: one key, ticks, a text in a field, or a prompt afterwards."""

from msgspec import Struct

from ccmux.errors import CcmuxError
from ccmux.model.screen import Dialog

YES, NO = "yes", "no"


class Answer(Struct, frozen=True, kw_only=True):
    key: str | None = None  # settles the dialog by itself
    ticks: tuple[str, ...] | None = None  # the choices to tick; all others are cleared
    field: str | None = None  # the choice whose field takes the text
    lead: str = ""  # goes before the text
    has_prompt: bool = False  # the text follows the key, as a prompt


def answer_for(choice: str, dialog: Dialog, *, has_text: bool) -> Answer:
    """`choice` is yes, no, a choice's key, or several keys with commas. Raises if it is no answer to this."""
    if dialog.obstacle:
        raise CcmuxError(dialog.obstacle)
    word = choice.lower()
    is_field_of_refusal = has_text and choice == dialog.no_field != dialog.typed
    if word == NO or choice == dialog.no or is_field_of_refusal:
        return _refusal(dialog, has_text=has_text)
    if dialog.cut:
        raise CcmuxError(f"it cannot be approved from here, since {dialog.cut}")
    keys = _keys(dialog.yes if word == YES and dialog.yes else choice, dialog)
    needy = next(
        (offered.key for offered in dialog.choices if offered.needs_text and offered.key in keys), None
    )
    if needy and not has_text:
        raise CcmuxError(f"choice {needy} needs a text")
    field = next((key for key in keys if key in dialog.ways_in), None) if has_text else None
    if has_text and field is None:
        raise CcmuxError(f"only these answers take a text: {', '.join(taking_text(dialog)) or 'none'}")
    if keys[0] in dialog.boxes:
        return Answer(ticks=keys, field=field)
    return Answer(field=field) if field else Answer(key=keys[0])


def taking_text(dialog: Dialog) -> list[str]:
    """The answers that can have a text."""
    refusals = [NO] if dialog.no_field or dialog.takes_prompt else []
    return [*refusals, *dialog.ways_in]


def _refusal(dialog: Dialog, *, has_text: bool) -> Answer:
    if has_text and (field := _field_of_refusal(dialog)):
        # The field for a typed answer refuses nothing by itself.
        return Answer(field=field, lead="No. " if field == dialog.typed else "")
    if dialog.no is None:
        raise CcmuxError("none of its choices is a plain no; give the number of one")
    if has_text and not dialog.takes_prompt:
        raise CcmuxError(f"a text would not reach {dialog.asker or 'the subagent that asks'}, so say only no")
    return Answer(key=dialog.no, has_prompt=has_text)


def _field_of_refusal(dialog: Dialog) -> str | None:
    """Where "No" is one of a question's choices, it ends no turn, so no prompt could follow it."""
    if dialog.no in dialog.ways_in:
        return dialog.no
    is_a_choice = any(choice.key == dialog.no for choice in dialog.choices)
    return dialog.no_field or (dialog.typed if is_a_choice else None)


def _keys(choice: str, dialog: Dialog) -> tuple[str, ...]:
    offered = [one.key for one in dialog.choices]
    keys = tuple(dict.fromkeys(key.strip() for key in choice.split(",")))
    if (unknown := next((key for key in keys if key not in offered), None)) is not None:
        raise CcmuxError(f"{unknown!r} is none of its choices ({', '.join(offered)}), nor yes or no")
    if len(keys) > 1 and dialog.ticked is None:
        raise CcmuxError("it has no check boxes, so it takes only one choice")
    if len(keys) > 1 and (bare := next((key for key in keys if key not in dialog.boxes), None)):
        raise CcmuxError(f"choice {bare} has no check box, so it can only be taken alone")
    if long := next((key for key in keys if len(key) > 1), None):
        raise CcmuxError(f"choice {long} has no key of its own")
    return keys
