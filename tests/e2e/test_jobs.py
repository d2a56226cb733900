"""Real background jobs, against Claude Code's own list."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from lab.claude_lab import Lab
from tests.support.world import CCMUX, until

pytestmark = pytest.mark.e2e


def test_jobs_agree_as_they_work_block_finish_stop_and_are_killed():
    with Lab() as lab:
        project = lab.project()

        def start(script):
            said = lab.run("claude", "--bg", f"Go [[ {script} ]]", cwd=project)
            return re.search(r"claude attach (\w+)", said)[1]

        def ccmux(*arguments):
            return lab.run(CCMUX, "-S", str(lab.socket), *arguments)

        def both():
            ours = json.loads(ccmux("status", "--json", "--all"))["sessions"]
            theirs = json.loads(lab.run("claude", "agents", "--json", "--all"))
            return (
                {one["job"]["id"]: (one["job"]["state"], one["pid"]) for one in ours if one["job"]},
                {row["id"]: (row["state"], row.get("pid")) for row in theirs},
            )

        def agree_on(states):
            def is_right(lists):
                return lists[0] == lists[1] and {job: row[0] for job, row in lists[0].items()} == states

            return until(both, is_right, patience=60)[0]

        finishing, stopped, killed = (start(f'hold {name} & say "result: ok"') for name in "abc")
        blocked = start('bash "touch file"')
        lab.wait_hold(*"abc")
        states = {finishing: "working", stopped: "working", killed: "working", blocked: "blocked"}
        agree_on(states)

        lab.release("a")
        ccmux("wait", finishing, "--timeout", "60")
        lab.run("claude", "stop", stopped)
        rows = agree_on(states := states | {finishing: "done", stopped: "stopped"})

        # With its supervisor gone too, nothing respawns it.
        os.kill(json.loads((lab.config / "daemon.lock").read_text())["pid"], signal.SIGKILL)
        os.kill(rows[killed][1], signal.SIGKILL)
        assert agree_on(states | {killed: "failed"})[killed] == ("failed", None)


def test_wait_and_notifications_outlast_a_jobs_start_and_a_move_to_the_background():
    with Lab() as lab:
        ccmux, heard = [CCMUX, "-S", str(lab.socket)], lab.root / "heard"
        heard.touch()
        lab.tmux("set", "-g", "@ccmux-notify-command", f'echo "$CCMUX_EVENT" >> {heard}')
        lab.run(*ccmux, "start")
        pane = lab.start_claude()
        pane.prompt("Go [[ agent reviewer { hold review }; say launched ]]")
        pane.wait_reply("launched")
        waits = [subprocess.Popen([*ccmux, "wait", "webapp", "--timeout", "90"], env=lab.env)]
        until(Path(f"/proc/{waits[0].pid}/wchan").read_text, lambda function: "poll" in function)
        pane.keys("Left")
        until(lambda: len(lab.api.seen("hold", name="review")), 2, patience=60)
        said = lab.run("claude", "--bg", "Go [[ hold job ]]", cwd=lab.project())
        job = re.search(r"claude attach (\w+)", said)[1]
        waits.append(subprocess.Popen([*ccmux, "wait", job, "--timeout", "90"], env=lab.env))
        lab.wait_hold("job")
        lab.settle()
        assert ([wait.poll() for wait in waits], heard.read_text()) == ([None, None], "")
        lab.release("review")
        lab.release("job")
        assert [wait.wait(60) for wait in waits] == [0, 0]
        until(lambda: heard.read_text().split(), ["finished", "finished"])
