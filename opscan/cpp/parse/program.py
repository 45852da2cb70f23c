"""The declarations of a unit, found by name."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

from tree_sitter import Node

from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.library_names import LibraryNames
from opscan.cpp.parse.syntax import Declarator
from opscan.cpp.parse.types import C_ARRAY, Type
from opscan.cpp.text.literals import words

Path = tuple[str, ...]

# Among the words that code reaches, this stands for a `this` that has no `->` after it.
BARE_THIS = "(this)"
_BARE_THIS = re.compile(r"\bthis\b(?!\s*->)")


def signature_of(parameters: Iterable[Type]) -> tuple[object, ...]:
    kinds = (one.argument(0)._replace(pointer=True) if one.name == C_ARRAY else one for one in parameters)
    return tuple((one.name, one.pointer, one.reference, *(each.name for each in one.arguments)) for one in kinds)


class Declared:
    """Something with a name, in a namespace or class."""

    def __init__(self, name: str, scope: Path, node: Node) -> None:
        self.name, self.scope, self.node = name, scope, node

    @cached_property
    def code(self) -> str:
        return syntax.text(self.node)

    @cached_property
    def words(self) -> set[str]:
        return words(self.code)


class Function(Declared):
    def __init__(self, name: str, scope: Path, node: Node, declarator: Declarator, template: Node | None) -> None:
        super().__init__(name, scope, node)
        self.returns, self.template = declarator.type, template
        self.parameter_list = declarator.parameters
        self.body = node.child_by_field_name("body") if node.type == "function_definition" else None
        self.prototypes: list[Function] = []  # which may hold the defaults, and `virtual`

    @cached_property
    def parameters(self) -> list[Declarator]:
        own = syntax.parameters(self.parameter_list)
        for prototype in self.prototypes:
            pairs = zip(own, prototype.parameters, strict=True)
            own = [mine if mine.value else mine._replace(value=theirs.value) for mine, theirs in pairs]
        return own

    @cached_property
    def is_variadic(self) -> bool:
        return syntax.is_variadic(self.parameter_list)

    @property
    def signature(self) -> tuple[object, ...]:
        """Tells overloads apart, however the parameters' types are qualified."""
        return signature_of(each.type for each in self.parameters)

    def with_defaults_of(self, overridden: Function) -> Function:
        """A virtual call takes its default arguments from the method that it names."""
        if overridden is self or not any(each.value for each in overridden.parameters):
            return self
        twin = copy.copy(self)
        pairs = zip(self.parameters, overridden.parameters, strict=True)
        twin.parameters = [mine._replace(value=theirs.value) for mine, theirs in pairs]
        return twin

    @property
    def is_virtual(self) -> bool:
        return any(syntax.has_specifier(each.node, "virtual") for each in (self, *self.prototypes))


class Variable(Declared):
    """A global, a static member or a field."""

    def __init__(self, name: str, scope: Path, node: Node, declarator: Declarator) -> None:
        super().__init__(name, scope, node)
        self.declarator = declarator


class Enumerator(Declared):
    def __init__(self, name: str, scope: Path, node: Node, base: Node | None, offset: int) -> None:
        super().__init__(name, scope, node)
        self.base, self.offset = base, offset  # its value is that of the last `= base`, plus the offset


class Alias(Declared):
    def __init__(self, name: str, scope: Path, node: Node, type: Type) -> None:
        super().__init__(name, scope, node)
        self.type = type


class Class(Declared):
    def __init__(self, name: str, scope: Path, node: Node, template: Node | None) -> None:
        super().__init__(name, scope, node)
        self.path, self.template = (*scope, name), template
        self.bases: list[syntax.Name] = []
        self.fields: list[Variable] = []
        self.inherits_constructors = False
        self.imported_names: set[str] = set()  # by `using Base::name`


class Loose:
    """Code outside any function that declares nothing that opscan knows: a macro call, or a syntax error."""

    def __init__(self, code: str, row: int, scope: Path, is_broken: bool) -> None:
        self.code, self.row, self.scope, self.is_broken = code, row, scope, is_broken
        self.last_row = row + code.rstrip().count("\n")

    @cached_property
    def words(self) -> set[str]:
        return words(self.code)


class _Scoped(Protocol):
    scope: Path


