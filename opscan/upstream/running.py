"""Runs a build so that nothing of it outlives an opscan that is told to end."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_SECONDS_TO_CLEAN_UP = 3.0


def run_build(command: Sequence[str], directory: str) -> int:
    """Gives the exit status.

    The build gets a session of its own, so that one signal reaches all that it starts.
    """
    process = None
    try:
        with _interruptions_put_off():
            process = subprocess.Popen(command, cwd=directory, start_new_session=True)
        return process.wait()
    except BaseException:
        if process:
            _end_all(process)
        raise


@contextmanager
def _interruptions_put_off() -> Iterator[None]:
    """A signal inside Popen would lose the process. Blocking it would block it in the build too."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():  # No other thread is interrupted.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(number)):
                handlers[number] = signal.signal(number, lambda got, _frame: received.append(got))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for got in received:
            signal.raise_signal(got)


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
