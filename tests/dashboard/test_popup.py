import json

from tests.support.world import until


def test_the_popup_opens_jumps_and_closes(started, client):
    started.claude("docs")
    (asking := started.claude("api")).ask()
    client.prefix("a")
    client.shows("SESSION", "◆ permission", "api: pane")
    client.press("\r")
    until(lambda: started.tmux("list-clients", "-F", "#{pane_id}"), asking.pane)
    client.lacks("SESSION")


def test_a_background_job_opens_in_a_new_window(started, client):
    (fake := started.bin / "claude").write_text('#!/bin/sh\necho "asked to $*"\n')
    fake.chmod(0o755)
    started.claude_outside().status("busy", kind="bg", jobId="24cec782")
    (folder := started.config / "jobs/24cec782").mkdir(parents=True)
    (folder / "state.json").write_text(json.dumps({"state": "working", "name": "nightly"}))
    client.prefix("a")
    client.shows("nightly")
    client.press("\r")
    client.shows("asked to attach 24cec782")
