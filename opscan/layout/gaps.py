"""Places that may hide operators: unreadable directories, broken links and sparse checkouts."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from opscan.config import CONFIG_FILE
from opscan.cpp.opdef import sdk
from opscan.facts import Problem
from opscan.layout.directories import (
    DEFINITION_SUFFIX,
    NOT_HOST_CODE,
    Layout,
    directory_name,
    is_experimental,
)
from opscan.tree import Kind, Unreadable
from opscan.tree.paths import is_within, join
from opscan.tree.suffixes import SOURCE_SUFFIXES

_ONLY_SHARED_CODE = ("inc", "include", "stub")  # These are large, and hold no operators.
_OP_ADD = f"{sdk.OP_ADD}(".encode()
_SPARSE_REMEDY = "run `git sparse-checkout disable`, or ask about a commit, as --rev HEAD does"


class Gaps:
    def __init__(self, layout: Layout) -> None:
        self._tree = layout.tree
        self._layout = layout

    def in_tree(
        self, experimental: bool | None = None, with_vendored: bool = False
    ) -> list[Problem]:
        """What may hide whole operators. Every answer about all operators must carry these."""
        survey = self._layout.survey(experimental, with_vendored)
        problems = [*survey.unlisted, *map(self._broken_link, survey.broken_links)]
        absent = [
            path for path in self.absent_operators if experimental in (None, is_experimental(path))
        ]
        if absent:
            others = f" and {len(absent) - 1} more" if len(absent) > 1 else ""
            message = f"this sparse checkout leaves out this operator{others}; {_SPARSE_REMEDY}"
            problems.append(Problem(absent[0], 1, message))
        return problems

    def below(self, path: str) -> list[Problem]:
        """Like `in_tree`, for the operators below a directory."""
        return [problem for problem in self.in_tree() if is_within(problem.file, path)]

    def in_operator(self, directory: str) -> list[Problem]:
        """What may hide the definition of an operator whose directory is there."""
        layout = self._layout
        problems: list[Problem] = []
        for host in layout.host_dirs(directory):
            problems += layout.unlisted(host, NOT_HOST_CODE)
        if not layout.links and not self._left_out:
            return problems
        for host in layout.host_dirs(directory):
            links = self._broken_links_in(host, directory_name(directory))
            problems += [
                self._broken_link(link) for link in links if not layout.is_configured_out(link)
            ]
        for host in layout.host_names:
            if host in self._left_out.get(directory, ()):
                message = (
                    f"this sparse checkout leaves out files of this directory; {_SPARSE_REMEDY}"
                )
                problems.append(Problem(join(directory, host), 1, message))
        return problems

    def in_shared_code(self, experimental: bool | None) -> list[Problem]:
        """Warnings for operators in a directory such as common/, which is not searched."""
        layout = self._layout
        warnings = []
        for shared in layout.survey(experimental).shared_code_dirs:
            if layout.is_configured_out(shared):
                continue
            for directory in self._with_host_code_below(shared):
                if layout.first_skipped(directory) and (file := self._definition_in(directory)):
                    message = (
                        f"an operator in {shared}/ is not counted; to count it, "
                        f'add operator-dirs = ["{directory}"] under [layout] in {CONFIG_FILE}'
                    )
                    warnings.append(Problem(file, 1, message))
        return warnings

    def _with_host_code_below(self, shared: str) -> Iterator[str]:
        layout = self._layout
        waiting = [shared]
        while waiting:
            directory = waiting.pop()
            names = layout.entries(directory)[0]
            if directory != shared and any(host in names for host in layout.host_names):
                yield directory
            others = [name for name in names if name not in layout.part_names]
            below = [join(directory, name) for name in others if name not in _ONLY_SHARED_CODE]
            waiting += [path for path in below if not layout.is_skipped(path)]

    def _definition_in(self, directory: str) -> str | None:
        """The first source of its host directories that looks like a definition."""
        for host in self._layout.host_dirs(directory):
            for file in self._layout.files(host, NOT_HOST_CODE, SOURCE_SUFFIXES):
                with suppress(Unreadable):
                    if file.endswith(DEFINITION_SUFFIX) or _OP_ADD in self._tree.read(file):
                        return file
        return None

    def why_absent(self, name: str) -> str | None:
        """Why an operator of that name or path is not on disk, if a gap explains it."""
        for path in self.absent_operators:
            if name in (path, path.rpartition("/")[2]):
                return f"this sparse checkout leaves out {path}; {_SPARSE_REMEDY}"
        for link in self._layout.survey().broken_links:
            if name in (link, link.rpartition("/")[2]):
                return f"{link}: {self._broken_link(link).message}"
        if unlisted := self._layout.survey().unlisted:
            return f"it may be in {unlisted[0].file}, but {unlisted[0].message}"
        return None

    @cached_property
    def absent_operators(self) -> list[str]:
        """The operator directories of which a sparse checkout has no part."""
        layout = self._layout
        return sorted(
            path
            for path in self._left_out
            if not layout.parts_of(path) and not layout.first_skipped(path)
        )

    @cached_property
    def _left_out(self) -> dict[str, set[str]]:
        """For each operator directory, its parts from which files are left out."""
        parts: dict[str, set[str]] = {}
        for file in self._tree.left_out():
            names = file.split("/")[:-1]
            # A host directory decides, since a category may have the name of another part.
            for wanted in (self._layout.host_names, self._layout.part_names):
                depth = next((depth for depth, name in enumerate(names) if name in wanted), None)
                if depth is not None:
                    parts.setdefault("/".join(names[:depth]) or ".", set()).add(names[depth])
                    break
        return parts

    def _broken_links_in(self, host: str, operator_name: str) -> list[str]:
        """The links that may hide a definition. None does if the usual file is there."""
        layout = self._layout
        if host in layout.links and self._tree.kind(host) is Kind.BROKEN_LINK:
            return [host]
        if self._tree.has_entry(f"{host}/{operator_name}{DEFINITION_SUFFIX}"):
            return []
        links = []
        for link in layout.links:
            name = link.rpartition("/")[2]
            may_define = name.endswith(SOURCE_SUFFIXES) or (
                "." not in name and name not in NOT_HOST_CODE
            )
            # The scanner itself reports a definition file that it cannot read.
            if is_within(link, host) and may_define and not name.endswith(DEFINITION_SUFFIX):
                links.append(link)
        return list(filter(layout.dangles, links))

    def _broken_link(self, link: str) -> Problem:
        message = (
            f"this link leads to {self._tree.resolve(link)}, "
            "which does not exist, so it may hide a definition; "
            f"fix the link, or add it to skip-dirs in {CONFIG_FILE}"
        )
        return Problem(link, 1, message)