D = TypeVar("D", bound=_Scoped)


def visible(table: Mapping[str, Sequence[D]], path: Path, scope: Path, anywhere: bool) -> list[D]:
    """What a possibly qualified name means from within a scope. `anywhere` stands in for `using` directives."""
    candidates = table.get(path[-1])
    if not candidates:
        return []
    qualifier = path[:-1]
    if qualifier[:1] == ("",):
        qualifier, scope = qualifier[1:], ()
    for depth in range(len(scope), -1, -1):
        if found := [each for each in candidates if each.scope == scope[:depth] + qualifier]:
            return found
    return [each for each in candidates if anywhere and each.scope[len(each.scope) - len(qualifier) :] == qualifier]


class Program:
    def __init__(self, library: LibraryNames) -> None:
        self.library = library
        self.values: dict[str, list[Declared]] = {}  # functions, variables and enumerators
        self.types: dict[str, list[Class | Alias]] = {}
        self.classes: dict[Path, Class] = {}
        self.loose: list[Loose] = []
        self.imports: list[Path] = []  # `using a::b` is ("a", "b"), and `using namespace a` is ("a", "*")
        self.namespace_aliases: dict[str, Path] = {}
        self.template_parameters: set[str] = set()

    def unaliased(self, path: Path) -> Path:
        is_aliased = len(path) > 1 and path[0] in self.namespace_aliases
        return (*self.namespace_aliases[path[0]], *path[1:]) if is_aliased else path

    def values_before(self, name: str, use: Node) -> dict[str, list[Declared]]:
        """A table for `visible`. Outside a class, a name does not mean what is declared further down."""

        def is_known(each: Declared) -> bool:
            declarations = [each, *each.prototypes] if isinstance(each, Function) else [each]
            return each.scope in self.classes or any(one.node.start_point <= use.start_point for one in declarations)

        named = self.values.get(name, [])
        return {name: list(filter(is_known, named)) if len(named) > 1 else named}

    def imported(self, path: Path) -> list[Declared]:
        """What a name may mean through a `using` anywhere in the unit."""
        wanted = [(*self.unaliased(each)[:-1], *path) for each in self.imports if each[-1] in ("*", path[0])]
        return [
            each
            for name in wanted
            for each in self.values.get(path[-1], ())
            if (*each.scope, each.name)[-len(name) :] == name
        ]

    def functions(self) -> Iterator[Function]:
        return (each for named in self.values.values() for each in named if isinstance(each, Function))

    def variables(self) -> Iterator[Variable]:
        return (each for named in self.values.values() for each in named if isinstance(each, Variable))

    def members(self, of: Class, name: str) -> list[Declared]:
        return [each for each in self.values.get(name, ()) if each.scope == of.path]

    @cached_property
    def _mentions(self) -> dict[str, set[str]]:
        """The words that using a name may bring into play. Namesakes are merged, which errs on the safe side."""
        mentions: dict[str, set[str]] = {}
        for named in self.values.values():
            for each in named:
                bare_this = {BARE_THIS} if _BARE_THIS.search(each.code) else set()
                mentions.setdefault(each.name, set()).update(each.words, bare_this)
        for typed in self.types.values():
            for kind in typed:
                if isinstance(kind, Class):
                    implied = [base.path[-1] for base in kind.bases]
                    implied += (word for field in kind.fields for word in field.words)
                    mentions.setdefault(kind.name, set()).update(implied, ["operator()", f"~{kind.name}"])
                else:
                    mentions.setdefault(kind.name, set()).update(kind.words)
        return mentions

    def forget_mentions(self) -> None:
        self.__dict__.pop("_mentions", None)

    def closure(self, names: set[str]) -> set[str]:
        """These words, and all that the functions, variables and classes among them mention in turn."""
        found, waiting = set(names), list(names)
        while waiting:
            new = self._mentions.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def words_reached(self, code: str) -> set[str]:
        """Return the words that running this code may bring into play."""
        reached = self.closure(words(code))
        if _BARE_THIS.search(code):
            reached.add(BARE_THIS)
        return reached

    def can_register(self, code: str) -> bool:
        return bool(self.words_reached(code) & {BARE_THIS, sdk.CORE_ACCESSOR, *sdk.REGISTERING_WORDS})
