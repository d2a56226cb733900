"""A stand-in for a Codex with no daemon: a bash under that name, which holds a rollout open."""

import json
import time
import uuid
from copy import copy

import psutil

from ccmux.demo.codex_scribe import CodexScribe
from tests.support.world import until


class Codex(CodexScribe):
    def __init__(self, world, project="webapp", arguments=(), home=".codex", wrapper=""):
        self.world, self.pane = world, world.new_pane()
        env = None if home == ".codex" else {"CODEX_HOME": str(world.home / home)}
        command, finish = world.stand_in(project, name="codex", arguments=arguments, env=env, wrapper=wrapper)
        world.type(self.pane, command)
        self._shell = finish(self.pane, "no file")
        self.pid, self.kill, self.shows = self._shell.pid, self._shell.kill, self._shell.shows
        super().__init__(world.home / home, self._shell.cwd)
        self.hold(self)
        self.set_title(project)

    def run(self, command):
        self._shell.fifo.write_text(command + "\n")

    def hold(self, thread):
        self.run(f"exec {{fd}}< {thread.transcript}")
        until(lambda: str(thread.transcript) in [one.path for one in psutil.Process(self.pid).open_files()])
        thread.record("world_state")

    def set_title(self, title):
        self._shell.set_title(title)
        own = "#{?@ccmux_raw,#{@ccmux_raw},#{pane_title}}"
        until(lambda: self.world.format(own, self.pane).endswith(title[1:]))

    def work(self):
        self.prompt()

    def ask(self):
        self.set_title("[ ! ] Action Required | webapp")

    def rest(self):
        self.say()
        self.set_title("at rest")


def rewound(thread, kept):
    """The same thread in its next file. `kept` is from `mark`."""
    after = copy(thread)
    after.transcript = thread.transcript.with_name(f"rollout-{thread.session_id}_{new_id()}.jsonl")
    after._ordinal = kept["end_ordinal_exclusive"]
    after.record("session_meta", id=thread.session_id, cwd=thread.cwd, history_base=kept)
    return after


def mark(thread):
    """What a rewind to this point, or a fork from it, keeps."""
    data = thread.transcript.read_bytes()
    return {
        "thread_id": thread.transcript.stem[-36:],
        "end_ordinal_exclusive": json.loads(data.splitlines()[-1])["ordinal"] + 1,
        "end_byte_offset": len(data),
    }


def new_id():
    """A later one than any before it."""
    return str(uuid.UUID(f"{next_millisecond():012x}7{uuid.uuid4().hex[:19]}"))


def next_millisecond():
    """An id has no finer time than that."""
    moment = round(time.time() * 1000) + 1
    until(lambda: time.time() * 1000 > moment)
    return moment


def name_thread(home, thread, name):
    with (home / "session_index.jsonl").open("a") as index:
        print(json.dumps({"id": thread.session_id, "thread_name": name}), file=index)
