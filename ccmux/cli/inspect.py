"""`ccmux inspect`"""

from argparse import Namespace

from ccmux.cli.output import print_json
from ccmux.model import as_json
from ccmux.monitor.inspection import inspect
from ccmux.render.details import details


def run(arguments: Namespace) -> None:
    session = inspect(arguments.file)
    if arguments.json:
        print_json(as_json(session))
    else:
        print(details(session))
