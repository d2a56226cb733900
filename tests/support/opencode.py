"""A stand-in for OpenCode: a bash under that name, which writes its own lines to the log."""

import json
import sqlite3
import time
import uuid
from datetime import UTC, datetime

from tests.support.world import until

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, cost,
    time_created, time_updated, revert);
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);
CREATE TABLE IF NOT EXISTS todo (session_id, content, status, position, PRIMARY KEY (session_id, position));
CREATE TABLE IF NOT EXISTS credential (value);
CREATE INDEX IF NOT EXISTS by_time ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS by_message ON part (message_id, id);
CREATE INDEX IF NOT EXISTS by_session ON part (session_id);
"""


def now():
    time.sleep(0.002)  # rows are ordered by the millisecond
    return round(time.time() * 1000)


class OpenCode:
    def __init__(self, world, project="webapp", arguments=()):
        self.world, self.pane, self.run = world, world.new_pane(), uuid.uuid4().hex[:8]
        self.folder = world.home / ".local/share/opencode"
        (self.folder / "log").mkdir(parents=True, exist_ok=True)
        self.store = sqlite3.connect(self.folder / "opencode.db", isolation_level=None)
        world.callback(self.store.close)
        self.store.executescript(SCHEMA)
        command, finish = world.stand_in(project, name="opencode", arguments=arguments)
        world.type(self.pane, command)
        self._shell = shell = finish(self.pane, "no file")
        self.pid, self.cwd, self.kill, self.shows = shell.pid, shell.cwd, shell.kill, shell.shows
        shell.fifo.write_text(f"exec 7>> {self.folder}/log/opencode.log\n")
        self.log("bootstrapping")
        self.session_id = self._response = None
        self.set_title("OpenCode")

    @property
    def title(self):
        return self._shell.title

    def set_title(self, title):
        self._shell.set_title(title)
        until(lambda: self.world.format("#{?@ccmux_raw,#{@ccmux_raw},#{pane_title}}", self.pane), title)

    def log(self, message):
        line = f"timestamp={datetime.now(UTC).isoformat()} level=INFO run={self.run} message={message}"
        self._shell.fifo.write_text(f"echo '{line}' >&7\n")
        until(lambda: (path := self.folder / "log/opencode.log").exists() and line in path.read_text())

    def prompt(self, text="Go", name=None):
        if self.session_id is None:
            self.session_id, name = f"ses_{uuid.uuid4().hex[:26]}", name or f"Task {self.run}"
            self._put("session", self.session_id, None, self.cwd, name, 0.0, now(), now(), None)
            self.set_title(f"OC | {name}")
        self._part(self._message("user", agent="build"), type="text", text=text)
        self._response = self._message("assistant", providerID="lab", modelID="lab-model")
        self.log(f"loop session.id={self.session_id} step=0")

    def call(self, tool, **given):
        self._part(
            self._response,
            type="tool",
            tool=tool,
            state={"status": "running", "input": given, "time": {"start": now()}},
        )

    def say(self, text="Done."):
        self._part(self._response, type="text", text=text)
        ended = "json_set(data, '$.finish', 'stop', '$.time.completed', ?1)"
        self.store.execute(
            f"UPDATE message SET time_updated = ?1, data = {ended} WHERE id = ?2", (now(), self._response)
        )

    work, rest = prompt, say

    def ask(self, *, in_view=True):
        if in_view:  # without /proc, only the screen tells a request from a call that runs
            self.world.write_to(self.pane, "┃  △ Permission required\r\n")
        self.call("bash", command="make migrate")
        self.log("asking id=per_1 permission=bash")

    def _message(self, role, **data):
        key, at = f"msg_{time.time_ns()}", now()
        self._put(
            "message",
            key,
            self.session_id,
            at,
            at,
            json.dumps({"role": role, "time": {"created": at}} | data),
        )
        return key

    def _part(self, message, **data):
        self._put("part", f"prt_{time.time_ns()}", message, self.session_id, json.dumps(data))

    def _put(self, table, *values):
        self.store.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
