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
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.headers import Headers, Library
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance, DoesNotCompile, Preprocessor
from opscan.cpp.preprocess.variants import explore
from opscan.cpp.text.header_search import HeaderSearch, Layout
from opscan.cpp.text.lexer import BrokenSource, Source, lex
from opscan.errors import OpscanError
from opscan.facts import FileScan, Problem
from opscan.socs import SocTable
from opscan.tree import Tree, Unreadable

if TYPE_CHECKING:
    from opscan.signature import Signatures

INTERNAL_ERROR = "internal error in opscan"
_FRAMES_PER_LEVEL = 16  # of Python's stack, for one level of nesting in the C++
_SDK = Library(sdk.FILE_SCOPE_MACROS, (*sdk.FILE_SCOPE_MACROS, sdk.BY_NAME), sdk.declares_registry, sdk.may_provide)


def command_line_macros(defines: Iterable[str], undefines: Iterable[str]) -> dict[str, Macro | None]:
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
        layout: Layout | None = None,
    ) -> None:
        if layout:
            self.header_search = HeaderSearch(tree, include_dirs, layout)
        self._tree = tree
        self._table = table
        self._macros = macros
        self._headers = Headers(tree, include_dirs, _SDK)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.NESTING * _FRAMES_PER_LEVEL))

    def scan(self, path: str, is_extension: bool = False) -> FileScan:
        """Return the registrations of a file. In an extension module, making a config counts too."""
        text = ""
        try:
            text = self._tree.text(path)
            source = lex(text)
            allowance = Allowance()
            found = explore(
                lambda decisions: self._scan_variant(path, source, decisions, allowance, is_extension),
                combine,
                allowance.variants,
            )
        except BrokenSource as error:
            found = Found.failure(path, error.line, error)
        except (Unreadable, limits.LimitExceeded) as error:
            found = Found.failure(path, 1, error)
        except OpscanError:
            raise
        except Exception as error:  # one odd file must not take the answers for all others with it
            found = Found.failure(path, 1, Exception(f"{INTERNAL_ERROR}: {error!r}; please report it with this file"))
        scan = apply_table(found, path, self._table)
        if not (scan.definitions or scan.problems or is_extension) and _must_define(path) and sdk.OP_ADD not in text:
            message = (
                f"found no {sdk.OP_ADD}; the file is cut off, or a macro from a header that was not found hides it"
            )
            return scan._replace(problems=(Problem(scan.file, text.count("\n") + 1, message),))
        return scan

    def scan_if_it_may_define(self, path: str) -> FileScan:
        """Scan a source that is most likely something else. A quick look for the SDK's macros comes first."""
        try:
            if self._tree.exists(path) and self._headers.mentions_definition(path, self._tree.read(path)):
                return self.scan(path)
        except Unreadable:
            return self.scan(path)
        return FileScan(path)

    def signatures(self, path: str, config_files: Sequence[str] = ()) -> "Signatures":
        """Return what the definitions of a file accept. `config_files` add configs to them at file scope."""
        from opscan.signature import Signatures

        return Signatures(file_problems=(Problem(path, 1, "opscan cannot evaluate signatures"),))

    def _scan_variant(
        self, path: str, source: Source, decisions: Decisions, allowance: Allowance, is_extension: bool
    ) -> Found:
        preprocessor = Preprocessor(self._headers, self._macros, decisions, allowance)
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
            return Found.nothing(unit.headers)
        pruned = prune(unit.text)
        if not is_extension and (found := read_plain(unit, pruned)):
            return found
        # With tree-sitter, the evaluator takes as long to load as 200 plain files take to read.
        from opscan.cpp.opdef.evaluation import evaluate

        return evaluate(unit, pruned, decisions, allowance, is_extension)


def _must_define(path: str) -> bool:
    return path.endswith("_def.cpp") and "/op_host/" in f"/{path}"
