import os

from ccmux.demo.scribe import Scribe
from ccmux.sources.claude.follow.subagents import SubagentFolders
from ccmux.system.watch.watcher import Watcher


def test_a_retired_agent_is_not_read_again_until_it_writes(world):
    scribe = Scribe(world.config, "/work/api")
    running, *ended = [scribe.launch("reviewer") for _ in range(50)]
    for moment, agent in enumerate([running, *ended], start=1):
        for ending in ("jsonl", "meta.json"):
            os.utime(scribe.agent_file(agent, ending), (moment, moment))
    folders = SubagentFolders(str(scribe.transcript), Watcher(None), lambda: None)

    def rescanned():
        folders.rescan()
        folders.update(None)
        return set(folders.files)

    assert rescanned() == {running, *ended}
    folders.retire({running})
    assert rescanned() == {running, *ended[-16:]}
    scribe.prompt("Once more", ended[0])
    assert rescanned() == {running, ended[0], *ended[-16:]}
