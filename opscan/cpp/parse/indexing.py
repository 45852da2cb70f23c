"""Builds the index of a unit's declarations from its syntax tree."""

import re

from tree_sitter import Node

from opscan import limits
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

_STEPS_PER_DECLARATION = 15
_CLASSES = frozenset({"class_specifier", "struct_specifier"})
_IGNORED = frozenset(
    {"access_specifier", "static_assert_declaration", "friend_declaration", "comment"}
)
_FIRST_NAME = re.compile(r"\(\s*(?:\w*::)*(\w+)")
_AMBIGUOUS_NAMESPACE = ("?",)  # no name is found in it
_BASE_NAMES = frozenset({"type_identifier", "qualified_identifier", "template_type"})


def build_program(code: str, budget: limits.Budget, library: LibraryNames) -> Program:
    indexer = _Indexer(Program(library, budget))
    source = syntax.encode(code)
    root = syntax.parse(source, budget)
    if root.has_error and (respelled := within_grammar(code)) != code:
        source = syntax.encode(respelled)
        root = syntax.parse(source, budget)
    if root.has_error:
        indexer.add_piece_by_piece(source)
    else:
        indexer.add_all(root, ())
    return indexer.finish()


def add_using(program: Program, node: Node) -> None:
    """Add a `using` of a name or a namespace, or an alias of a namespace."""
    path = tuple(re.findall(r"\w+", text(node.named_children[-1])))
    if node.type == "namespace_alias_definition":
        alias = text(child(node, "name"))
        target = program.unaliased((*path, ""))[:-1]
        if program.namespace_aliases.get(alias, target) != target:
            target = _AMBIGUOUS_NAMESPACE
        program.namespace_aliases[alias] = target
    elif node.children[1].type in ("namespace", "enum"):
        program.imports.append((*path, "*"))
    else:
        program.imports.append(path)


def add_local_type(program: Program, node: Node, scope: Path) -> None:
    """Add a class or enum that a function defines. It joins the scope around the function."""
    _Indexer(program).add_type(node, scope, None)
    program.forget_mentions()


def aliases(node: Node) -> list[tuple[str, Type]]:
    """Return the names that a `using` or `typedef` gives to types."""
    if node.type == "alias_declaration":
        return [(text(child(node, "name")), parse_type(text(child(node, "type"))))]
    return [(text(alias.name), alias.type) for alias in syntax.declarators(node) if alias.name]


