"""What the sources say of each pane, and of their programs' files."""

from ccmux.finding import Finding, ok
from ccmux.monitor.feed import Feed


def sections(feed: Feed) -> dict[str, list[Finding]]:
    diagnoses = {source.program.full_name: source.diagnose() for source in feed.sources.values()}
    programs = " or ".join(diagnoses)
    panes = []
    for pane in feed.seen.panes if feed.seen else ():
        said = [diagnosis.panes[pane.id] for diagnosis in diagnoses.values() if pane.id in diagnosis.panes]
        panes += said or [ok(f"{pane.id}: no {programs} process below pid {pane.pid}")]
    return {"Panes": panes} | {f"{name}'s files": list(one.files) for name, one in diagnoses.items()}
