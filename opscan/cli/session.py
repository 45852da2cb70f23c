"""One run of a command: its repository, and how the problems that it met decide the exit code."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from opscan.cli.output import Exit, say, warn
from opscan.errors import OpscanError
from opscan.facts import Problem

if TYPE_CHECKING:
    from opscan.definitions.inventory import Census
    from opscan.definitions.operator import Operator
    from opscan.model import Repository


class Session:
    def __init__(
        self,
        root: str | None,
        rev: str | None = None,
        defines: Iterable[str] = (),
        undefines: Iterable[str] = (),
        lenient: bool = False,
    ) -> None:
        self._root = root
        self.rev = rev
        self._defines = defines
        self._undefines = undefines
        self.lenient = lenient
        self._cleanup = ExitStack()

    def close(self) -> None:
        """Erases the line of progress, so that an error is not printed behind it."""
        self._cleanup.close()

    @cached_property
    def repository(self) -> Repository:
        from opscan.model import Repository, open_tree
        from opscan.parallel import Runner, usable_cores

        progress = None
        if sys.stderr.isatty():
            from opscan.report.progress import TerminalProgress

            progress = self._cleanup.enter_context(TerminalProgress(sys.stderr))
        runner = Runner(usable_cores(), progress)
        return Repository(open_tree(self._root, self.rev), self._defines, self._undefines, runner)

    def census(self, experimental: bool, with_vendored: bool = False) -> Census:
        """All operators of a tree, which must have definitions.

        One that is passed over gets a warning.
        """
        from opscan.definitions.emptiness import require_definitions

        inventory = self.repository.inventory
        require_definitions(inventory, experimental)
        warn(inventory.gaps.in_shared_code(experimental))
        return inventory.census(experimental, with_vendored)

    def soc(self, typed: str) -> str:
        """The SoC that a question is about."""
        from opscan.lookup.soc_names import asked_soc

        soc = asked_soc(self.repository, typed)
        if soc not in self.repository.table:
            say(
                f"warning: {soc} is registered, but is not in the SoC table; "
                "if it is real, add it to extra-socs"
            )
        return soc

    def directory(self, typed: str) -> str:
        """A directory that the user named, from the root."""
        path = self.repository.layout.locate(typed)
        if path is None or not self.repository.tree.is_directory(path):
            raise OpscanError(f"{typed} is not a directory")
        return path

    def conclude(self, problems: Iterable[Problem], status: Exit = Exit.DONE) -> Exit:
        """Reports the problems that the answer could depend on, and gives the exit code."""
        reported = sorted(set(problems))
        label = "warning" if self.lenient else "problem"
        for problem in reported:
            say(f"{problem.file}:{problem.line}: {label}: {problem.message}")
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
        problems = [problem for operator in operators for problem in operator.problems]
        return self.conclude([*more, *problems], status)
