"""Run a command, and write its cost to a file: `launcher.py FILE COMMAND...`.

Linux counts the memory of a process's parent into its peak, so the parent must be as small as this one.
"""

import os
import sys
import time

began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:  # noqa: PTH123 - pathlib would add to the memory
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
