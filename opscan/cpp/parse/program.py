"""The declarations of a unit, found by name."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol, TypeVar

from tree_sitter import Node

from opscan import limits
from opscan.cpp.parse import syntax
from opscan.cpp.parse.library_names import LibraryNames
from opscan.cpp.parse.syntax import Declarator
from opscan.cpp.parse.types import C_ARRAY, Type
from opscan.cpp.text.literals import words

Path = tuple[str, ...]

# Among the words that code reaches, this stands for a `this` that has no `->` after it.
BARE_THIS = "(this)"
_CHARACTERS_PER_STEP = 4
_BARE_THIS = re.compile(r"\bthis\b(?!\s*->)")


def signature_of(parameters: Iterable[Type]) -> tuple[object, ...]:
    """Return what tells overloads apart, however the types of their parameters are qualified."""
    signature = []
    for parameter in parameters:
        if parameter.name == C_ARRAY:  # an array parameter is a pointer
            parameter = parameter.argument(0)._replace(pointer=True)
        argument_names = [argument.name for argument in parameter.arguments]
        signature.append((parameter.name, parameter.pointer, parameter.reference, *argument_names))
    return tuple(signature)


class Declared:
    """Something with a name, in a namespace or class."""

    def __init__(self, name: str, scope: Path, node: Node) -> None:
        self.name = name
        self.scope = scope
        self.node = node

    @cached_property
    def code(self) -> str:
        return syntax.text(self.node)

    @cached_property
    def words(self) -> set[str]:
        return words(self.code)


class Function(Declared):
    def __init__(
        self, name: str, scope: Path, node: Node, declarator: Declarator, template: Node | None
    ) -> None:
        super().__init__(name, scope, node)
        self.returns = declarator.type
        self.template = template
        self.parameter_list = declarator.parameters
        self.body: Node | None = None
        if node.type == "function_definition":
            self.body = node.child_by_field_name("body")
        self.prototypes: list[Function] = []  # they may hold the default arguments and `virtual`

    @cached_property
    def parameters(self) -> list[Declarator]:
        own = syntax.parameters(self.parameter_list)
        for prototype in self.prototypes:
            pairs = zip(own, prototype.parameters, strict=True)
            own = [mine._replace(value=mine.value or theirs.value) for mine, theirs in pairs]
        return own

    @cached_property
    def is_variadic(self) -> bool:
        return syntax.is_variadic(self.parameter_list)

    @property
    def signature(self) -> tuple[object, ...]:
        return signature_of(parameter.type for parameter in self.parameters)

    def with_defaults_of(self, overridden: Function) -> Function:
        """A virtual call takes its default arguments from the method that it names."""
        if overridden is self or not any(parameter.value for parameter in overridden.parameters):
            return self
        twin = copy.copy(self)
        pairs = zip(self.parameters, overridden.parameters, strict=True)
        twin.parameters = [mine._replace(value=theirs.value) for mine, theirs in pairs]
        return twin

    @property
    def is_virtual(self) -> bool:
        return any(
            syntax.has_specifier(function.node, "virtual") for function in (self, *self.prototypes)
        )


class Variable(Declared):
    """A global, a static member or a field."""

    def __init__(self, name: str, scope: Path, node: Node, declarator: Declarator) -> None:
        super().__init__(name, scope, node)
        self.declarator = declarator


class Enumerator(Declared):
    def __init__(self, name: str, scope: Path, node: Node, base: Node | None, offset: int) -> None:
        super().__init__(name, scope, node)
        # Its value is that of the last `= base` before it, plus the offset.
        self.base = base
        self.offset = offset


class Alias(Declared):
    def __init__(self, name: str, scope: Path, node: Node, type: Type) -> None:
        super().__init__(name, scope, node)
        self.type = type


class Class(Declared):
    def __init__(self, name: str, scope: Path, node: Node, template: Node | None) -> None:
        super().__init__(name, scope, node)
        self.path = (*scope, name)
        self.template = template
        self.bases: list[syntax.Name] = []
        self.fields: list[Variable] = []
        self.inherits_constructors = False
        self.imported_names: set[str] = set()  # by `using Base::name`


class Loose:
    """Code outside any function that is not a declaration: a macro call, or a syntax error."""

    def __init__(self, code: str, row: int, scope: Path, is_broken: bool) -> None:
        self.code = code
        self.row = row
        self.scope = scope
        self.is_broken = is_broken
        self.last_row = row + code.rstrip().count("\n")

    @cached_property
    def words(self) -> set[str]:
        return words(self.code)


class _Scoped(Protocol):
    scope: Path


Entry = TypeVar("Entry", bound=_Scoped)


def visible(
    table: Mapping[str, Sequence[Entry]], path: Path, scope: Path, anywhere: bool
) -> list[Entry]:
    """Return what a name, which may be qualified, means from within a scope.

    With `anywhere`, a name that is not visible may be in any namespace, as after `using namespace`.
    """
    entries = table.get(path[-1])
    if not entries:
        return []
    qualifier = path[:-1]
    if qualifier[:1] == ("",):  # `::name`
        qualifier, scope = qualifier[1:], ()
    for depth in range(len(scope), -1, -1):
        wanted = scope[:depth] + qualifier
        if found := [entry for entry in entries if entry.scope == wanted]:
            return found
    if not anywhere:
        return []
    return [entry for entry in entries if _ends_with(entry.scope, qualifier)]


def _ends_with(path: Path, tail: Path) -> bool:
    return not tail or path[-len(tail) :] == tail


class Program:
    def __init__(self, library: LibraryNames, budget: limits.Budget) -> None:
        self.library = library
        self.budget = budget  # for work that grows with the code, however few steps ask for it
        self.values: dict[str, list[Declared]] = {}  # functions, variables and enumerators
        self.types: dict[str, list[Class | Alias]] = {}
        self.classes: dict[Path, Class] = {}
        self.loose: list[Loose] = []
        # `using a::b` is ("a", "b"), and `using namespace a` is ("a", "*").
        self.imports: list[Path] = []
        self.namespace_aliases: dict[str, Path] = {}
        self.template_parameters: set[str] = set()

    def unaliased(self, path: Path) -> Path:
        if len(path) > 1 and path[0] in self.namespace_aliases:
            return (*self.namespace_aliases[path[0]], *path[1:])
        return path

    def values_before(self, name: str, use: Node) -> dict[str, list[Declared]]:
        """Return a table for `visible`.

        Outside a class, a name cannot mean what is declared below it.
        """
        named = self.values.get(name, [])
        if len(named) > 1:
            named = [declared for declared in named if self._is_known_at(declared, use)]
        return {name: named}

    def _is_known_at(self, declared: Declared, use: Node) -> bool:
        if declared.scope in self.classes:
            return True
        nodes = [declared.node]
        if isinstance(declared, Function):
            nodes += [prototype.node for prototype in declared.prototypes]
        return any(node.start_point <= use.start_point for node in nodes)

    def imported(self, path: Path) -> list[Declared]:
        """Return what a name may mean through a `using` anywhere in the unit."""
        found = []
        for used in self.imports:
            if used[-1] not in ("*", path[0]):
                continue
            full_name = (*self.unaliased(used)[:-1], *path)
            for declared in self.values.get(path[-1], ()):
                if _ends_with((*declared.scope, declared.name), full_name):
                    found.append(declared)
        return found

    def functions(self) -> Iterator[Function]:
        return (declared for declared in self._all_values() if isinstance(declared, Function))

    def variables(self) -> Iterator[Variable]:
        return (declared for declared in self._all_values() if isinstance(declared, Variable))

    def _all_values(self) -> Iterator[Declared]:
        return chain.from_iterable(self.values.values())

    def members(self, of: Class, name: str) -> list[Declared]:
        return [declared for declared in self.values.get(name, ()) if declared.scope == of.path]

    @cached_property
    def _mentions(self) -> dict[str, set[str]]:
        """The words that the use of each name may bring into play.

        Declarations of the same name are merged, which errs on the safe side.
        """
        mentions: dict[str, set[str]] = {}
        for value in self._all_values():
            mentioned = mentions.setdefault(value.name, set())
            self.budget.spend(len(value.words))
            mentioned |= value.words
            if _BARE_THIS.search(value.code):
                mentioned.add(BARE_THIS)
        for declared in chain.from_iterable(self.types.values()):
            mentioned = mentions.setdefault(declared.name, set())
            if isinstance(declared, Alias):
                mentioned |= declared.words
                continue
            # These run without being named where the object is used.
            mentioned |= {"operator()", f"~{declared.name}"}
            mentioned |= {base.path[-1] for base in declared.bases}
            for field in declared.fields:
                mentioned |= field.words
        return mentions

    def forget_mentions(self) -> None:
        """Call this after a declaration has been added."""
        self.__dict__.pop("_mentions", None)

    def closure(self, names: set[str]) -> set[str]:
        """Return these words, and all that the declarations among them mention in turn."""
        found = set(names)
        waiting = list(names)
        while waiting:
            new = self._mentions.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        self.budget.spend(len(found))
        return found

    def words_in(self, code: str) -> set[str]:
        self.budget.spend(len(code) // _CHARACTERS_PER_STEP)
        return words(code)

    def words_reached(self, code: str) -> set[str]:
        """Return the words that running this code may bring into play."""
        reached = self.closure(self.words_in(code))
        if _BARE_THIS.search(code):
            reached.add(BARE_THIS)
        return reached
