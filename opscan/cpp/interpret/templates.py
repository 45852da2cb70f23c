"""What a template's parameters stand for."""

from tree_sitter import Node

from opscan.cpp.interpret.lookup import named_type
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Frame, Unknown, Value, type_key
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import text
from opscan.cpp.parse.types import AUTO, Type, parse_type

_NOT_DEDUCED = Unknown("opscan does not deduce template arguments")


def arguments_of(written: Type) -> Node | None:
    return syntax.parse_template_arguments(written.spelled_arguments) if written.spelled_arguments else None


def template_values(m: Machine, template: Node | None, given: Node | None) -> dict[str, Cell]:
    """The parameters as variables. A type that is not given is taken as `auto`, since it may be deduced."""
    values: dict[str, Cell] = {}
    arguments = given.named_children if given else []
    for index, parameter in enumerate(template.named_children if template else ()):
        argument = arguments[index] if index < len(arguments) else None
        names = [text(each) for each in parameter.named_children if each.type == "type_identifier"]
        if parameter.type.endswith("type_parameter_declaration") and names:
            is_given = argument is not None and not parameter.type.startswith("variadic")
            values[type_key(names[0])] = named_type(m, parse_type(text(argument)) if argument and is_given else AUTO)
        elif not parameter.type.startswith("variadic") and (declarator := syntax.declarators(parameter)[0]).name:
            # One that a function's parameter mentions is deduced, whatever its default.
            default = None if _is_deduced(parameter, text(declarator.name)) else declarator.value
            value = m.evaluate(argument).value if argument else _default(m, default, values)
            values[text(declarator.name)] = Cell(value, const=True)
    return values


def _default(m: Machine, default: Node | None, earlier: dict[str, Cell]) -> Value:
    if default is None:
        return _NOT_DEDUCED
    outer, m.frame = m.frame, Frame(m.frame.namespace)
    m.frame.scope.variables |= earlier
    value = m.evaluate(default).value
    m.frame = outer
    return value


def _is_deduced(parameter: Node, name: str) -> bool:
    declaration = parameter.parent.parent if parameter.parent else None
    head = declaration.named_children[-1].child_by_field_name("declarator") if declaration else None
    return head is not None and any(text(each) == name for each in syntax.descendants(head))
