"""Builds the Program of a unit from its syntax tree."""

import re
import time

from tree_sitter import Node

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.library_names import LibraryNames
from opscan.cpp.parse.pieces import pieces
from opscan.cpp.parse.program import (
    Alias,
    Class,
    Declared,
    Enumerator,
    Function,
    Loose,
    Path,
    Program,
    Variable,
    visible,
)
from opscan.cpp.parse.respelling import within_grammar
from opscan.cpp.parse.syntax import Declarator, child, text
from opscan.cpp.parse.types import Type, parse_type

_CLASSES = frozenset({"class_specifier", "struct_specifier"})
_IGNORED = frozenset({"access_specifier", "static_assert_declaration", "friend_declaration", "comment"})
_FIRST_NAME = re.compile(r"\(\s*(?:\w*::)*(\w+)")
_BASE_NAMES = frozenset({"type_identifier", "qualified_identifier", "template_type"})


def index(code: str, clock: limits.Clock) -> Program:
    return build_program(code, clock, LibraryNames(sdk.CLASSES, sdk.ARCH_CONSTANT, sdk.FILE_SCOPE_MACROS))


def build_program(code: str, clock: limits.Clock, library: LibraryNames) -> Program:
    source = syntax.encode(code)
    indexer = _Indexer(Program(library), clock)
    root = syntax.parse(source)
    if root.has_error and (respelled := within_grammar(code)) != code:
        source = syntax.encode(respelled)
        root = syntax.parse(source)
    if not root.has_error:
        indexer.add_all(root, ())
        return indexer.finish()
    deadline = time.process_time() + limits.PARSE_SECONDS
    for piece in list(pieces(source, clock)):
        clock.check()
        if not piece.is_macro_call:
            root = syntax.parse(source, piece.range, deadline)
        if piece.is_macro_call or (root.has_error and root.named_child_count != 1) or root.is_error:
            code = source[piece.range.start_byte : piece.range.end_byte].decode("utf-8", "replace")
            indexer.program.loose.append(
                Loose(code, piece.range.start_point[0], piece.namespace, not piece.is_macro_call)
            )
        else:
            indexer.add_all(root, piece.namespace)
    return indexer.finish()


def add_using(program: Program, node: Node) -> None:
    """A `using` of a name or a namespace, or a namespace's alias."""
    path = tuple(re.findall(r"\w+", text(node.named_children[-1])))
    if node.type == "namespace_alias_definition":
        name, path = text(child(node, "name")), program.unaliased((*path, ""))[:-1]
        is_ambiguous = program.namespace_aliases.get(name, path) != path
        program.namespace_aliases[name] = ("?",) if is_ambiguous else path
    else:
        program.imports.append((*path, "*") if node.children[1].type in ("namespace", "enum") else path)


def add_local_type(program: Program, node: Node, scope: Path) -> None:
    """A class or enum that a function defines. It joins the scope around the function."""
    _Indexer(program, limits.Clock()).add_type(node, scope, None)
    program.forget_mentions()


def aliases(node: Node) -> list[tuple[str, Type]]:
    """The names that a `using` or `typedef` gives to types."""
    if node.type == "alias_declaration":
        return [(text(child(node, "name")), parse_type(text(child(node, "type"))))]
    return [(text(each.name), each.type) for each in syntax.declarators(node) if each.name]


