"""The list of what `restore` would open."""

from collections.abc import Iterator

from ccmux.model.restore import Lost
from ccmux.text import clean, clean_lines, fit

_PROMPT_CELLS = 60


def lost_lines(lost: Lost) -> Iterator[str]:
    conversation, place = lost.conversation, lost.place
    topic = f" ({fit(lost.topic, _PROMPT_CELLS)})" if lost.topic else ""
    yield clean(lost.name) + topic + (f": {fit(lost.prompt, _PROMPT_CELLS)}" if lost.prompt else "")
    facts = [f"{place.session}:{place.window} {conversation.directory}"]
    facts += [lost.command] if lost.command else []
    facts += ["It was cut off in the middle of a turn."] * conversation.was_cut_off
    if lost.problem:
        facts.append(f"Not restored: {lost.problem}.")
    else:
        facts += ["This one skips permissions."] * conversation.skips_permissions
        if conversation.dropped and not lost.lost_limits:
            facts.append(f"Without what was given to {', '.join(conversation.dropped)}: not stored, or gone.")
        facts += [f"It asks before it opens, since {limit}." for limit in lost.lost_limits]
    yield from ("    " + clean_lines(fact).replace("\n", "\ufffd") for fact in facts)
