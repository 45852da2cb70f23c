"""tree-sitter, and the few ways in which opscan reads its nodes."""

import time
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

from opscan import limits
from opscan.cpp.parse.types import Type, array_of, parse_type

_SMALL_ENOUGH_TO_TRUST = 8 * 1024
_READ_SIZE = 256
_NAMES = frozenset(
    {"identifier", "field_identifier", "type_identifier", "qualified_identifier", "template_function"}
    | {"template_method", "destructor_name", "operator_name", "operator_cast", "structured_binding_declarator"}
)


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())


@cache
def _parser() -> Parser:
    return Parser(_language())


def encode(code: str) -> bytes:
    return code.encode("utf-8", "surrogateescape")


def parse(source: bytes, only: Range | None = None, deadline: float | None = None) -> Node:
    """The syntax tree of the source, or of one range of it. Recovery from errors can be slow, so time is limited."""
    if only is None and len(source) <= _SMALL_ENOUGH_TO_TRUST:
        return _parser().parse(source).root_node
    end = deadline or time.process_time() + limits.PARSE_SECONDS
    late = False

    def read(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or (parsing and time.process_time() > end)
        size = _READ_SIZE if parsing else len(source)
        return b"" if late else source[offset : offset + size]

    parsing = True
    parser = Parser(_language(), included_ranges=[only] if only else [])
    tree = parser.parse(read)
    parsing = False
    if late:
        raise limits.LimitExceeded("parsing time", limits.PARSE_SECONDS, "seconds")
    # A tree that was read in pieces is slow to give the text of its nodes. This reuses all of it.
    return parser.parse(source, tree).root_node


def text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def excerpt(node: Node) -> str:
    """A node's text, fit for a one-line message."""
    code = " ".join(text(node)[:400].split())
    return f"`{code}`" if len(code) <= 60 else f"`{code[:57]}...`"


def row(node: Node) -> int:
    return node.start_point[0]


def last_row(node: Node) -> int:
    return node.end_point[0]


def child(node: Node, field: str) -> Node:
    """A field that the grammar requires of a node without errors."""
    found = node.child_by_field_name(field)
    assert found is not None, f"{node.type} without {field}"
    return found


def descendants(node: Node) -> Iterator[Node]:
    """The node and all named nodes below it, in source order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children)


class Name(NamedTuple):
    path: tuple[str, ...]  # `a::b::c` is ("a", "b", "c"), and `::c` is ("", "c")
    last: Node
    template_arguments: Node | None


def name_of(node: Node) -> Name:
    path = []
    while node.type == "qualified_identifier":
        scope = node.child_by_field_name("scope")
        path.append(text(scope.child_by_field_name("name") or scope) if scope else "")
        node = node.named_children[-1]
    if node.type in ("template_function", "template_method", "template_type"):
        return Name((*path, text(child(node, "name"))), node, node.child_by_field_name("arguments"))
    return Name((*path, text(node).replace(" ", "")), node, None)


class Declarator(NamedTuple):
    """One name that a declaration, field or parameter declares."""

    name: Node | None
    type: Type
    value: Node | None  # its initializer or default
    parameters: Node | None  # if it declares a function
    size: Node | None  # if it declares an array of stated length


def type_name(definition: Node) -> str:
    """The name of a class or enum. One that has none gets one that no other has."""
    name = definition.child_by_field_name("name")
    return text(name) if name else f"unnamed_{definition.start_byte}"


def declarators(declaration: Node) -> list[Declarator]:
    specifiers = []
    for part in declaration.children:
        kind = part.type
        if kind.endswith("declarator") or kind in ("identifier", "field_identifier", "=", ":"):
            break
        if kind == "type_qualifier":
            specifiers.append(text(part))
    if (base := declaration.child_by_field_name("type")) is not None:
        defined_here = base.child_by_field_name("body") is not None
        specifiers.append(type_name(base) if defined_here else text(base))
    spelling = " ".join(specifiers)
    nodes = declaration.children_by_field_name("declarator")
    defaults = declaration.children_by_field_name("default_value")
    if not nodes:
        return [Declarator(None, parse_type(spelling), defaults[0] if defaults else None, None, None)]
    found = []
    defaults.reverse()
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        has_default = defaults and (following is None or defaults[-1].end_byte <= following.start_byte)
        found.append(_declarator(node, spelling, defaults.pop() if has_default else None))
    return found


def _declarator(node: Node | None, spelling: str, value: Node | None) -> Declarator:
    parameters = size = None
    dimensions = 0
    while node is not None and (kind := node.type) not in _NAMES:
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind.endswith("pointer_declarator"):
            qualifiers = (text(each) for each in node.children if each.type == "type_qualifier")
            spelling, parameters = " ".join([spelling, "*", *qualifiers]), None
        elif kind.endswith("reference_declarator"):
            spelling, parameters = spelling + " &", None
        elif kind.endswith("array_declarator"):
            dimensions, size = dimensions + 1, node.child_by_field_name("size")
        elif kind.endswith("function_declarator"):
            parameters = node.child_by_field_name("parameters")
            for each in node.named_children:
                spelling = text(each.named_children[0]) if each.type == "trailing_return_type" else spelling
        inner = (each for each in node.named_children if each.type in _NAMES or each.type.endswith("declarator"))
        node = node.child_by_field_name("declarator") or (None if kind.startswith("abstract") else next(inner, None))
    declared = parse_type(spelling)
    for _ in range(dimensions):
        declared = array_of(declared)
    return Declarator(node, declared, value, parameters, size)


def has_specifier(declaration: Node, word: str) -> bool:
    kinds = ("storage_class_specifier", "type_qualifier", "virtual")
    return any(part.type in kinds and text(part) == word for part in declaration.children)


def parameters(parameter_list: Node | None) -> list[Declarator]:
    """The parameters of a function, lambda or template, without any pack. A type parameter has no name here."""
    if parameter_list is None or text(parameter_list).replace(" ", "") == "(void)":
        return []
    return [declarators(each)[0] for each in parameter_list.named_children if not each.type.startswith("variadic")]


def pack_name(parameter_list: Node | None) -> str | None:
    """The `socs` of `Socs... socs`."""
    last = parameter_list.named_children[-1:] if parameter_list else []
    pack = last[0].child_by_field_name("declarator") if last and last[0].type.startswith("variadic") else None
    return next((text(each) for each in descendants(pack) if each.type == "identifier"), None) if pack else None


def is_variadic(parameter_list: Node | None) -> bool:
    kinds = ("...", "variadic_parameter_declaration")
    return parameter_list is not None and any(each.type in kinds for each in parameter_list.children)


def parse_template_arguments(spelling: str) -> Node | None:
    """The list `<a, b>`, or None if it is no such list."""
    root = parse(encode(f"using _ = _{spelling};"))
    lists = (each for each in descendants(root) if each.type == "template_argument_list")
    return None if root.has_error else next(lists, None)


def parse_arguments(spelling: str, at_row: int = 0) -> Node | None:
    """The argument list `(a, b)`, for text that the grammar took for something else. None if it is no such list."""
    root = parse(encode("\n" * at_row + f"int _ = _{spelling};"))
    if root.has_error or root.named_child_count != 1:
        return None
    return child(child(root.named_children[0], "declarator"), "value").child_by_field_name("arguments")