class _Indexer:
    def __init__(self, program: Program, clock: limits.Clock) -> None:
        self.program, self._clock = program, clock
        self._qualified: list[tuple[Declared, Path]] = []
        self._depth = 0

    def add_all(self, parent: Node, scope: Path, owner: Class | None = None) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()
        for node in parent.named_children:
            self._add(node, scope, owner, None)
        self._depth -= 1

    def _add(self, node: Node, scope: Path, owner: Class | None, template: Node | None) -> None:
        self._clock.check()
        kind = node.type
        if kind in _IGNORED:
            return
        if node.has_error and not _has_errors_only_in_body(node):
            self._add_loose(node, scope)
        elif kind == "namespace_definition":
            name = node.child_by_field_name("name")
            inner = () if name is None or node.children[0].type == "inline" else re.findall(r"\w+", text(name))
            self.add_all(child(node, "body"), (*scope, *inner))
        elif kind in _CLASSES or kind == "enum_specifier":
            self.add_type(node, scope, template)
        elif kind in ("function_definition", "declaration", "field_declaration"):
            self._add_declaration(node, scope, owner, template)
        elif kind == "template_declaration":
            parameters = child(node, "parameters")
            self.program.template_parameters |= {text(each.name) for each in syntax.parameters(parameters) if each.name}
            self._add(node.named_children[-1], scope, owner, parameters)
        elif kind == "linkage_specification":
            self._add(child(node, "body"), scope, None, None)
        elif kind == "declaration_list":
            self.add_all(node, scope)
        elif kind in ("alias_declaration", "type_definition"):
            self.add_type(child(node, "type"), scope, None)
            for alias, target in aliases(node):
                if target.path != (alias,):
                    self.program.types.setdefault(alias, []).append(Alias(alias, scope, node, target))
        elif kind == "using_declaration" and owner:
            path = syntax.name_of(node.named_children[-1]).path
            owner.inherits_constructors |= path[-2:-1] == path[-1:]
            owner.imported_names.add(path[-1])
        elif kind in ("using_declaration", "namespace_alias_definition"):
            add_using(self.program, node)
        elif node.named_child_count:
            self._add_loose(node, scope)

    def _add_loose(self, node: Node, scope: Path) -> None:
        self.program.loose.append(Loose(text(node), syntax.row(node), scope, node.has_error))

    def add_type(self, node: Node, scope: Path, template: Node | None) -> None:
        body, name = node.child_by_field_name("body"), node.child_by_field_name("name")
        if body is None:
            return
        path = syntax.name_of(name).path if name else (syntax.type_name(node),)
        if node.type == "enum_specifier":
            self._add_enum(node, body, scope, path)
        elif node.type in _CLASSES and path[-1] not in self.program.library.classes:
            declared = Class(path[-1], (*scope, *path[:-1]), node, template)
            for clause in node.named_children:
                if clause.type == "base_class_clause":
                    declared.bases = [
                        syntax.name_of(each) for each in clause.named_children if each.type in _BASE_NAMES
                    ]
            self.program.types.setdefault(declared.name, []).append(declared)
            self.program.classes[declared.path] = declared
            self.add_all(body, declared.path, declared)

    def _add_enum(self, node: Node, body: Node, scope: Path, name: Path) -> None:
        is_scoped = node.children[1].type in ("class", "struct")
        scopes = {(*scope, *name)} if is_scoped else {scope, (*scope, *name)}
        base, offset = None, -1
        for enumerator in body.named_children:
            value = enumerator.child_by_field_name("value")
            base, offset = (value, 0) if value else (base, offset + 1)
            word = text(enumerator.child_by_field_name("name") or enumerator)
            if not self.program.library.constants.fullmatch(word):
                for each in scopes:
                    self.program.values.setdefault(word, []).append(Enumerator(word, each, node, base, offset))

    def _add_declaration(self, node: Node, scope: Path, owner: Class | None, template: Node | None) -> None:
        if (base := node.child_by_field_name("type")) is not None:
            self.add_type(base, scope, template)
        for declarator in syntax.declarators(node):
            self._clock.check()
            if declarator.name is None:
                if owner and declarator.type.name.isupper():  # a macro, which may stand for any members
                    self._add_loose(node, scope)
                continue
            *qualifier, name = syntax.name_of(declarator.name).path
            if name in self.program.library.macros or (
                node.type == "function_definition" and not declarator.parameters
            ):
                self._add_loose(node, scope)
                continue
            declared = self._declared(name, scope, node, declarator, template)
            if owner and isinstance(declared, Variable) and not syntax.has_specifier(node, "static"):
                owner.fields.append(declared)
                continue
            self.program.values.setdefault(name, []).append(declared)
            if qualifier:
                self._qualified.append((declared, tuple(qualifier)))

    def _declared(self, name: str, scope: Path, node: Node, declarator: Declarator, template: Node | None) -> Declared:
        if declarator.parameters is None:
            return Variable(name, scope, node, declarator)
        # `std::string soc(kSoc);` reads as a function, unless kSoc is known to be a value.
        first = _FIRST_NAME.match(text(declarator.parameters)) if node.type == "declaration" else None
        if first and first[1] not in self.program.types and first[1] in self.program.values:
            given = syntax.parse_arguments(text(declarator.parameters), syntax.row(declarator.parameters))
            return Variable(
                name, scope, node, declarator._replace(value=given or declarator.parameters, parameters=None)
            )
        return Function(name, scope, node, declarator, template)

    def finish(self) -> Program:
        """Moves each definition made outside its class or namespace into it, and joins it with its declarations."""
        program = self.program
        for declared, qualifier in self._qualified:
            self._clock.check()
            owners = [
                each for each in visible(program.types, qualifier, declared.scope, True) if isinstance(each, Class)
            ]
            declared.scope = owners[0].path if owners else (*declared.scope, *qualifier)
        for name, named in program.values.items():
            if len(named) > 1:
                program.values[name] = _without_redeclarations(named)
        return program


def _without_redeclarations(named: list[Declared]) -> list[Declared]:
    groups: dict[object, list[Declared]] = {}
    for each in named:
        signature = each.signature if isinstance(each, Function) else None
        groups.setdefault((each.scope, signature), []).append(each)
    kept = []
    for group in groups.values():
        definitions = [each for each in group if _is_definition(each)] or group[-1:]
        prototypes = [
            each for each in group if isinstance(each, Function) and each.body is None and each is not definitions[-1]
        ]
        for each in definitions:
            if isinstance(each, Function):
                each.prototypes = prototypes
                del each.parameters  # to be read again, with the prototypes' defaults
        kept += definitions
    return kept


def _is_definition(declared: Declared) -> bool:
    if isinstance(declared, Function):
        return declared.body is not None
    return not isinstance(declared, Variable) or declared.declarator.value is not None


def _has_errors_only_in_body(node: Node) -> bool:
    """Such a function or class can still be read: each statement or member is judged by itself."""
    if node.type == "template_declaration":
        return not any(each.has_error for each in node.children[:-1]) and _has_errors_only_in_body(node.children[-1])
    body = node.child_by_field_name("body")
    is_container = node.type in _CLASSES or node.type == "function_definition"
    return is_container and body is not None and not any(each.has_error for each in node.children if each != body)
