"""`ccmux wait`"""

from argparse import Namespace

from ccmux.actions.waiting import wait_for
from ccmux.cli.context import open_live
from ccmux.sources.base import FinishedJobs
from ccmux.text import clean


def run(arguments: Namespace) -> None:
    jobs = FinishedJobs(id_starts=tuple(filter(None, arguments.sessions)), from_now_on=True)
    live = open_live(arguments, follow=True, jobs=jobs)
    if first := wait_for(live, arguments.sessions, arguments.until, arguments.timeout, for_any=arguments.any):
        print(clean(first))
