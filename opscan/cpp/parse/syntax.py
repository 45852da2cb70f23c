"""tree-sitter, and the few ways in which opscan reads its nodes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

from opscan import limits
from opscan.cpp.parse.types import Type, array_of, parse_type
from opscan.cpp.text.literals import words

_SHORT_BYTES = 8 * 1024  # so little text parses quickly even if it is full of errors
_READ_BYTES = 256  # a parse can be ended each time that the parser asks for this much
# tree-sitter reports after each 100 operations. This weight also bounds the memory of a parse.
_STEPS_PER_REPORT = 300
_NAMES = words("""
    destructor_name field_identifier identifier operator_cast operator_name qualified_identifier
    structured_binding_declarator template_function template_method type_identifier
""")


@cache
def _language() -> Language:
    return Language(tree_sitter_cpp.language())


@cache
def _parser() -> Parser:
    return Parser(_language())


def encode(code: str) -> bytes:
    return code.encode("utf-8", "surrogateescape")


def parse(source: bytes, budget: limits.Budget | None = None, only: Range | None = None) -> Node:
    """Parse the source, or one range of it.

    Recovery from errors can be slow, so the parser's operations are counted.
    """
    budget = budget or limits.syntax_budget(limits.Clock())
    if only is None and len(source) <= _SHORT_BYTES:
        budget.spend(len(source))
        return _parser().parse(source).root_node
    is_parsing = True
    exceeded: limits.LimitExceeded | None = None

    def count(_offset: int, _has_error: bool) -> bool:
        nonlocal exceeded
        try:
            budget.spend(_STEPS_PER_REPORT)
        except limits.LimitExceeded as error:  # An exception cannot pass through the parser.
            exceeded = error
        return False

    def read(offset: int, _point: object) -> bytes:
        if not is_parsing:
            return source[offset:]
        if exceeded:
            return b""  # the parser takes this for the end of the text
        return source[offset : offset + _READ_BYTES]

    parser = Parser(_language(), included_ranges=[only] if only else [])
    tree = parser.parse(read, progress_callback=count)
    is_parsing = False
    if exceeded:
        raise exceeded
    # A tree that was read in pieces is slow to give the text of its nodes. This reuses all of it.
    return parser.parse(source, tree).root_node


def text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def excerpt(node: Node) -> str:
    """Return a node's text in a form that fits a one-line message."""
    code = " ".join(text(node)[:400].split())
    if len(code) > 60:
        code = f"{code[:57]}..."
    return f"`{code}`"


def row(node: Node) -> int:
    return node.start_point[0]


def last_row(node: Node) -> int:
    return node.end_point[0]


def child(node: Node, field: str) -> Node:
    """Return a field that the grammar requires of a node without errors."""
    found = node.child_by_field_name(field)
    assert found is not None, f"{node.type} without {field}"
    return found


def descendants(node: Node) -> Iterator[Node]:
    """Yield the node and all named nodes below it, in source order."""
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
    if node.type == "identifier":
        return Name((text(node),), node, None)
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
    """Return the name of a class or enum. An unnamed one gets a unique name."""
    name = definition.child_by_field_name("name")
    return text(name) if name else f"unnamed_{definition.start_byte}"


def declarators(declaration: Node) -> list[Declarator]:
    """Return what a declaration declares.

    One that names nothing gives one declarator without a name.
    """
    spelling = _base_type_spelling(declaration)
    nodes = declaration.children_by_field_name("declarator")
    defaults = declaration.children_by_field_name("default_value")
    if not nodes:
        return [Declarator(None, parse_type(spelling), next(iter(defaults), None), None, None)]

    # In `int a = 1, b, c = 2;` the grammar lists the defaults of fields apart from their names.
    found = []
    defaults.reverse()
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        default = None
        if defaults and (following is None or defaults[-1].end_byte <= following.start_byte):
            default = defaults.pop()
        found.append(_declarator(node, spelling, default))
    return found


