"""Follows the directives of a file and its headers.

Code under an open condition is kept, and marked.
"""

from collections.abc import Mapping
from functools import lru_cache

from opscan import limits
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided, require
from opscan.cpp.preprocess.defaults import CONTINUING, OPENING, Default, find_defaults
from opscan.cpp.preprocess.headers import (
    Headers,
    HeaderUse,
    IncludeLine,
    Lookup,
    MissingHeader,
    holds_declarations,
)
from opscan.cpp.preprocess.macro_table import MacroTable
from opscan.cpp.preprocess.macros import BadInvocation, Macro
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.brackets import is_balanced
from opscan.cpp.text.includes import Include, parse_include
from opscan.cpp.text.lexer import BrokenSource, Part, Source
from opscan.tree import Unreadable
from opscan.tree.fence import Outside

_DIRECTIVE_COST = 64  # so many bytes of code are about as much work as one directive

_parse_macro = lru_cache(maxsize=1024)(Macro.parse)


class DoesNotCompile(Exception):
    """The file reaches an `#error`."""


class Allowance:
    """The work that one file may cause, over all the times that it is scanned."""

    def __init__(self) -> None:
        clock = limits.Clock()
        self.text = limits.Budget("preprocessed size", limits.PREPROCESSED_BYTES, "bytes", clock)
        self.tokens = limits.Budget("macro expansion", limits.MACRO_TOKENS, "tokens", clock)
        self.syntax = limits.syntax_budget(clock)
        self.steps = limits.Budget("evaluation", limits.EVALUATION_STEPS, "steps", clock)
        self.variants = limits.Budget("combinations of open conditions", limits.BUILD_VARIANTS)


class _Group:
    """An `#if` whose `#endif` is still to come. A condition of None is one that never holds."""

    def __init__(self, line: int, outer: Condition | None) -> None:
        self.line = line
        self.outer = outer
        self.remaining = outer  # holds if no branch so far was taken


