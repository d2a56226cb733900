"""Which transcript belongs to which process, where no session file says."""

from ccmux.sources.claude.formats.matching import Candidate, Claimant, match
from ccmux.sources.claude.formats.transcript.opening import Opening


def fresh(created, **opening):
    return Candidate("new", created + 1, created + 1, Opening(created, **opening))


def test_a_transcript_that_either_of_two_could_have_written_goes_to_neither():
    first, second = Claimant(key="1", started=0), Claimant(key="2", started=10)
    assert match([first, second], [fresh(5)]) == {"1": "new"}
    assert match([first, second], [fresh(50)]) == {}
    assert match([first, Claimant(key="2", started=10, title_at=50)], [fresh(50)]) == {"2": "new"}


def test_a_process_with_a_transcript_leaves_it_only_by_clear_or_resume():
    settled = Claimant(key="1", started=10, path="old", modified=20, is_named=True)
    assert match([settled], [fresh(50)]) == {}
    assert match([settled], [fresh(50, after_clear=True)]) == {"1": "new"}
    assert match([settled], [Candidate("new", 50, 50, Opening(1))]) == {"1": "new"}
    assert match([settled], [Candidate("touched", 50, 2, Opening(1))]) == {}


def test_a_process_that_reports_its_status_follows_only_a_clear_that_changed_it():
    def reporting(status_at):
        return Claimant(
            key="1",
            started=10,
            path="old",
            modified=20,
            is_named=True,
            reports_status=True,
            status_at=status_at,
        )

    assert match([reporting(50)], [fresh(50, after_clear=True)]) == {"1": "new"}
    assert match([reporting(20)], [fresh(50, after_clear=True)]) == {}
    assert match([reporting(90)], [fresh(50, after_clear=True)]) == {}
