"""Scans one file: once, or once for each way in which its open conditions matter."""

import re
import sys
from collections.abc import Iterable, Sequence

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.plain import read_plain
from opscan.cpp.opdef.prune import prune
from opscan.cpp.opdef.recorder import Call
from opscan.cpp.preprocess.conditions import Decisions, Undecided, describe, either
from opscan.cpp.preprocess.headers import Headers
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance, DoesNotCompile, Preprocessor
from opscan.cpp.text.lexer import BrokenSource, Source, lex
from opscan.errors import OpscanError
from opscan.facts import Definition, FileScan, Problem, Registration, UnknownArch
from opscan.socs import SocTable, is_arch_name
from opscan.tree import Tree, Unreadable

INTERNAL_ERROR = "internal error in opscan"
_FRAMES_PER_LEVEL = 16  # of Python's stack, for one level of nesting in the C++


def command_line_macros(defines: Iterable[str], undefines: Iterable[str]) -> dict[str, Macro | None]:
    macros: dict[str, Macro | None] = {}
    for definition, is_defined in [*((each, True) for each in defines), *((each, False) for each in undefines)]:
        head, has_value, value = definition.partition("=")
        macro = Macro.parse(f"{head} {value if has_value else 1}")
        if macro is None or not re.fullmatch(
            r"\w+(\([^()]*\))?" if is_defined else r"\w+", head if is_defined else definition
        ):
            raise OpscanError(f"{definition!r} is not {'NAME or NAME=VALUE' if is_defined else 'the name of a macro'}")
        macros[macro.name] = macro if is_defined else None
    return macros


class Scanner:
    def __init__(
        self, tree: Tree, table: SocTable, include_dirs: Sequence[str], macros: dict[str, Macro | None]
    ) -> None:
        self._tree, self._table, self._macros = tree, table, macros
        self.headers = Headers(tree, include_dirs)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.NESTING * _FRAMES_PER_LEVEL))

    def scan(self, path: str, is_extension: bool = False) -> FileScan:
        """The registrations of a file. In an extension module, configs count too."""
        text = ""
        try:
            text = self._tree.text(path)
            found = self._explore(path, lex(text), {}, Allowance(), is_extension)
        except BrokenSource as error:
            found = Found.failure(path, error.line, error)
        except (Unreadable, limits.LimitExceeded) as error:
            found = Found.failure(path, 1, error)
        except OpscanError:
            raise
        except Exception as error:  # one odd file must not take the answers for all others with it
            found = Found.failure(path, 1, Exception(f"{INTERNAL_ERROR}: {error!r}; please report it with this file"))
        scan = self._apply_table(path, found)
        if not (scan.definitions or scan.problems or is_extension) and _must_define(path) and sdk.OP_ADD not in text:
            message = (
                f"found no {sdk.OP_ADD}; the file is cut off, or a macro from a header that was not found hides it"
            )
            return scan._replace(problems=(Problem(scan.file, text.count("\n") + 1, message),))
        return scan

    def scan_if_it_may_define(self, path: str) -> FileScan:
        """For a source that is most likely something else: looks for the SDK's macros before it does any real work."""
        try:
            if self._tree.exists(path) and self.headers.mentions_definition(path, self._tree.read(path)):
                return self.scan(path)
        except Unreadable:
            return self.scan(path)
        return FileScan(path)

    def _explore(
        self, path: str, source: Source, decisions: Decisions, allowance: Allowance, is_extension: bool
    ) -> Found:
        allowance.variants.spend()
        try:
            return self._scan_variant(path, source, decisions, allowance, is_extension)
        except Undecided as undecided:
            atom = undecided.atom
        if atom.text in decisions:
            raise BrokenSource(1, f"cannot tell what the file does for each value of {atom.text}; give it with -D")
        first, second = (
            self._explore(path, source, {**decisions, atom.text: holds}, allowance, is_extension)
            for holds in (True, False)
        )
        if first.compiles != second.compiles:  # a build that reaches an #error is no build
            first, second = (each if each.compiles else Found({}, {}, {}, each.headers) for each in (first, second))
        return Found(
            second.types | first.types,
            {call: either(atom, first.calls.get(call), second.calls.get(call)) for call in first.calls | second.calls},
            first.problems | second.problems,
            first.headers | second.headers,
            first.compiles,
        )

    def _scan_variant(
        self, path: str, source: Source, decisions: Decisions, allowance: Allowance, is_extension: bool
    ) -> Found:
        preprocessor = Preprocessor(self.headers, self._macros, decisions, allowance)
        try:
            unit = preprocessor.run(path, source)
        except BrokenSource as error:
            return Found.failure(preprocessor.file, error.line, error)
        except DoesNotCompile as error:
            return Found.failure(preprocessor.file, preprocessor.line, error, compiles=False)
        except limits.LimitExceeded as error:
            if decisions:
                raise
            return Found.failure(preprocessor.file, preprocessor.line, error)
        if not is_extension and not _must_define(path) and not any(word in unit.text for word in sdk.REGISTERING_WORDS):
            return Found({}, {}, {}, unit.headers)
        pruned = prune(unit.text)
        if not is_extension and (found := read_plain(unit, pruned)):
            return found
        from opscan.cpp.opdef.evaluation import (
            evaluate,  # with tree-sitter, it takes as long to load as 200 plain files
        )

        return evaluate(unit, pruned, decisions, allowance, is_extension)

    def _apply_table(self, path: str, found: Found) -> FileScan:
        problems = list(found.problems)
        definitions = []
        calls: dict[str, list[Call]] = {name: [] for name, _ in found.types}
        for call in found.calls:
            calls.setdefault(call.type, []).append(call)
        for name, own in calls.items():
            registrations, unknown_archs = [], []
            for call in own:
                condition = found.calls[call]
                is_arch = call.kind == "arch" or (call.kind == "hint" and is_arch_name(call.name))
                arch = call.name.lower() if is_arch else None
                soc = self._table.find_soc(call.name) if call.kind == "hint" else call.name
                socs = self._table.socs_of(arch) if arch else (soc,) if soc is not None else ()
                via = call.via
                file = call.file
                registrations += [Registration(each, arch, file, call.line, describe(condition), via) for each in socs]
                if not socs and call.kind == "hint":
                    problems.append(
                        Problem(file, call.line, f"the comment names {call.name}, which is not in the SoC table")
                    )
                elif not socs and arch:
                    unknown_archs.append(UnknownArch(arch, file, call.line))
            has_op_add = (name, True) in found.types
            file, line = found.types.get((name, has_op_add), (path, 1))
            definitions.append(
                Definition(
                    path,
                    line if file == path else 1,
                    name,
                    tuple(registrations),
                    tuple(unknown_archs),
                    has_op_add,
                )
            )
        headers = tuple(each for each in found.headers if each != path)
        return FileScan(path, tuple(definitions), tuple(sorted(problems)), headers)


def _must_define(path: str) -> bool:
    return path.endswith("_def.cpp") and "/op_host/" in f"/{path}"
