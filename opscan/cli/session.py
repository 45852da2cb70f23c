"""What all commands share: their common options, their output, and the meaning of their exit codes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.report.plain import printable

if TYPE_CHECKING:
    from opscan.repo.operator import Operator
    from opscan.repo.repository import Repository

F = TypeVar("F", bound=Callable[..., Any])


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
    sys.stderr.write(printable(message) + "\n")


def warn(problems: Iterable[Problem]) -> None:
    for each in sorted(set(problems)):
        say(f"{each.file}:{each.line}: warning: {each.message}")


def emit(text: str) -> None:
    sys.stdout.write(text)


def emit_lines(lines: Iterable[str]) -> None:
    emit("".join(printable(line) + "\n" for line in lines))


def on_terminal() -> bool:
    return sys.stdout.isatty()


class Session:
    def __init__(self, root: str | None, defines: Iterable[str], undefines: Iterable[str], lenient: bool) -> None:
        self._root, self._defines, self._undefines, self.lenient = root, defines, undefines, lenient

    @cached_property
    def repository(self) -> Repository:
        from opscan.parallel import Runner
        from opscan.repo.repository import Repository
        from opscan.report.progress import TerminalProgress

        progress = None
        if sys.stderr.isatty():
            progress = click.get_current_context().with_resource(TerminalProgress(sys.stderr))
        return Repository(self._root, self._defines, self._undefines, Runner(len(os.sched_getaffinity(0)), progress))

    def directory(self, typed: str) -> str:
        """A directory that the user named, from the root."""
        path = self.repository.layout.locate(typed)
        if path is None or not os.path.isdir(self.repository.absolute(path)):
            raise OpscanError(f"{typed} is not a directory")
        return path

    def conclude(self, problems: Iterable[Problem], status: Exit = Exit.DONE) -> Exit:
        """Reports the problems that the answer could depend on, and gives the exit code."""
        reported = sorted({*problems, *self.repository.layout.problems})
        for each in reported:
            say(f"{each.file}:{each.line}: {'warning' if self.lenient else 'problem'}: {each.message}")
        if self.lenient or not reported:
            return status
        say("opscan: the answer may be incomplete (--lenient accepts it as it is)")
        return Exit.INCOMPLETE

    def conclude_for(
        self, operators: Iterable[Operator], status: Exit = Exit.DONE, more: Iterable[Problem] = ()
    ) -> Exit:
        """Like `conclude`, for an answer that rests on these operators' SoCs."""
        operators = list(operators)
        warn(arch.as_problem() for operator in operators for arch in operator.unknown_archs)
        return self.conclude([*more, *(problem for each in operators for problem in each.problems)], status)


def with_session(command: Callable[..., Exit]) -> Callable[..., Exit]:
    """Adds the options of every command, and passes them on as one Session."""

    @click.option("--root", metavar="DIR", help="The repository. Default: the nearest with opscan.toml or .git.")
    @click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Take a macro as defined.")
    @click.option("-U", "undefines", multiple=True, metavar="NAME", help="Take a macro as not defined.")
    @click.option("--lenient", is_flag=True, help="Warn of what cannot be decided, and do not exit 3.")
    @wraps(command)
    def wrapper(
        root: str | None, defines: tuple[str, ...], undefines: tuple[str, ...], lenient: bool, **own: Any
    ) -> Exit:
        root = root or click.get_current_context().find_root().params.get("root")
        return command(Session(root, defines, undefines, lenient), **own)

    return wrapper


def experimental_option(command: F) -> F:
    return click.option("--experimental", is_flag=True, help="Ask about experimental/, not the built-in tree.")(command)


def covers_both_trees(command: F) -> F:
    """Accepts --experimental all the same, so that a script can pass it to every command."""
    return click.option("--experimental", is_flag=True, hidden=True, expose_value=False)(command)


def change_options(command: F) -> F:
    listed = click.option(
        "-f", "--file", "list_file", metavar="FILE", help="The changed files, one a line, from the root; - for stdin."
    )
    return listed(click.option("--base", metavar="REF", help="Ask git what changed since HEAD left REF.")(command))


def precise_option(command: F) -> F:
    help = "Take the operators that `opscan affected` finds, and test each on the CI SoCs that it registers."
    return click.option("--precise", is_flag=True, help=help)(command)


def module_ext_option(hidden: bool = False) -> Callable[[F], F]:
    help = "Answer from the OP_NAME_*_def.cpp files of this directory alone."
    return click.option("--module-ext", metavar="DIR", hidden=hidden, help=help)


def format_option(*formats: str) -> Callable[[F], F]:
    return click.option(
        "--format", "form", type=click.Choice(formats), default=formats[0], help="The form of the output."
    )


def complete_soc(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from opscan.socs import SocTable

    return [soc for soc in SocTable.shipped().socs if soc.startswith(typed)]


def soc_option(help: str, name: str = "soc", **settings: Any) -> Callable[[F], F]:
    return click.option("--soc", name, metavar="SOC", help=help, shell_complete=complete_soc, **settings)
