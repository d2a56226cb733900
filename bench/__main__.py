"""Run the benchmarks, and print a Markdown table."""

import argparse
import os
import platform
import subprocess
import sys

from bench import commands, dashboard, idle, load, size

BENCHMARKS = {
    "latency": load.latency,
    "idle": idle.cost,
    "large": size.large_transcript,
    "events": size.million_events,
    "timeline": commands.timeline,
    "load": load.two_hundred_panes,
    "status": commands.status,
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
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    isolate()
    tmux = subprocess.check_output(["tmux", "-V"], text=True).strip()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {tmux}\n")
    print("| Measure | ccmux | Beside it | Target | Result |\n|---|---|---|---|---|")
    for name in names:
        for *cells, is_met in BENCHMARKS[name]():
            print("|", " | ".join([*cells, "met" if is_met else "**missed**"]), "|", flush=True)


main()
