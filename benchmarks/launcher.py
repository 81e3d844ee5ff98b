"""Runs Python with these arguments, and ends standard error with when it started, its seconds and its peak megabytes.

A process is charged with its parent's peak memory, so the parent must be as small as this one.
"""

import os
import sys
import time

started = time.time()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
print(f"\n{started} {time.time() - started} {usage.ru_maxrss / 1024}", end="", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