class Preprocessor:
    """Makes one unit. Without a `HeaderUse`, it ignores every `#include`.

    After an exception, `file` and `line` tell where it stopped.
    """

    def __init__(
        self,
        use: HeaderUse | None,
        given: Mapping[str, Macro | None],
        decisions: Decisions,
        allowance: Allowance,
    ) -> None:
        self._use = use
        self._decisions = decisions
        self._allowance = allowance
        self._macros = MacroTable(given, decisions, allowance.tokens)
        self._included_once: dict[str, Condition] = {}  # by real path
        self._unit = Unit()
        self._source_file = ""
        self.file = ""
        self.line = 1

    def run(self, path: str, source: Source) -> Unit:
        self._source_file = path
        self._read(path, source, depth=0)
        return self._unit

    def _read(self, path: str, source: Source, depth: int) -> None:
        for line, names in source.hints.items():
            self._unit.hints[path, line] = names
        groups: list[_Group] = []
        defaults = None
        has_begun = False  # whether the file is past the list of includes at its top
        live: Condition | None = self._macros.context  # None in a dead branch
        for index, part in enumerate(source.parts):
            self.file, self.line = path, part.line
            self._allowance.text.spend(len(part.text) + _DIRECTIVE_COST)
            if part.directive in OPENING:
                groups.append(_Group(part.line, live))
                if len(groups) > limits.NESTING:
                    raise limits.TooDeep()
                if defaults is None:
                    defaults = find_defaults(source.parts)
                if live is not None and index in defaults:
                    self._take_default(defaults[index])
                live = self._enter_branch(groups[-1], part)
            elif part.directive in CONTINUING:
                live = self._enter_branch(_innermost(groups, part), part)
            elif part.directive == "endif":
                live = _innermost(groups, part).outer
                groups.pop()
            elif live is not None:
                self._macros.context = live
                if part.directive in ("include", "include_next"):
                    self._include(part, depth + 1, has_begun)
                else:
                    self._obey(part)
                    has_begun = has_begun or part.directive is None or _defines_function_macro(part)
        if groups:
            raise BrokenSource(groups[-1].line, "this #if has no #endif; is the file cut off?")

    def _take_default(self, default: Default) -> None:
        """Assume that the build does not define the macro, unless it is seen to.

        If builds differ, or a missing header may define it, the macro stays open.
        """
        name = default.name
        if default.is_guard:
            self._macros.assume_not_given(name)
        elif name not in self._macros and not self._unit.missing_headers:
            match self._use.headers.build_values(self._source_file, name) if self._use else [None]:
                case [None]:
                    self._macros.assume_not_given(name)
                case [str(value)] if macro := Macro.parse(f"{name} {value}"):
                    self._macros.assume_given(macro)

    def _enter_branch(self, group: _Group, part: Part) -> Condition | None:
        """Return the condition of the branch that this directive starts, or None if it is dead."""
        before = group.remaining
        if before is None:
            return None
        self._macros.context = before
        holds = self._test(part)
        if isinstance(holds, Open):
            group.remaining = (*before, holds.negated())
            return (*before, holds)
        if holds:
            group.remaining = None
            return before
        return None

    def _test(self, part: Part) -> bool | Open:
        if part.directive == "else":
            return True
        if part.directive in ("if", "elif"):
            return self._test_expression(part)
        name = next(iter(part.text.split()), "")
        is_defined = self._macros.is_defined(name)
        if part.directive in ("ifdef", "elifdef"):
            return is_defined
        if isinstance(is_defined, Open):
            return is_defined.negated()
        return not is_defined

    def _test_expression(self, part: Part) -> bool | Open:
        from opscan.cpp.preprocess.if_expression import evaluate_if  # few definitions have an #if

        def has_header(argument: str) -> bool:
            include = parse_include(argument)
            return bool(self._use and include and self._use.look_up(include, self.file).trusted)

        def expand(code: str) -> str:
            return self._expand(code)[0]

        holds = evaluate_if(part.text.strip(), self._macros, expand, has_header, self._decisions)
        if isinstance(holds, bool | Open):
            return holds
        raise BrokenSource(
            part.line, f"cannot tell whether this #{part.directive} holds: {holds.reason}"
        )

    def _obey(self, part: Part) -> None:
        if part.directive is None:
            self._emit(part)
        elif part.directive in ("define", "undef"):
            self._change_macro(part)
        elif part.directive == "pragma" and part.text.strip() == "once":
            self._included_once[self._real_path(self.file)] = self._macros.context
        elif part.directive == "pragma" and "pop_macro" in part.text:
            raise BrokenSource(part.line, "opscan does not follow #pragma pop_macro")
        elif part.directive == "error" and not self._macros.context:
            raise DoesNotCompile(f"the file does not compile: #error{part.text}")

    def _change_macro(self, part: Part) -> None:
        macro = _parse_macro(part.text)
        if macro is None or (self._use and macro.name in self._use.headers.library.macros):
            return
        if part.directive == "define":
            self._macros.define(macro)
        else:
            self._macros.undefine(macro.name)

    def _expand(self, code: str) -> tuple[str, dict[int, str]]:
        try:
            return self._macros.expand(code)
        except BadInvocation as error:
            # The arguments may have begun in an open branch just above,
            # which has to be decided first.
            if self._unit.spans:
                require(self._unit.spans[-1].condition, ())
            raise BrokenSource(self.line + self._macros.failed_row, str(error)) from None
        except limits.LimitExceeded:
            self.line += self._macros.failed_row
            raise

    def _emit(self, part: Part) -> None:
        code, invoked = self._expand(part.text)
        context = self._macros.context
        # Branches that open or close a bracket cannot stand side by side in one unit.
        if context and not is_balanced(code):
            raise Undecided(context[-1])
        self._unit.add_code(code, self.file, part.line, context, invoked)

    def _real_path(self, path: str) -> str:
        if self._use is None:
            return path
        return self._use.headers.tree.resolve(path)

    def _include(self, part: Part, depth: int, is_amid_code: bool) -> None:
        if self._use is None:
            return
        include = parse_include(part.text)
        if include is None:
            macro = self._expand(part.text)[0].replace(" ", "")
            include = parse_include(macro)
        if include is None:  # Only the build knows which header this macro names.
            include, lookup = Include(macro, is_quoted=True), Lookup()
        else:
            if part.directive == "include_next":
                include = include._replace(is_quoted=False)
            lookup = self._use.look_up(include, self.file)

        place = IncludeLine(include.name, self.file, self.line)
        if lookup.trusted:
            self._read_header(self._use.choose(lookup.trusted, place), self._use.headers, depth)
        elif not lookup.is_external:
            stands_for_code = (
                is_amid_code
                or not holds_declarations(include.name)
                or any(map(self._use.may_hold_library_macro, lookup.doubtful))
            )
            missing = MissingHeader(place, self._unit.row_count, lookup.doubtful, stands_for_code)
            self._use.missing[missing] = None
            self._unit.missing_headers.append(missing)

    def _read_header(self, path: str, headers: Headers, depth: int) -> None:
        if (
            self._included_once
            and (earlier := self._included_once.get(self._real_path(path))) is not None
        ):
            require(earlier, self._macros.context)
            return
        if depth > limits.INCLUDE_DEPTH:
            raise limits.LimitExceeded("include depth", limits.INCLUDE_DEPTH, "files")
        self._unit.headers[path] = None
        including = self.file, self.line
        self.file, self.line = path, 1
        try:
            source = headers.source(path)
        except Outside as error:
            self.file, self.line = including
            raise BrokenSource(self.line, f"this #include {error}") from None
        except Unreadable as error:
            raise BrokenSource(1, str(error)) from None
        self._read(path, source, depth)


def _defines_function_macro(part: Part) -> bool:
    """A header that is included after this may be a list of calls of that macro."""
    macro = _parse_macro(part.text) if part.directive == "define" else None
    return macro is not None and macro.is_function


def _innermost(groups: list[_Group], part: Part) -> _Group:
    if not groups:
        raise BrokenSource(part.line, f"this #{part.directive} has no #if")
    return groups[-1]
