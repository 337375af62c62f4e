"""The `stlc` command."""

import signal
import sys

from . import _native


def _main() -> int:
    # Python would only note a Ctrl-C, and act on it once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["stlc", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(_main())
