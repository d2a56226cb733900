"""`ccmux inspect`"""

import time
from argparse import Namespace

from ccmux.cli.output import print_json
from ccmux.engine.engine import with_label
from ccmux.model.session import as_json
from ccmux.render.details import details
from ccmux.sources.registry import agent_for_file


def run(arguments: Namespace) -> None:
    session = with_label(agent_for_file(arguments.file).open_archive(()).inspect(arguments.file))
    if arguments.json:
        print_json(as_json(session))
    else:
        print(details(session, time.time()))
