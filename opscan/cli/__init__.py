"""The command line. Only this package prints or exits."""

import errno
import gc
import io
import os
import signal
import sys
from contextlib import suppress

from opscan.cli import usual_calls
from opscan.cli.output import Exit, say
from opscan.errors import OpscanError
from opscan.report.plain import printable

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)


class _Terminated(BaseException):
    """Raised for SIGTERM and SIGHUP, so that workers and programs are ended on the way out."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def _raise_terminated(signal_number: int, _frame: object) -> None:
    raise _Terminated(signal_number)


def _prepare_process() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Paths in lists, configs and includes are UTF-8,
        # and must equal those on disk in any locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(200_000)  # a run is short, and makes many objects that all stay
    if sys.stderr is None:  # It is closed, so the caller wants no messages.
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup sets it
            signal.signal(number, _raise_terminated)


def run() -> None:
    """The program: `main`, with the signals, the streams and the end of its process."""
    _prepare_process()
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "stdout is closed")
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except _Terminated as terminated:
        # Whoever sent the signal must see that it ended the process.
        signal.signal(terminated.signal_number, signal.SIG_DFL)
        signal.raise_signal(terminated.signal_number)
        status = 128 + terminated.signal_number
    except BrokenPipeError:
        status = Exit.CLOSED_PIPE
    except OSError as error:
        message = f"error: {error.strerror or error}"
        if error.filename:
            message += f": {error.filename}"
        elif error.errno in _CANNOT_WRITE:
            message = f"error: cannot write the output: {error.strerror}"
        with suppress(OSError):  # stderr may be on the same full disk
            sys.stderr.write(printable(message) + "\n")
        status = Exit.BAD_INPUT
    os._exit(status)  # all is written, and taking the model apart would add a twentieth to the run


def main(arguments: list[str]) -> int:
    """Runs one command, and turns its errors into a line and an exit code.

    An OSError is left to the caller, since it may mean that the streams cannot be written.
    """
    try:
        if (status := usual_calls.answer(arguments)) is not None:
            return status
        from opscan.cli.group import run_command

        return run_command(arguments)
    except OpscanError as error:
        say(f"error: {error}")
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except OSError:
        raise
    except Exception:
        sys.excepthook(*sys.exc_info())
        say("error: this is a fault in opscan; please report it")
        return Exit.CRASH
