"""The command `hbulk` that the wheel puts on the path.

It is not in the package hbulk, since importing that would load pyarrow at every start.
"""

import os
import signal
import sys

PROGRAM = os.path.join(os.path.dirname(__file__), "hbulk", "program", "bin", "hbulk")


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])
