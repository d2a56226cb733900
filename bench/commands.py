"""The commands that take one look."""

import json
import os
import shutil
import sys
import time
from statistics import median

from bench.material import fill, fleet, old_transcripts, started_a_day_ago
from bench.meter import PEERS, Row, timed
from ccmux.demo.scribe import Scribe
from tests.support.repository import Repository
from tests.support.talker import Talker
from tests.support.world import CCMUX, World

RUNS = 9


def in_turn(*commands):
    """The median run of each. Taking turns spreads any disturbance over all of them."""
    rounds = [[timed(*command) for command in commands] for _ in range(RUNS)]
    return [
        runs[0]._replace(seconds=median(run.seconds for run in runs)) for runs in zip(*rounds, strict=True)
    ]


def ratios(rounds):
    """Each time to the last, round by round: the machine's speed changes by more than they differ."""
    within = ([seconds / last for seconds in others] for *others, last in rounds)
    return map(median, zip(*within, strict=True))


def timeline():
    with World() as world:
        fill(claude := world.claude_outside(), 10**8)
        ours, tree = in_turn(
            (world, CCMUX, "timeline", claude.transcript), (world, PEERS / "agents-tree", claude.session_id)
        )
    assert "BY TOOL" in ours.output and "opus" in tree.output
    yield Row(
        "Reading 100 MB whole (`timeline`): time",
        f"{ours.seconds:.2f} s ({tree.seconds / ours.seconds:.1f}× as fast)",
        f"agents-tree {tree.seconds:.2f} s",
    )
    yield Row(
        "The same: peak memory",
        f"{ours.megabytes:.0f} MB",
        f"agents-tree {tree.megabytes:.0f} MB",
    )


def status():
    with World() as alone, World() as crowded:
        for world in (alone, crowded):
            fleet(world.start_tmux(), 20, transcript_size=500_000)
        old_transcripts(crowded)
        few, many = in_turn(*((world, CCMUX, "-S", world.socket, "status") for world in (alone, crowded)))
    assert few.output.count("idle") == many.output.count("idle") == 20
    yield Row(
        "`status`, 20 sessions and 10,000 old transcripts in 500 projects",
        f"{many.seconds:.2f} s ({many.seconds / few.seconds:.2f}×)",
        f"the 20 alone: {few.seconds:.2f} s",
    )


def beside_a_huge_transcript():
    """The hardest case: it is at work, and has not rested since its first line."""
    with World() as small, World() as huge:
        for world in (small, huge):
            claude, *_ = fleet(world.start_tmux(), 20, transcript_size=500_000)
            fill(claude, 4 * 10**8 if world is huge else 0)
            started_a_day_ago(claude)
            claude.prompt()
            claude.call("Bash")
        for words in (("status",), ("show", "project0")):
            few, many = in_turn(*((world, CCMUX, "-S", world.socket, *words) for world in (small, huge)))
            assert "Bash" in few.output and "Bash" in many.output
            yield Row(
                f"`{words[0]}`, 20 sessions, of which one has 400 MB",
                f"{many.seconds:.2f} s ({many.seconds / few.seconds:.2f}×)",
                f"with 1 MB: {few.seconds:.2f} s",
            )


def diff():
    with World() as world:
        shop = Repository.made_at(world.home / "shop")
        shop.git("config", "gc.autoDetach", "false")  # or git would pack them all while the runs are timed
        shop.commit(
            {f"part{number // 50}/file{number}.py": f"number = {number}\n" for number in range(50_000)}
        )
        time.sleep(1)  # or git would distrust the index's times, and read every file
        shop.write(
            {f"part{number}/file{number * 50}.py": "changed = 1\n" for number in range(20)} | {"new": "x\n"}
        )
        shop.git("status")
        os.sync()
        claude = world.start_tmux().claude("shop")
        ccmux = (world, CCMUX, "-S", world.socket)
        commands = (
            (*ccmux, "diff", "shop"),
            (*ccmux, "diff", claude.session_id),
            (*ccmux, "status"),
            (world, shutil.which("git"), "-C", shop.path, "diff"),
        )
        rounds = [[timed(*command) for command in commands] for _ in range(101)]
    patches = [run.output.count("diff --git") for run in rounds[0]]
    assert patches == [21, 21, 0, 20]
    seconds = [[run.seconds for run in runs] for runs in rounds]
    ours, _, start, own = map(median, zip(*seconds, strict=True))
    ratio, by_id = ratios((name - status, by_id - status, git) for name, by_id, status, git in seconds)
    yield Row(
        "`diff`, 50,000 files, of which 20 are changed and one is untracked",
        f"{ours:.3f} s: `status` and {ratio:.2f} times `git diff`; by the session's id, {by_id:.2f} times",
        f"`status` {start:.3f} s; `git diff` {own:.3f} s",
    )


def inbox():
    with World() as world:
        fleet(world.start_tmux(), 19, transcript_size=500_000)
        talker, ccmux = Talker(world, "asking", ["make"] * (RUNS + 1)), (world, CCMUX, "-S", world.socket)
        listing, *runs = in_turn(
            (*ccmux, "status"), (*ccmux, "show", "asking"), (*ccmux, "answer", "asking", "yes")
        )
        assert len(talker.notes) == RUNS
    for name, run in zip(("show", "answer"), runs, strict=True):
        yield Row(
            f"`{name}`, 20 sessions",
            f"{run.seconds:.2f} s ({run.seconds / listing.seconds:.2f}×)",
            f"`status` {listing.seconds:.2f} s",
        )


def search():
    with World() as world:
        for number in range(500):
            scribe = Scribe(world.config, f"/old/{number % 50}")
            scribe.clock = 1e9
            fill(scribe, 2 * 10**6)
            scribe.prompt("Where is the Quokka?" if number % 100 == 7 else "Thanks")
            os.utime(scribe.transcript, (1e9, 1e9))
        ours, grep, listing = in_turn(
            (world, CCMUX, "history", "quokka"),
            (world, shutil.which("grep"), "-rli", "quokka", world.config),
            (world, CCMUX, "history"),
        )
    assert ours.output.count("Quokka") == grep.output.count(".jsonl") == 5
    yield Row(
        "`history WORD`, 1 GB in 500 conversations",
        f"{ours.seconds:.2f} s ({ours.seconds / grep.seconds:.2f}×), {ours.megabytes:.0f} MB",
        f"`grep -rli` {grep.seconds:.2f} s; `history` alone {listing.seconds:.2f} s",
    )


def statusline():
    with World() as world:
        (empty := world.root / "empty.py").touch()
        window = {"used_percentage": 42.3, "resets_at": time.time() + 3000}
        given = {"session_id": "a", "cost": {"total_cost_usd": 1}, "rate_limits": {"five_hour": window}}
        text = json.dumps(given | {"more": "x" * 1300})

        def seconds(*command):
            began = time.perf_counter()
            world.run(*command, input=text, stdin=None)
            return time.perf_counter() - began

        commands = (
            (sys.executable, "-P", "-m", "ccmux", "statusline"),
            (CCMUX, "statusline"),
            (sys.executable, empty),
        )
        rounds = [[seconds(*command) for command in commands] for _ in range(101)]
        ours, _, bare = (median(times) * 1000 for times in zip(*rounds, strict=True))
        ratio, by_script = ratios(rounds)
        assert len(list(world.home.glob(".local/state/ccmux/usage/*"))) == 2
    yield Row(
        "`statusline`, as `doctor` sets it up",
        f"{ours:.1f} ms ({ratio:.2f}×); through pip's script {by_script:.2f}×",
        f"an empty script: {bare:.1f} ms",
    )
