"""What is known of a rollout of which only the end is read."""

from ccmux.demo.codex_scribe import CodexScribe
from ccmux.sources.codex.rollout import end_of


def test_a_later_turn_never_passes_for_the_first(tmp_path):
    scribe = CodexScribe(tmp_path, "/app")
    scribe.prompt()
    scribe.say()
    assert end_of(str(scribe.transcript)).turns == 1
    first = scribe.transcript.stat().st_size
    scribe.prompt()
    assert end_of(str(scribe.transcript), scribe.transcript.stat().st_size - first + 5).turns == 2
