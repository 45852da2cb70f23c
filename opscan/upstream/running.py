"""Runs a build so that nothing of it outlives an opscan that is told to end."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

_SECONDS_TO_CLEAN_UP = 3.0


def run_build(command: Sequence[str], directory: str) -> int:
    """Gives the exit status.

    The build gets a session of its own, so that one signal reaches all that it starts.
    """
    process = subprocess.Popen(command, cwd=directory, start_new_session=True)
    try:
        return process.wait()
    except BaseException:
        _end_all(process)
        raise


def _end_all(leader: "subprocess.Popen[bytes]") -> None:
    # Once the whole group has ended, a signal to it fails:
    # with ESRCH on Linux, and maybe EPERM on macOS.
    with suppress(ProcessLookupError, PermissionError):
        try:
            os.killpg(leader.pid, signal.SIGTERM)
            deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
            while time.monotonic() < deadline:
                time.sleep(0.02)
                leader.poll()
                os.killpg(leader.pid, 0)
        finally:
            os.killpg(leader.pid, signal.SIGKILL)
