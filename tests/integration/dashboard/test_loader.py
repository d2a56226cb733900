"""Which page is read for a session."""

import time
from contextlib import closing
from threading import Event

from ccmux.config import Settings
from ccmux.dashboard.board import Board
from ccmux.dashboard.desk import Desk
from ccmux.dashboard.loader import PageKeeper
from ccmux.dashboard.pages import RequestView, View
from ccmux.live import Live
from ccmux.render.theme import Theme
from ccmux.tmux.server import Server
from tests.support.talker import Talker
from tests.support.world import until


def test_the_next_request_is_shown_only_once_the_answer_to_the_last_is_through(tmux):
    talker = Talker(tmux, commands=["migrate", "deploy"])
    with closing(Live(Server(tmux.socket), follow=True)) as live:
        desk = Desk(live, Board(Theme(Settings())), lambda change: change())
        pages, is_through = PageKeeper(desk), Event()
        tmux.callback(is_through.set)

        def shown():
            (session,) = live.wait(0)
            pages.follow(session, View.REQUEST, 80)
            return str(pages.page.rows) if isinstance(pages.page, RequestView) else ""

        until(lambda: live.wait(0.05))
        until(shown, lambda text: "migrate" in text)
        desk.act(lambda _: is_through.wait(), print, print, occupies=live.sessions[0])
        shown()
        tmux.ccmux("answer", "webapp", "yes")
        talker.shows("deploy")
        time.sleep(1)  # twice the time after which a request is read again
        assert "migrate" in shown()
        is_through.set()
        until(shown, lambda text: "deploy" in text)
