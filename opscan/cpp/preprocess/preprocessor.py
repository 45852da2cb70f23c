"""The preprocessor: local headers, macros and `#if`. Code under an open condition is kept, and marked."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided, require, settle
from opscan.cpp.preprocess.headers import Headers, included_name, is_system_header
from opscan.cpp.preprocess.macros import BadInvocation, Expander, Macro
from opscan.cpp.preprocess.unit import Span, Unit
from opscan.cpp.text.lexer import LITERAL, BrokenSource, Part, Source, words
from opscan.tree import Unreadable

_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_HAS_INCLUDE = re.compile(r'\b__has_include\s*\(\s*("[^"]*"|<[^>]*>)\s*\)')
_NOT_DEFINED = re.compile(r"\s*!\s*defined\b[\s(]*(\w+)[\s)]*")
_OPENING = frozenset({"if", "ifdef", "ifndef"})
_CONTINUING = frozenset({"elif", "elifdef", "elifndef", "else"})
_FEW_MACROS = 100  # searching for each of so many is quicker than splitting the code into words
_DIRECTIVE_COST = 64  # bytes of code that are about as much work as one directive

_BUILT_IN = {"_Pragma": Macro("_Pragma", "text", "")}
_parse_macro = lru_cache(maxsize=1024)(Macro.parse)


class DoesNotCompile(Exception):
    """The file reaches an `#error`."""


class Allowance:
    """The work that one file may cause, over all the times it is scanned."""

    def __init__(self) -> None:
        self.clock = clock = limits.Clock()
        self.text = limits.Budget("preprocessed size", limits.PREPROCESSED_BYTES, "bytes", clock)
        self.tokens = limits.Budget("macro expansion", limits.MACRO_TOKENS, "tokens", clock)
        self.steps = limits.Budget("evaluation", limits.EVALUATION_STEPS, "steps", clock)
        self.variants = limits.Budget("combinations of open conditions", limits.BUILD_VARIANTS)


class _Binding(NamedTuple):
    macro: Macro | None  # None: known to be undefined
    condition: Condition = ()


class _Group:
    """An `#if` whose `#endif` is still to come."""

    def __init__(self, line: int, outer: Condition | None) -> None:
        self.line, self.outer = line, outer
        self.remaining = outer  # holds if no branch so far was taken; None if one surely was


class Preprocessor:
    """Makes one unit. After an exception, `file` and `line` tell where it stopped."""

    def __init__(
        self, headers: Headers | None, given: Mapping[str, Macro | None], decisions: Decisions, allowance: Allowance
    ) -> None:
        self._headers, self._decisions, self._allowance = headers, decisions, allowance
        given = {**_BUILT_IN, **given}
        self._macros = {name: _Binding(macro) for name, macro in given.items()}
        self._expandable = {name for name, macro in given.items() if macro}
        self._expander = Expander(self._lookup, allowance.tokens)
        self._included_once: dict[str, Condition] = {}
        self._unit = Unit()
        self._pieces: list[str] = []
        self._rows = 0
        self._context: Condition = ()
        self.file, self.line = "", 1

    def run(self, path: str, source: Source) -> Unit:
        self._read(path, source, depth=0)
        self._unit.text = "".join(self._pieces)
        return self._unit

    def _read(self, path: str, source: Source, depth: int) -> None:
        self._unit.hints.update({(path, line): names for line, names in source.hints.items()})
        groups: list[_Group] = []
        live: Condition | None = self._context
        for index, part in enumerate(source.parts):
            self.file, self.line = path, part.line
            self._allowance.text.spend(len(part.text) + _DIRECTIVE_COST)
            if part.directive in _OPENING:
                groups.append(_Group(part.line, live))
                if len(groups) > limits.NESTING:
                    raise limits.TooDeep()
                if live is not None and (name := _given_default(part, source.parts[index + 1])):
                    self._macros.setdefault(name, _Binding(None))
                live = self._enter_branch(groups[-1], part)
            elif part.directive in _CONTINUING or part.directive == "endif":
                if not groups:
                    raise BrokenSource(part.line, f"this #{part.directive} has no #if")
                live = groups.pop().outer if part.directive == "endif" else self._enter_branch(groups[-1], part)
            elif live is not None:
                self._context = live
                self._obey(part, depth)
        if groups:
            raise BrokenSource(groups[-1].line, "this #if has no #endif; is the file cut off?")

    def _enter_branch(self, group: _Group, part: Part) -> Condition | None:
        before = group.remaining
        if before is None:
            return None
        self._context = before
        holds = self._test(part)
        if isinstance(holds, Open):
            group.remaining = (*before, holds.negated())
            return (*before, holds)
        group.remaining = None if holds else before
        return before if holds else None

    def _test(self, part: Part) -> bool | Open:
        directive, expression = part.directive or "", part.text.strip()
        if directive == "else":
            return True
        if directive.endswith("def"):
            defined = self._is_defined(expression.split()[0] if expression else "")
            if directive.endswith("ndef"):
                return defined.negated() if isinstance(defined, Open) else not defined
            return defined
        # Names of their own keep these two operators, and what follows them, from being expanded.
        results: dict[str, bool | Open] = {}

        def stand_in(result: bool | Open) -> str:
            results[name := f"__opscan_{len(results)}"] = result
            return name

        def masked(code: str) -> str:
            code = _DEFINED.sub(lambda match: stand_in(self._is_defined(match[1] or match[2])), code)
            return _HAS_INCLUDE.sub(lambda match: stand_in(self._find(match[1]) is not None or Open.of(match[0])), code)

        def value_of(name: str) -> int | Open:
            return results.get(name, 0 if name in self._macros else Open.of(name))

        from opscan.cpp.preprocess.if_expression import evaluate_if  # few files have an #if, and this loads tree-sitter

        expanded = masked(self._expand(masked(expression))[0])  # a macro may bring a `defined` of its own
        holds = evaluate_if(expanded, value_of, self._decisions, self._context)
        if isinstance(holds, bool | Open):
            return holds
        if not any(isinstance(value_of(name), Open) for name in words(expanded)):
            raise BrokenSource(part.line, f"cannot tell whether this #{directive} holds: {holds.reason}")
        return settle(Open.of(expression, compound=True), self._decisions, self._context)

    def _is_defined(self, name: str) -> bool | Open:
        if name in self._macros:
            return self._lookup(name) is not None
        return name == "__cplusplus" or settle(Open.of(f"defined({name})"), self._decisions, self._context)

    def _lookup(self, name: str) -> Macro | None:
        binding = self._macros.get(name)
        if binding is None:
            return None
        require(binding.condition, self._context)
        return binding.macro

    def _obey(self, part: Part, depth: int) -> None:
        if part.directive is None:
            self._emit(part)
        elif part.directive in ("include", "include_next"):
            self._include(part.text, depth + 1)
        elif part.directive in ("define", "undef"):
            macro = _parse_macro(part.text)
            if macro is not None and macro.name not in sdk.FILE_SCOPE_MACROS:
                self._macros[macro.name] = _Binding(macro if part.directive == "define" else None, self._context)
                self._expandable.add(macro.name)
        elif part.directive == "pragma" and part.text.strip() == "once":
            self._included_once[self._real_path(self.file)] = self._context
        elif part.directive == "pragma" and "pop_macro" in part.text:
            raise BrokenSource(part.line, "opscan does not follow #pragma pop_macro")
        elif part.directive == "error" and not self._context:
            raise DoesNotCompile(f"the file does not compile: #error{part.text}")

    def _expand(self, code: str) -> tuple[str, dict[int, str]]:
        if len(self._expandable) < _FEW_MACROS and not any(name in code for name in self._expandable):
            return code, {}
        try:
            return self._expander.expand(code, names) if (names := self._expandable & words(code)) else (code, {})
        except BadInvocation as error:
            for term in self._unit.spans[-1].condition if self._unit.spans else ():
                require([term], ())
            raise BrokenSource(self.line + self._expander.row, str(error)) from None
        except limits.LimitExceeded:
            self.line += self._expander.row
            raise

    def _emit(self, part: Part) -> None:
        code, invoked = self._expand(part.text)
        if self._context:
            self._unit.is_conditional = True
            if not _is_balanced(code):  # such branches cannot stand side by side in one unit
                raise Undecided(self._context[-1])
        self._unit.macro_at.update({self._rows + row: name for row, name in invoked.items()})
        self._unit.spans.append(Span(self._rows, self.file, part.line, self._context))
        self._pieces.append(code)
        self._rows += code.count("\n")

    def _real_path(self, path: str) -> str:
        return self._headers.tree.resolve(path) if self._headers else path

    def _find(self, argument: str) -> str | None:
        included = included_name(argument)
        if included is None or self._headers is None or sdk.declares_registry(included[0]):
            return None
        return self._headers.find(*included, self.file)

    def _include(self, argument: str, depth: int) -> None:
        if included_name(argument) is None:
            argument = self._expand(argument)[0].replace(" ", "")
        path = self._find(argument)
        if path is None or self._headers is None:
            name, _ = included_name(argument) or (argument, True)
            if not sdk.may_provide(name) and not is_system_header(name):
                self._unit.missing_headers.append((self._rows, name))
            return
        if (earlier := self._included_once.get(self._real_path(path)) if self._included_once else None) is not None:
            require(earlier, self._context)
            return
        if depth > limits.INCLUDE_DEPTH:
            raise limits.LimitExceeded("include depth", limits.INCLUDE_DEPTH, "files")
        self._unit.headers[path] = None
        self.file, self.line = path, 1
        try:
            source = self._headers.source(path)
        except Unreadable as error:
            raise BrokenSource(1, str(error)) from None
        self._read(path, source, depth)


def _given_default(opening: Part, following: Part) -> str | None:
    """The macro of an include guard, or of `#ifndef X` and `#define X default`. The build is taken not to set it."""
    negated = _NOT_DEFINED.fullmatch(opening.text) if opening.directive == "if" else None
    name = opening.text.strip() if opening.directive == "ifndef" else negated and negated[1]
    macro = _parse_macro(following.text) if following.directive == "define" else None
    return name if macro is not None and macro.name == name else None


def _is_balanced(code: str) -> bool:
    depth = 0
    for mark in re.findall(rf"{LITERAL}|[(){{}}]", code):
        depth += (mark in "({") - (mark in ")}")
        if depth < 0:
            return False
    return depth == 0
