"""What a template's parameters stand for, and the expansion of parameter packs."""

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.numbers import Single
from opscan.cpp.interpret.type_lookup import type_cell
from opscan.cpp.interpret.unfollowed_code import skip
from opscan.cpp.interpret.values import Cell, Frame, Items, Unknown, Value, type_key
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Function
from opscan.cpp.parse.syntax import Declarator, child, text
from opscan.cpp.parse.types import AUTO, PACK, Type, parse_type
from opscan.cpp.text.literals import words

_EXPANSION = "parameter_pack_expansion"


def template_arguments_of(written: Type) -> Node | None:
    if not written.spelled_arguments:
        return None
    return syntax.parse_template_arguments(written.spelled_arguments)


def deduced_types(function: Function, arguments: Sequence[Cell]) -> dict[str, Type]:
    """What `T` stands for in a parameter such as `std::vector<T>&`.

    A plain `T` is deduced too, if its argument is a fraction.
    """
    deduced = {}
    parameters = function.parameters if function.template else ()
    for parameter, argument in zip(parameters, arguments, strict=False):
        value = argument.value
        if isinstance(value, float):
            deduced[parameter.type.name] = Type(
                ("float" if isinstance(value, Single) else "double",)
            )
        elif isinstance(value, Items) and value.type.name == parameter.type.name:
            pairs = zip(parameter.type.arguments, value.type.arguments, strict=False)
            for written, actual in pairs:
                if written == Type((written.name,)):
                    deduced[written.name] = actual
    return deduced


def template_values(
    machine: Machine,
    template: Node | None,
    given: Node | None,
    deduced: Mapping[str, Type] | None = None,
) -> dict[str, Cell]:
    """The parameters as variables. A type that opscan cannot deduce is `auto`."""
    values: dict[str, Cell] = {}
    if template is None:
        return values
    arguments = iter(given.named_children if given else ())
    for parameter in template.named_children:
        argument = next(arguments, None)
        is_pack = parameter.type.startswith("variadic")
        type_names = [
            text(part) for part in parameter.named_children if part.type == "type_identifier"
        ]
        if parameter.type.endswith("type_parameter_declaration") and type_names:
            name = type_names[0]
            if argument and not is_pack:
                written = parse_type(text(argument))
            else:
                written = (deduced or {}).get(name) or _default_type(parameter, name, values)
            values[type_key(name)] = type_cell(machine, written)
        elif not is_pack and (declarator := syntax.declarators(parameter)[0]).name:
            if argument:
                value = machine.evaluate(argument).value
            else:
                value = _default_value(machine, parameter, declarator, values)
            values[text(declarator.name)] = Cell(value, const=True)
    return values


def _default_type(parameter: Node, name: str, earlier: dict[str, Cell]) -> Type:
    default = parameter.child_by_field_name("default_type")
    if default is None or _is_deduced(parameter, name):
        return AUTO
    mentions_parameter = any(type_key(word) in earlier for word in words(text(default)))
    return AUTO if mentions_parameter else parse_type(text(default))


def _default_value(
    machine: Machine, parameter: Node, declarator: Declarator, earlier: dict[str, Cell]
) -> Value:
    assert declarator.name is not None
    if declarator.value is None or _is_deduced(parameter, text(declarator.name)):
        return Unknown("opscan does not deduce template arguments")
    frame = Frame(machine.frame.namespace)
    frame.scope.variables |= earlier
    with machine.in_frame(frame):
        return machine.evaluate(declarator.value).value


def _is_deduced(parameter: Node, name: str) -> bool:
    """A template parameter that the function's parameters mention is deduced.

    Its default does not count.
    """
    if parameter.parent is None or parameter.parent.parent is None:
        return False
    function = parameter.parent.parent.named_children[-1]
    head = function.child_by_field_name("declarator")
    return head is not None and any(text(node) == name for node in syntax.descendants(head))


def can_expand(machine: Machine, expressions: Sequence[Node]) -> bool:
    """Whether every pack expansion in a list is one that opscan follows."""
    for expression in expressions:
        if expression.type == _EXPANSION and _pack_in(machine, expression) is None:
            return False
    return True


def evaluate_list(machine: Machine, expressions: Sequence[Node]) -> list[Cell]:
    """The values of a list in round brackets or braces, with its packs expanded."""
    if len(expressions) == 1 and expressions[0].type != _EXPANSION:
        return [machine.evaluate(expressions[0])]
    cells = []
    for expression, cell in zip(expressions, machine.evaluate_all(expressions), strict=True):
        if isinstance(cell.value, Items) and expression.type == _EXPANSION:
            cells += cell.value.cells
        else:
            cells.append(cell)
    return cells


def expand(machine: Machine, node: Node) -> Cell:
    """Evaluates `pattern...`, or the fold `(pattern, ...)`."""
    is_fold = node.type == "fold_expression"
    pack = _pack_in(machine, node)
    if pack is None or node.named_child_count != 1:
        return skip(machine, node)
    if is_fold and child(node, "operator").type != ",":
        return skip(machine, node)
    name, arguments = pack
    results = []
    for argument in arguments:
        with machine.new_scope() as scope:
            scope.variables[name] = argument
            results.append(machine.evaluate(node.named_children[0]))
    if is_fold:
        return Cell(Unknown("it is the value of a fold"))
    return Cell(Items(results, PACK))


def _pack_in(machine: Machine, pattern: Node) -> tuple[str, list[Cell]] | None:
    """The name and arguments of the only parameter pack that an expression mentions."""
    packs = []
    for name in words(text(pattern)):
        if scope := machine.frame.scope.declaring(name):
            value = scope.variables[name].value
            if isinstance(value, Items) and value.type is PACK:
                packs.append((name, value.cells))
    if len(packs) == 1:
        return packs[0]
    return None
