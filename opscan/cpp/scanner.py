"""The door to the C++ stages: what one file registers."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.found import Found, apply_table, combine
from opscan.cpp.opdef.plain import read_plain
from opscan.cpp.opdef.prune import prune
from opscan.cpp.opdef.quick_look import QuickLook
from opscan.cpp.opdef.sdk_headers import SDK
from opscan.cpp.opdef.sdk_headers import is_sdk_header as is_sdk_header
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.headers import BuildValues, Headers, HeaderUse
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.preprocess.variants import Failure, MacroVariants, try_each_header
from opscan.cpp.text.header_search import HeaderSearch, Layout
from opscan.errors import OpscanError
from opscan.facts import FileScan, Problem
from opscan.socs import SocTable
from opscan.tree import Tree

if TYPE_CHECKING:
    from opscan.signature import Signatures

_FRAMES_PER_LEVEL = 16  # of Python's stack, for one level of nesting in the C++


def command_line_macros(
    defines: Iterable[str], undefines: Iterable[str]
) -> dict[str, Macro | None]:
    """Read the arguments of -D and -U. A name that is undefined maps to None."""
    macros: dict[str, Macro | None] = {}
    for definition in defines:
        head, has_value, value = definition.partition("=")
        macro = Macro.parse(f"{head} {value if has_value else 1}")
        if macro is None or not re.fullmatch(r"\w+(\([^()]*\))?", head):
            raise OpscanError(f"{definition!r} is not NAME or NAME=VALUE")
        macros[macro.name] = macro
    for name in undefines:
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise OpscanError(f"{name!r} is not the name of a macro")
        macros[name] = None
    return macros


class Scanner:
    def __init__(
        self,
        tree: Tree,
        table: SocTable,
        include_dirs: Sequence[str],
        macros: dict[str, Macro | None],
        layout: Layout,
        build_values: BuildValues = lambda file, name: [None],
    ) -> None:
        self._tree = tree
        self._table = table
        self._macros = macros
        self.header_search = HeaderSearch(tree, include_dirs, layout)
        self._headers = Headers(tree, self.header_search, SDK, build_values)
        self._quick_look = QuickLook(self._headers)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.NESTING * _FRAMES_PER_LEVEL))

    def scan(self, path: str, is_extension: bool = False) -> FileScan:
        """Return the registrations of a file.

        In an extension module, making a config counts too.
        """
        allowance = Allowance()
        results, names, ambiguity = try_each_header(
            self._headers,
            lambda use: self._find_calls(path, use, allowance, is_extension),
            self._answer_of,
        )
        found = results[0]
        for other in results[1:]:
            found = found._replace(headers=found.headers | other.headers)
        if ambiguity:
            found = found._replace(problems={**found.problems, ambiguity: None})
        return _with_looked_up(apply_table(found, path, self._table), names)

    def is_external(self, name: str) -> bool:
        """Whether the SDK or the system is known to have a header of this name."""
        return self._headers.is_external(name)

    def scan_if_it_may_define(self, path: str) -> FileScan:
        """Scan a source that is most likely something else.

        A quick look for the SDK's macros comes first.
        """
        may_define, names = self._quick_look.look(path)
        scan = self.scan(path) if may_define else FileScan(path)
        return _with_looked_up(scan, names)

    def signatures(self, path: str, config_files: Sequence[str] = ()) -> "Signatures":
        """Return what the definitions of a file accept.

        `config_files` add configs to them at file scope.
        """
        from opscan.cpp.opdef.signature_scan.variants import answer_of, find_signatures

        allowance = Allowance()

        def find(use: HeaderUse) -> "Signatures":
            signatures = find_signatures(
                path, config_files, use, self._macros, allowance, self._table
            )
            if not use.missing and signatures.definitions:
                return signatures
            # Only the scan for SoCs knows what a missing header may hide,
            # or why there is no definition.
            problems = {problem[:2]: problem for problem in signatures.file_problems}
            for file in (path, *config_files):
                problems |= {
                    problem[:2]: problem
                    for problem in self._find_calls(file, use, allowance).problems
                }
            return signatures._replace(file_problems=tuple(sorted(problems.values())))

        results, _, ambiguity = try_each_header(self._headers, find, answer_of)
        if ambiguity:
            return results[0]._replace(file_problems=(*results[0].file_problems, ambiguity))
        return results[0]

    def _find_calls(
        self, path: str, use: HeaderUse, allowance: Allowance, is_extension: bool = False
    ) -> Found:
        """Scan a file with one choice of headers."""
        must_define = (
            not is_extension
            and path.endswith("_def.cpp")
            and bool(self.header_search.host_dir(path))
        )

        def read_unit(unit: Unit, decisions: Decisions) -> Found:
            if (
                is_extension
                or must_define
                or any(word in unit.text for word in sdk.REGISTERING_WORDS)
            ):
                found = _read_unit(unit, decisions, allowance, is_extension)
            elif self.header_search.is_host_code(path):
                found = Found.nothing(unit.headers)
            else:
                # Kernels, plug-ins and tests are full of macros from headers that the tree lacks.
                return Found.nothing(unit.headers)
            if unit.missing_headers:
                from opscan.cpp.opdef.missing_headers import add_hidden_code

                return add_hidden_code(found, unit)
            return found

        variants = MacroVariants(read_unit, _found_from_failure, combine, self._macros, allowance)
        found = variants.explore(path, use)
        if must_define and not (found.types or found.calls or found.problems):
            found = found._replace(problems=self._lack_of_definition(path))
        if use.missing:
            from opscan.cpp.opdef.missing_headers import add_hidden_conditions, name_headers

            found = name_headers(add_hidden_conditions(found), use.missing)
        return found

    def _lack_of_definition(self, path: str) -> dict[Problem, None]:
        """A `_def.cpp` may define nothing only if its OP_ADD is commented out or switched off."""
        text = self._tree.text(path)
        if re.search(rf"\b{sdk.OP_ADD}\s*\(", text):
            return {}
        message = (
            f"found no {sdk.OP_ADD}, so nothing is registered; add it, "
            "unless the file is cut off or a header that was not found hides it"
        )
        return {Problem(path, text.count("\n") + 1, message): None}

    def _answer_of(self, found: Found) -> object:
        """Return what two scans must agree on, whichever headers they read."""
        if not found.compiles:
            return None
        scan = apply_table(found, "", self._table)
        socs = {
            definition.type: {
                (registration.soc, registration.condition)
                for registration in definition.registrations
            }
            for definition in scan.definitions
        }
        return socs, bool(scan.problems)


def _read_unit(unit: Unit, decisions: Decisions, allowance: Allowance, is_extension: bool) -> Found:
    """Find the registrations of one variant. The evaluator runs if the quick reader declines."""
    pruned = prune(unit.text)
    if not is_extension and (found := read_plain(unit, pruned)):
        return found
    # With tree-sitter, the evaluator takes as long to load as 200 plain files take to read.
    from opscan.cpp.opdef.evaluation import evaluate

    return evaluate(unit, pruned, decisions, allowance, is_extension)


def _found_from_failure(failure: Failure) -> Found:
    return Found({}, {}, {failure.problem: None}, {failure.problem.file: None}, failure.compiles)


def _with_looked_up(scan: FileScan, names: Iterable[str]) -> FileScan:
    last_parts = [name.rpartition("/")[2] for name in names]
    return scan._replace(looked_up=tuple(dict.fromkeys([*scan.looked_up, *last_parts])))
