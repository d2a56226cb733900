"""Merging the reports of sources that the test plays."""

from ccmux.engine.engine import Engine
from ccmux.model.session import Session
from ccmux.sources.base import Inputs, LazySource, Report, Services, Source


class Played(Source):
    report = Report()

    def update(self, inputs):
        pass

    def step(self):
        return self.report


def monitor_of(source):
    lazy = LazySource(name="played", is_present=lambda _: True, open_source=lambda _: source)
    engine = Engine([lazy], Services(is_monitor=True))
    engine.update(Inputs())
    return engine


def test_a_label_passes_to_the_session_that_takes_over_even_if_both_were_listed():
    engine, labels = monitor_of(source := Played()), []
    for keys, successors in (("a", {}), ("ab", {}), ("b", {"a": "b"}), ("b", {"a": "b"})):
        sessions = tuple(Session(key=key, cwd="/api", prompt="Go") for key in keys)
        source.report = Report(sessions=sessions, successors=successors)
        labels.append([session.label for session in engine.step().sessions])
    assert labels == [["api"], ["api", "api-2"], ["api"], ["api"]]


def test_a_sign_of_a_start_asks_for_the_panes_once():
    engine, asked = monitor_of(source := Played()), []
    outside = (Session(key="a", pid=7),)
    for report in (Report(), Report(starts=1), Report(starts=1), *[Report(starts=1, sessions=outside)] * 2):
        source.report = report
        engine.step()
        asked.append(engine.may_lack_a_pane)
    assert asked == [False, True, False, True, False]
