"""Runs opscan's command line in this process, since starting Python takes longer than most commands."""

import gc
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from tempfile import TemporaryFile
from unittest.mock import patch

from opscan import cli, parallel

_TEXT = {"encoding": "utf-8", "errors": "surrogateescape"}


def run_in_process(arguments, directory, environment, input=""):
    """Gives what `subprocess.run` would give, and leaves this process as it was."""
    arguments = [os.fspath(argument) for argument in arguments]
    with ExitStack() as stack:
        stdin, stdout, stderr = (stack.enter_context(TemporaryFile("w+", **_TEXT)) for _ in range(3))
        stdin.write(input)
        stdin.seek(0)
        with (
            _working_directory(directory),
            patch.dict(os.environ, {name: os.fspath(value) for name, value in environment.items()}, clear=True),
            # A worker of xdist has threads, so it cannot fork safely.
            patch.object(parallel, "_MOST_PROCESSES", 1),
            _standard_stream("stdin", 0, "r", stdin),
            _standard_stream("stdout", 1, "w", stdout),
            _standard_stream("stderr", 2, "w", stderr),
            _nothing_kept(),
        ):
            status = cli.main(list(arguments))
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, int(status), stdout.read(), stderr.read())


@contextmanager
def _working_directory(directory):
    before = os.getcwd()
    os.chdir(directory)
    try:
        yield
    finally:
        os.chdir(before)


@contextmanager
def _standard_stream(name, descriptor, mode, file):
    """Replaces the descriptor too, because the programs that opscan starts inherit it."""
    before = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with open(descriptor, mode, closefd=False, newline="\n", **_TEXT) as stream, patch.object(sys, name, stream):
            yield
    finally:
        os.dup2(before, descriptor)
        os.close(before)


@contextmanager
def _nothing_kept():
    """Drops what the end of a process would drop. Collecting a tree ends its `git cat-file`."""
    recursion_limit = sys.getrecursionlimit()
    # All that the run makes then stays in the youngest generation, which is quick to collect.
    gc.disable()
    try:
        yield
    finally:
        _clear_caches()
        gc.collect(0)
        gc.enable()
        sys.setrecursionlimit(recursion_limit)


def _clear_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith("opscan."):
            for function in _cached_functions(module):
                function.cache_clear()


@cache
def _cached_functions(module):
    return [value for value in vars(module).values() if hasattr(type(value), "cache_clear")]