class _Indexer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._budget = program.budget
        self._qualified: list[tuple[Declared, Path]] = []  # those defined as `Scope::name`
        self._depth = 0

    def add_piece_by_piece(self, source: bytes) -> None:
        """Parse each top-level declaration alone, so that an error in one spares the others."""
        for piece in pieces(source, self._budget):
            self._budget.spend(_STEPS_PER_DECLARATION)
            if not piece.is_macro_call:
                root = syntax.parse(source, self._budget, piece.range)
                is_one_declaration = root.named_child_count == 1
                if not root.is_error and (is_one_declaration or not root.has_error):
                    self.add_all(root, piece.namespace)
                    continue
            code = source[piece.range.start_byte : piece.range.end_byte].decode("utf-8", "replace")
            row = piece.range.start_point[0]
            self._program.loose.append(
                Loose(code, row, piece.namespace, is_broken=not piece.is_macro_call)
            )

    def add_all(self, parent: Node, scope: Path, owner: Class | None = None) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()
        for node in parent.named_children:
            self._add(node, scope, owner, None)
        self._depth -= 1

    def _add(self, node: Node, scope: Path, owner: Class | None, template: Node | None) -> None:
        self._budget.spend(_STEPS_PER_DECLARATION)
        kind = node.type
        if kind in _IGNORED:
            return
        if node.has_error and not _has_errors_only_in_body(node):
            self._add_loose(node, scope)
        elif kind == "namespace_definition":
            self.add_all(child(node, "body"), (*scope, *_namespace_path(node)))
        elif kind in _CLASSES or kind == "enum_specifier":
            self.add_type(node, scope, template)
        elif kind in ("function_definition", "declaration", "field_declaration"):
            self._add_declaration(node, scope, owner, template)
        elif kind == "template_declaration":
            self._add_template(node, scope, owner)
        elif kind == "linkage_specification":
            self._add(child(node, "body"), scope, None, None)
        elif kind == "declaration_list":
            self.add_all(node, scope)
        elif kind in ("alias_declaration", "type_definition"):
            self._add_aliases(node, scope)
        elif kind == "using_declaration" and owner:
            _add_using_of_base(owner, node)
        elif kind in ("using_declaration", "namespace_alias_definition"):
            add_using(self._program, node)
        elif node.named_child_count:
            self._add_loose(node, scope)

    def _add_loose(self, node: Node, scope: Path) -> None:
        self._program.loose.append(Loose(text(node), syntax.row(node), scope, node.has_error))

    def _add_template(self, node: Node, scope: Path, owner: Class | None) -> None:
        parameter_list = child(node, "parameters")
        for parameter in syntax.parameters(parameter_list):
            if parameter.name:
                self._program.template_parameters.add(text(parameter.name))
        self._add(node.named_children[-1], scope, owner, parameter_list)

    def _add_aliases(self, node: Node, scope: Path) -> None:
        self.add_type(child(node, "type"), scope, None)
        for name, target in aliases(node):
            if target.path != (name,):  # `typedef struct A {...} A;` adds nothing
                self._program.types.setdefault(name, []).append(Alias(name, scope, node, target))

    def add_type(self, node: Node, scope: Path, template: Node | None) -> None:
        """Add the class or enum that the node defines, if it defines one."""
        body = node.child_by_field_name("body")
        if body is None:
            return
        name = node.child_by_field_name("name")
        path = syntax.name_of(name).path if name else (syntax.type_name(node),)
        if node.type == "enum_specifier":
            self._add_enum(node, body, scope, path)
        elif node.type in _CLASSES and path[-1] not in self._program.library.classes:
            declared = Class(path[-1], (*scope, *path[:-1]), node, template)
            declared.bases = _base_names(node)
            self._program.types.setdefault(declared.name, []).append(declared)
            self._program.classes[declared.path] = declared
            self.add_all(body, declared.path, declared)

    def _add_enum(self, node: Node, body: Node, scope: Path, name: Path) -> None:
        scopes = [(*scope, *name)]
        if node.children[1].type not in ("class", "struct"):
            scopes.append(scope)
        base, offset = None, 0
        for enumerator in body.named_children:
            if value := enumerator.child_by_field_name("value"):
                base, offset = value, 0
            word = text(enumerator.child_by_field_name("name") or enumerator)
            if not self._program.library.constants.fullmatch(word):
                named = self._program.values.setdefault(word, [])
                named += [Enumerator(word, visible_in, node, base, offset) for visible_in in scopes]
            offset += 1

    def _add_declaration(
        self, node: Node, scope: Path, owner: Class | None, template: Node | None
    ) -> None:
        if (base := node.child_by_field_name("type")) is not None:
            self.add_type(base, scope, template)
        for declarator in syntax.declarators(node):
            self._budget.spend(_STEPS_PER_DECLARATION)
            if declarator.name is None:
                if owner and declarator.type.name.isupper():  # A macro may stand for any members.
                    self._add_loose(node, scope)
                continue
            *qualifier, name = syntax.name_of(declarator.name).path
            is_macro_with_block = node.type == "function_definition" and not declarator.parameters
            if is_macro_with_block or name in self._program.library.macros:
                self._add_loose(node, scope)
                continue
            declared = self._declared(name, scope, node, declarator, template)
            if (
                owner
                and isinstance(declared, Variable)
                and not syntax.has_specifier(node, "static")
            ):
                owner.fields.append(declared)
                continue
            self._program.values.setdefault(name, []).append(declared)
            if qualifier:
                self._qualified.append((declared, tuple(qualifier)))

    def _declared(
        self, name: str, scope: Path, node: Node, declarator: Declarator, template: Node | None
    ) -> Declared:
        brackets = declarator.parameters
        if brackets is None:
            return Variable(name, scope, node, declarator)
        # `std::string soc(kSoc);` parses as a function, but it is a variable if kSoc is a value.
        if node.type == "declaration" and self._starts_with_value(brackets):
            arguments = syntax.parse_arguments(text(brackets), syntax.row(brackets)) or brackets
            return Variable(
                name, scope, node, declarator._replace(value=arguments, parameters=None)
            )
        return Function(name, scope, node, declarator, template)

    def _starts_with_value(self, brackets: Node) -> bool:
        first = _FIRST_NAME.match(text(brackets))
        return (
            first is not None
            and first[1] in self._program.values
            and first[1] not in self._program.types
        )

    def finish(self) -> Program:
        """Move each `Scope::name` into its scope, and join definitions with their declarations."""
        program = self._program
        for declared, qualifier in self._qualified:
            self._budget.spend(_STEPS_PER_DECLARATION)
            named = visible(program.types, qualifier, declared.scope, anywhere=True)
            owners = [owner.path for owner in named if isinstance(owner, Class)]
            declared.scope = owners[0] if owners else (*declared.scope, *qualifier)
        for name, declarations in program.values.items():
            if len(declarations) > 1:
                program.values[name] = _without_redeclarations(declarations)
        return program


