"""Runs opscan with a pseudo-terminal for its output."""

import contextlib
import os
import pty
import re
import subprocess
import sys

from tests.support.tree import ENVIRONMENT


def run_on_terminal(tree, *arguments, columns=120):
    reader, terminal = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "COLUMNS": str(columns)}
    command = [sys.executable, "-m", "opscan", *arguments]
    with subprocess.Popen(command, cwd=tree.root, env=environment, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux tells that the other end is closed
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    return shown.decode()


def lines_on_terminal(tree, *arguments, **options):
    """Without the colours."""
    return re.sub(r"\x1b\[[\d;]*m", "", run_on_terminal(tree, *arguments, **options)).splitlines()
