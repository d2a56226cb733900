"""Run the benchmarks, and print a Markdown table."""

import argparse
import os
import platform
import subprocess
import sys
from functools import partial

from bench import builds, commands, dashboard, guest, hosts, idle, load, opencode, sidebar, size

BENCHMARKS = {
    "latency": load.latency,
    "idle": idle.cost,
    "sidebar": sidebar.cost,
    "polling": guest.polling,
    "growth": guest.server_growth,
    "jump": guest.jump_key,
    "codex": guest.codex_spinners,
    "opencode": opencode.growth,
    "ssh": hosts.latency,
    "hosts": hosts.growth,
    "large": size.large_transcript,
    "events": size.million_events,
    "timeline": commands.timeline,
    "load": load.two_hundred_panes,
    "status": commands.status,
    "huge": commands.beside_a_huge_transcript,
    "inbox": commands.inbox,
    "diff": commands.diff,
    "statusline": commands.statusline,
    "search": commands.search,
    "dashboard": dashboard.speed,
}


def isolate():
    """The peers scan every process, and forks are counted by pid: so only our own may be in sight."""
    if os.getpid() != 1:
        user = ["--map-root-user"] if os.geteuid() else []
        namespaces = ["--pid", "--fork", "--kill-child", "--mount-proc", "--net"]
        os.execvp("unshare", ["unshare", *user, *namespaces, sys.executable, *sys.orig_argv[1:]])
    if child := os.fork():  # process 1 stays behind to reap orphans
        while (ended := os.wait())[0] != child:
            pass
        sys.exit(os.waitstatus_to_exitcode(ended[1]))


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument(
        "--beside",
        metavar="CCMUX",
        help=f"compare with another build's command instead, in any of {', '.join(builds.COMPARISONS)}",
    )
    arguments = parser.parse_args()
    benchmarks = BENCHMARKS
    if arguments.beside:
        benchmarks = {name: partial(run, arguments.beside) for name, run in builds.COMPARISONS.items()}
    names = arguments.names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    isolate()
    tmux = subprocess.check_output(["tmux", "-V"], text=True).strip()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {tmux}\n")
    print("| Measure | ccmux | Beside it |\n|---|---|---|")
    for name in names:
        for row in benchmarks[name]():
            print("|", " | ".join(row), "|", flush=True)


main()