def _namespace_path(namespace: Node) -> list[str]:
    """The members of an unnamed or inline namespace count as members of the one around it."""
    name = namespace.child_by_field_name("name")
    if name is None or namespace.children[0].type == "inline":
        return []
    return re.findall(r"\w+", text(name))


def _base_names(definition: Node) -> list[syntax.Name]:
    for clause in definition.named_children:
        if clause.type == "base_class_clause":
            return [
                syntax.name_of(base) for base in clause.named_children if base.type in _BASE_NAMES
            ]
    return []


def _add_using_of_base(owner: Class, node: Node) -> None:
    *qualifier, name = syntax.name_of(node.named_children[-1]).path
    if qualifier[-1:] == [name]:  # `using Base::Base;`
        owner.inherits_constructors = True
    owner.imported_names.add(name)


def _without_redeclarations(declarations: list[Declared]) -> list[Declared]:
    """Keep the definitions of each thing. If it has none, keep its last declaration."""
    groups: dict[object, list[Declared]] = {}
    for declared in declarations:
        signature = declared.signature if isinstance(declared, Function) else None
        groups.setdefault((declared.scope, signature), []).append(declared)
    kept = []
    for group in groups.values():
        definitions = list(filter(_is_definition, group)) or group[-1:]
        others = [declared for declared in group if declared is not definitions[-1]]
        prototypes = [
            other for other in others if isinstance(other, Function) and other.body is None
        ]
        for definition in definitions:
            if isinstance(definition, Function):
                definition.prototypes = prototypes
                del definition.parameters  # They are read again, with the prototypes' defaults.
        kept += definitions
    return kept


def _is_definition(declared: Declared) -> bool:
    if isinstance(declared, Function):
        return declared.body is not None
    if isinstance(declared, Variable):
        return declared.declarator.value is not None
    return True


def _has_errors_only_in_body(node: Node) -> bool:
    """Such a function or class can still be read, since each of its parts is judged alone."""
    if node.type == "template_declaration":
        *head, declaration = node.children
        return not any(part.has_error for part in head) and _has_errors_only_in_body(declaration)
    if node.type not in _CLASSES and node.type != "function_definition":
        return False
    body = node.child_by_field_name("body")
    return body is not None and not any(part.has_error for part in node.children if part != body)
