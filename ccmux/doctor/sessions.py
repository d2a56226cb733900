"""What the sources say of each pane, and of their programs' files."""

from ccmux.finding import Finding, ok
from ccmux.monitor.feed import Feed


def sections(feed: Feed) -> dict[str, list[Finding]]:
    diagnoses = {source.program.full_name: source.diagnose() for source in feed.sources.values()}
    far = [one.diagnose() for one in feed.reporters if one not in feed.sources.values()]
    hosts = [finding for one in far for finding in one.files]
    programs = " or ".join(diagnoses)
    panes = []
    for pane in feed.seen.panes if feed.seen else ():
        said = [diagnosis.panes[pane.id] for diagnosis in diagnoses.values() if pane.id in diagnosis.panes]
        said = said or [one.panes[pane.id] for one in far if pane.id in one.panes][:1]
        panes += said or [ok(f"{pane.id}: no {programs} process below pid {pane.pid}")]
    return {"Panes": panes, "Hosts": hosts} | {
        f"{name}'s files": list(one.files) for name, one in diagnoses.items()
    }
