"""One run of a command: its repository, and how the problems that it met decide the exit code."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from opscan.cli.output import Exit, say, warn
from opscan.errors import OpscanError
from opscan.facts import Problem

if TYPE_CHECKING:
    from opscan.definitions.operator import Operator
    from opscan.lookup.roots import Asked, Root
    from opscan.model import Repository


class Session:
    def __init__(
        self,
        roots: Sequence[str],
        rev: str | None = None,
        defines: Iterable[str] = (),
        undefines: Iterable[str] = (),
        lenient: bool = False,
    ) -> None:
        self._roots = roots
        self.rev = rev
        self._defines = defines
        self._undefines = undefines
        self.lenient = lenient
        self._cleanup = ExitStack()

    def close(self) -> None:
        """Erases the line of progress, so that an error is not printed behind it."""
        self._cleanup.close()

    @property
    def repository(self) -> Repository:
        return self._repositories[0]

    @cached_property
    def roots(self) -> list[Root]:
        from opscan.lookup.roots import Root

        if len(self._roots) < 2:
            return [Root(self.repository)]
        return list(map(Root, self._repositories, self._roots))

    @cached_property
    def _repositories(self) -> list[Repository]:
        from opscan.model import Repository, open_tree
        from opscan.parallel import Runner, usable_cores

        progress = None
        if sys.stderr.isatty():
            from opscan.report.progress import TerminalProgress

            progress = self._cleanup.enter_context(TerminalProgress(sys.stderr))
        runner = Runner(usable_cores(), progress)
        trees = [open_tree(root, self.rev) for root in self._roots] or [open_tree(None, self.rev)]
        return [Repository(tree, self._defines, self._undefines, runner) for tree in trees]

    def ask(
        self,
        names: Sequence[str],
        experimental: bool,
        *,
        with_vendored: bool = False,
        needs_definitions: bool = True,
    ) -> list[Asked]:
        """The named operators of each root. With no names, all of one tree."""
        from opscan.definitions.emptiness import require_definitions, require_operators
        from opscan.lookup.roots import Asked

        if names:
            from opscan.lookup.names_in_roots import find_in_roots

            return find_in_roots(self.roots, names, experimental)
        asked = []
        for root in self.roots:
            inventory = root.repository.inventory
            # One root of several may well have no experimental/.
            tree = None if root.label else experimental
            (require_definitions if needs_definitions else require_operators)(inventory, tree)
            warn(root.located(inventory.gaps.in_shared_code(experimental)))
            operators, hidden = inventory.census(experimental, with_vendored)
            asked.append(Asked(root, operators, {}, hidden))
        return asked

    def soc(self, typed: str) -> str:
        """The SoC that a question is about."""
        from opscan.lookup.soc_names import asked_soc

        soc = asked_soc(self._repositories, typed)
        if not any(soc in repository.table for repository in self._repositories):
            say(
                f"warning: {soc} is registered, but is not in the SoC table; "
                "if it is real, add it to extra-socs"
            )
        return soc

    def socs_of_arch(self, typed: str) -> set[str]:
        """Those that the table of any root gives it."""
        tables = [repository.table for repository in self._repositories]
        arch = max(tables, key=lambda table: len(table.archs)).parse_arch(typed)
        return {soc for table in tables for soc in table.socs_of(arch)}

    def directory(self, typed: str) -> str:
        """A directory that the user named, from the root."""
        path = self.repository.layout.locate_to_read(typed)
        if path is None or not self.repository.tree.is_directory(path):
            raise OpscanError(f"{typed} is not a directory")
        return path

    def conclude(self, problems: Iterable[Problem], status: Exit = Exit.DONE) -> Exit:
        """Reports the problems that the answer could depend on, and gives the exit code."""
        reported = sorted(set(problems))
        label = "warning" if self.lenient else "problem"
        for problem in reported:
            place = f"{problem.file}:{problem.line}" if problem.line else problem.file
            say(f"{place}: {label}: {problem.message}")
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

    def conclude_asked(
        self, asked: Sequence[Asked], status: Exit = Exit.DONE, more: Iterable[Problem] = ()
    ) -> Exit:
        """Like `conclude_for`, for several roots. The problems in `more` name their root."""
        for root, operators, *_ in asked:
            archs = (arch for operator in operators for arch in operator.unknown_archs)
            warn(root.located(arch.as_problem() for arch in archs))
        return self.conclude([*more, *(p for each in asked for p in each.problems)], status)
