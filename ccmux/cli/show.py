"""`ccmux show`"""

import time
from argparse import Namespace

from msgspec.structs import replace

from ccmux.actions.checkout import changes_of
from ccmux.actions.reading import with_whole_words
from ccmux.actions.requests import open_request
from ccmux.actions.selecting import find_also_past
from ccmux.cli.context import open_live
from ccmux.cli.output import print_json, print_lines
from ccmux.engine.engine import with_repository
from ccmux.model.answer import taking_text
from ccmux.model.screen import Request
from ccmux.model.session import as_json
from ccmux.render.details import details, exchange_lines
from ccmux.render.request import request_lines
from ccmux.render.theme import Theme
from ccmux.sources.base import Backlog
from ccmux.text import clean


def run(arguments: Namespace) -> None:
    live = open_live(arguments)
    live.may_leave = Backlog.DISTANT
    session = find_also_past(live, arguments.session)
    request, session = open_request(live, session), with_whole_words(live, session)
    if not session.host:
        session = replace(with_repository(session), changes=changes_of(session))
    if arguments.json:
        print_json(as_json(session) | {"request": request and _as_json(request)})
        return
    theme = Theme(live.settings)
    view = live.snapshot.views.get(session.pane or "") if live.snapshot else None
    print(details(session, time.time(), view.index if view else 0), end="\n\n")
    print_lines(exchange_lines(session, theme))
    if request:
        print(f"\nrequest {clean(request.id)}")
        print_lines(request_lines(request.dialog, theme))


def _as_json(request: Request) -> dict[str, object]:
    dialog = request.dialog
    described = [f"{choice.text}: {choice.detail}" for choice in dialog.choices if choice.detail]
    return {
        "id": request.id,
        "kind": dialog.kind,
        "text": "\n".join([dialog.text, *described]),
        "choices": [{"key": choice.key, "text": choice.text} for choice in dialog.choices],
        "asker": dialog.asker,
        "cut": dialog.cut is not None,
        "no": next((choice.key for choice in dialog.choices if choice.key == dialog.no), None),
        "edit": dialog.is_edit,
        "yes": dialog.yes,
        "typed": dialog.typed,
        "ticked": dialog.ticked,
        "takes_text": taking_text(dialog),
    }
