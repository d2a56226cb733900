import os

from ccmux.demo.scribe import Scribe
from ccmux.sources.claude.follow.subagents import SubagentFolders
from ccmux.system.watch.watcher import Watcher


class Crowd:
    """One agent that runs, and many that have ended and been retired."""

    def __init__(self, world, size):
        self.scribe = Scribe(world.config, "/work/api")
        self.running, *self.ended = [self.scribe.launch("reviewer") for _ in range(size)]
        for moment, agent in enumerate([self.running, *self.ended], start=1):
            for ending in ("jsonl", "meta.json"):
                os.utime(self.scribe.agent_file(agent, ending), (moment, moment))
        self._folders = SubagentFolders(str(self.scribe.transcript), Watcher(None), lambda: None)
        assert self.rescanned() == {self.running, *self.ended}
        self._folders.retire({self.running})

    def rescanned(self):
        self._folders.rescan()
        self._folders.update(None)
        return set(self._folders.files)


def test_twice_as_many_ended_agents_take_the_same_room(world):
    fewer, more = Crowd(world, 100), Crowd(world, 200)
    assert len(fewer.rescanned()) == len(more.rescanned())


def test_a_retired_agent_is_not_read_again_until_it_writes(world):
    crowd = Crowd(world, 100)
    kept, oldest = crowd.rescanned(), crowd.ended[0]
    assert {crowd.running, crowd.ended[-1]} <= kept and oldest not in kept
    crowd.scribe.prompt("Once more", oldest)
    assert crowd.rescanned() == {*kept, oldest}
