import sys

from ccmux.cli import main

sys.exit(main())
