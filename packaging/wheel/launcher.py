"""The `framepick` command of the wheel.

The program finds its libraries by their place beside it, so it has to stay in the package's folder.
This module is outside the package, since importing that would load NumPy and FFmpeg for nothing.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    package = os.path.join(os.path.dirname(__file__), "framepick")
    # Tells the dynamic linker the program's folder where there is no /proc, as in a chroot.
    os.environ["LD_ORIGIN_PATH"] = package
    os.execv(os.path.join(package, "framepick"), sys.argv)
