from functools import partial

from tests.support.terminal import Terminal
from tests.support.world import until


def test_the_popup_opens_jumps_and_closes(started, client):
    started.claude("docs")
    (asking := started.claude("api")).ask()
    client.prefix("a")
    client.shows("SESSION", "◆ permission", "api: request")
    client.press("\r")
    until(lambda: started.tmux("list-clients", "-F", "#{pane_id}"), asking.pane)
    client.lacks("SESSION")


def test_a_background_job_opens_in_a_new_window(started, client):
    (fake := started.bin / "claude").write_text('#!/bin/sh\necho "asked to $*"\n')
    fake.chmod(0o755)
    started.claude_outside().status("busy", kind="bg", jobId="24cec782")
    started.job("24cec782", state="working", name="nightly")
    client.prefix("a")
    client.shows("nightly")
    client.press("\r")
    client.shows("asked to attach 24cec782")


def test_the_client_that_opened_the_popup_is_the_one_that_jumps(started, client):
    claude = started.claude(pane=started.new_pane("new-session", "-d", "-s", "other"))
    client.prefix("a")
    client.shows("webapp: conversation")
    bystander = Terminal(started, "tmux", "-S", started.socket, "attach-session", "-t", "main")
    bystander.shows("[main]")
    activity = partial(started.tmux, "list-clients", "-F", "#{client_activity}")
    until(lambda: bystander.press(" ") or set(activity().split()), lambda times: len(times) == 2)
    client.press("\r")
    until(lambda: started.tmux("list-clients", "-t", claude.pane, "-F", "#{client_name}"), client.name)
