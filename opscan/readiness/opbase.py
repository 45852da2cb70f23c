"""What is known of a build's opbase: whether it has the call, and its table of archs."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.files import Fact
from opscan.builds.soc_table import ARCH_VARIABLES, table_in_cmake
from opscan.cmake.lexer import tokens
from opscan.config import CONFIG_FILE
from opscan.cpp.opdef import sdk
from opscan.cpp.text.comments import blank_comments
from opscan.model import Repository
from opscan.readiness.needs import Gap, Need, Question
from opscan.socs import SocTable
from opscan.tree.paths import join

HEADER = Question("opbase", "opbase has op_arch_helper.h")
TABLE = Question("table", "the SoC table agrees with opbase's")

_CHECKOUTS = ("third_party/opbase", "third_party/ops-base")  # where builds fetch it to
_INCLUDE_DIRS = ("include", "pkg_inc")
_TABLE_SOURCE = "src/op_common/op_host/util/op_arch_helper.cpp"
_PIN_VARIABLE = re.compile(r"OPBASE_\w*(?:TAG|COMMIT)\w*")
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_TABLE_ROW = re.compile(
    r"""
    \{ \s* [\w:]* \b (?P<arch> DAV_\w+ ) \s* , \s*      # {Ops::Base::DAV_2201,
    \{ (?P<socs> [^{}]* ) \}                            # {"ascend910b", "ascend910_93"}
    """,
    re.VERBOSE,
)


class Disagreement(NamedTuple):
    """An arch to which the tree's table and opbase's give different SoCs."""

    arch: str
    dropped: tuple[str, ...]  # the tree's SoCs of the arch that opbase surely does not register
    added: tuple[str, ...]  # the SoCs that only opbase gives to the arch
    gap: Gap


class Opbase:
    def __init__(self, repository: Repository, build: Build) -> None:
        self._repository = repository
        self._build = build

    def check_header(self) -> Need:
        if self._checkout:
            return self._check_checkout(self._checkout)
        if self._pin is None:
            return HEADER.unknown(
                "the build pins no opbase, "
                f"so the installed SDK must have {sdk.ARCH_HELPER_HEADER}",
            )
        summary = f"opbase is pinned at {self._pin.value}, and is not checked out in the tree"
        command = f"git cat-file -e {self._pin.value}:include/{sdk.ARCH_HELPER_HEADER}"
        message = (
            "the opbase that is pinned here must have op_arch_helper.h; "
            f"in a clone of it, run `{command}`"
        )
        gap = Gap(self._pin.file, self._pin.line, message, subject="opbase", is_certain=False)
        return HEADER.with_gaps([gap], summary)

    def _check_checkout(self, checkout: str) -> Need:
        for directory in _INCLUDE_DIRS:
            if self._repository.tree.is_file(f"{checkout}/{directory}/{sdk.ARCH_HELPER_HEADER}"):
                return HEADER.ready(f"{checkout} has it")
        summary = f"the opbase in {checkout} has no op_arch_helper.h"
        place = self._pin or Fact("", self._build.files.top, 1)
        message = (
            f"{summary}, so a call of {sdk.BY_ARCH} does not compile; "
            "use a later opbase that has it"
        )
        return HEADER.with_gaps([Gap(place.file, place.line, message, subject="opbase")], summary)

    @cached_property
    def _pin(self) -> Fact[str] | None:
        top = self._build.runs.open_top
        for call in top.calls("set", "fetchcontent_declare", "externalproject_add"):
            match [word.text for word in call.arguments]:
                case [name, value, *_] if call.name == "set" and _PIN_VARIABLE.fullmatch(name):
                    return Fact(value, call.file, call.line)
                case [name, *values] if name.lower() == "opbase" and "GIT_TAG" in values[:-1]:
                    return Fact(values[values.index("GIT_TAG") + 1], call.file, call.line)
        return None

    @cached_property
    def _checkout(self) -> str | None:
        """The copy of opbase in the tree.

        One at another commit than the pinned one tells nothing.
        """
        tree = self._repository.tree
        for name in _CHECKOUTS:
            checkout = join(self._build.directory, name)
            if not any(tree.is_directory(f"{checkout}/{directory}") for directory in _INCLUDE_DIRS):
                continue
            head = self._build.files.text(f"{checkout}/.git/HEAD").strip()
            if (
                head
                and self._pin
                and _COMMIT.fullmatch(self._pin.value)
                and not head.startswith(self._pin.value)
            ):
                continue
            return checkout
        return None

    @cached_property
    def _cmake_table(self) -> SocTable | None:
        """The table by which the build's CMake finds the arch of a SoC, if it has one."""
        return table_in_cmake(self._repository.tree, self._build.directory)

    @property
    def _table_file(self) -> str:
        return join(self._build.directory, ARCH_VARIABLES)

    @cached_property
    def _source_table(self) -> Fact[Mapping[str, list[str]]] | None:
        """The SoCs of each arch, as opbase's own source gives them."""
        if self._checkout is None:
            return None
        file = f"{self._checkout}/{_TABLE_SOURCE}"
        code = blank_comments(self._build.files.text(file))
        rows = list(_TABLE_ROW.finditer(code))
        if not rows:
            return None
        socs = {row["arch"].lower(): re.findall(r'"([^"]*)"', row["socs"]) for row in rows}
        return Fact(socs, file, code.count("\n", 0, rows[0].start()) + 1)

    @cached_property
    def _table(self) -> SocTable:
        """opbase's table: from its source, or else the shipped one with what opscan.toml says."""
        if self._source_table:
            return SocTable({}, {}).with_archs(self._source_table.value, self._source_table.file)
        return SocTable.shipped().with_archs(self._repository.config.archs, CONFIG_FILE)

    def check_table(self, archs: Collection[str] | None = None) -> Need:
        """Compare the tables on these archs, or else on all."""
        differing = [arch for arch in self.disagreements if archs is None or arch in archs]
        if differing:
            gaps = [self.disagreements[arch].gap for arch in differing]
            return TABLE.with_gaps(gaps, f"they differ on {', '.join(differing)}")
        if self._source_table:
            return TABLE.ready(f"it agrees with {self._source_table.file}")
        doubt = "the build's opbase is not in the tree"
        if self._cmake_table:
            doubt = f"it agrees with the table that opscan ships, but {doubt}"
        return TABLE.unknown(
            f"{doubt}, and early versions lack some archs; "
            f"if its table is not what `opscan socs` shows, set [archs] in {CONFIG_FILE}",
        )

    @cached_property
    def disagreements(self) -> dict[str, Disagreement]:
        if self._cmake_table is None and self._source_table is None:
            return {}
        own_table = self._cmake_table or self._repository.table
        return {found.arch: found for found in self._compare(own_table)}

    def _compare(self, own_table: SocTable) -> Iterator[Disagreement]:
        for arch in sorted({*own_table.archs, *self._table.archs}):
            own = own_table.socs_of(arch)
            registered = self._table.socs_of(arch)
            is_foreign = not own and not any(soc in own_table for soc in registered)
            if is_foreign or set(own) == set(registered):
                continue
            lacking = [soc for soc in own if soc not in registered]
            dropped = tuple(soc for soc in lacking if self._is_surely_lacking(soc, arch))
            added = tuple(soc for soc in registered if soc not in own)
            gap = self._table_gap(arch, own, is_certain=bool(dropped or added))
            yield Disagreement(arch, dropped, added, gap)

    def _is_surely_lacking(self, soc: str, arch: str) -> bool:
        """A SoC that the shipped table has never heard of may only be newer than that table."""
        if self._source_table or arch in self._repository.config.archs:
            return True
        return self._table.find_soc(soc) is not None

    def _table_gap(self, arch: str, own: tuple[str, ...], is_certain: bool) -> Gap:
        registered = self._table.socs_of(arch)
        file, line = self._table_file, self._line_naming(own or registered)
        remedy = f"give {arch} the same SoCs here"
        lines: tuple[str, ...] = ()
        if self._source_table is None:
            remedy += f", or if your opbase agrees with this table, add to {CONFIG_FILE}"
            lines = _as_toml(arch, own)
        elif self._cmake_table is None:
            file, line = self._source_table.file, self._source_table.line
            remedy = f"so that opscan answers as opbase does, add to {CONFIG_FILE}"
            lines = _as_toml(arch, registered)
        message = (
            f"{arch} is {_listed(own)} in this tree, "
            f"and {_listed(registered)} in opbase, which registers; {remedy}"
        )
        return Gap(file, line, message, lines, arch, is_certain)

    def _line_naming(self, socs: Collection[str]) -> int:
        for token in tokens(self._build.files.text(self._table_file)):
            if set(token.text.split(";")).intersection(socs):
                return token.line
        return 1


def _listed(socs: tuple[str, ...]) -> str:
    return " and ".join(socs) or "no SoC"


def _as_toml(arch: str, socs: tuple[str, ...]) -> tuple[str, str]:
    quoted = ", ".join(f'"{soc}"' for soc in socs)
    return "[archs]", f"{arch} = [{quoted}]"