def _base_type_spelling(declaration: Node) -> str:
    """Return the part of the type that all declarators share, such as `const char`."""
    specifiers = []
    for part in declaration.children:
        kind = part.type
        if kind.endswith("declarator") or kind in ("identifier", "field_identifier", "=", ":"):
            break
        if kind == "type_qualifier":
            specifiers.append(text(part))
    base = declaration.child_by_field_name("type")
    if base is not None:
        is_defined_here = base.child_by_field_name("body") is not None
        specifiers.append(type_name(base) if is_defined_here else text(base))
    return " ".join(specifiers)


def _declarator(node: Node | None, spelling: str, value: Node | None) -> Declarator:
    """Walk in from the outermost declarator to the name, and build the type on the way."""
    parameters = size = None
    dimensions = 0
    while node is not None and (kind := node.type) not in _NAMES:
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind.endswith("pointer_declarator"):
            qualifiers = [text(part) for part in node.children if part.type == "type_qualifier"]
            spelling = " ".join([spelling, "*", *qualifiers])
            parameters = None  # a pointer to a function is a variable
        elif kind.endswith("reference_declarator"):
            spelling += " &"
            parameters = None
        elif kind.endswith("array_declarator"):
            dimensions += 1
            size = node.child_by_field_name("size")
        elif kind.endswith("function_declarator"):
            parameters = node.child_by_field_name("parameters")
            for part in node.named_children:
                if part.type == "trailing_return_type":
                    spelling = text(part.named_children[0])
        node = _inner_declarator(node)
    declared = parse_type(spelling)
    for _ in range(dimensions):
        declared = array_of(declared)
    return Declarator(node, declared, value, parameters, size)


def _inner_declarator(node: Node) -> Node | None:
    if inner := node.child_by_field_name("declarator"):
        return inner
    if not node.type.startswith("abstract"):
        for part in node.named_children:
            if part.type in _NAMES or part.type.endswith("declarator"):
                return part
    return None


def has_specifier(declaration: Node, word: str) -> bool:
    kinds = ("storage_class_specifier", "type_qualifier", "virtual")
    return any(part.type in kinds and text(part) == word for part in declaration.children)


def parameters(parameter_list: Node | None) -> list[Declarator]:
    """Return the parameters of a function, lambda or template, without any pack.

    A type parameter has no name here.
    """
    if parameter_list is None or text(parameter_list).replace(" ", "") == "(void)":
        return []
    nodes = [node for node in parameter_list.named_children if not node.type.startswith("variadic")]
    return [declarators(node)[0] for node in nodes]


def pack_name(parameter_list: Node | None) -> str | None:
    """Return the `socs` of `Socs... socs`."""
    if parameter_list is None or not parameter_list.named_children:
        return None
    last = parameter_list.named_children[-1]
    pack = last.child_by_field_name("declarator")
    if pack is None or not last.type.startswith("variadic"):
        return None
    name = _first_descendant(pack, "identifier")
    return text(name) if name else None


def is_variadic(parameter_list: Node | None) -> bool:
    kinds = ("...", "variadic_parameter_declaration")
    return parameter_list is not None and any(
        part.type in kinds for part in parameter_list.children
    )


def parse_template_arguments(spelling: str) -> Node | None:
    """Parse `<a, b>`. Return None if the text is no such list."""
    root = parse(encode(f"using _ = _{spelling};"))
    if root.has_error:
        return None
    return _first_descendant(root, "template_argument_list")


def parse_arguments(spelling: str, at_row: int = 0) -> Node | None:
    """Parse `(a, b)` as arguments, where the grammar took it for something else.

    Return None if the text is no such list.
    """
    root = parse(encode("\n" * at_row + f"int _ = _{spelling};"))
    if root.has_error or root.named_child_count != 1:
        return None
    call = child(child(root.named_children[0], "declarator"), "value")
    return call.child_by_field_name("arguments")


def _first_descendant(root: Node, kind: str) -> Node | None:
    return next((node for node in descendants(root) if node.type == kind), None)
