"""How a command answers: results on stdout, messages on stderr, and an exit code."""

import sys
from collections.abc import Iterable
from enum import IntEnum

from opscan.facts import Problem
from opscan.report.plain import printable


class Exit(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    CRASH = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def say(message: str) -> None:
    """A line for the person at the terminal, never part of the result."""
    sys.stdout.flush()
    text = printable(message)
    if sys.stderr.isatty():
        from opscan.report.wrapping import terminal_width, wrapped

        text = "\n".join(wrapped(text, terminal_width()))
    sys.stderr.write(text + "\n")


def warn(problems: Iterable[Problem]) -> None:
    for problem in sorted(set(problems)):
        say(f"{problem.file}:{problem.line}: warning: {problem.message}")


def emit(text: str) -> None:
    sys.stdout.write(text)


def emit_lines(lines: Iterable[str]) -> None:
    emit("".join(printable(line) + "\n" for line in lines))


def on_terminal() -> bool:
    return sys.stdout.isatty()
