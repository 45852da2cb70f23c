"""What the name of a variable or function means at the current place."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret import standard_constants
from opscan.cpp.interpret.initialisation import initialise
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.type_lookup import lineage, require_compiled, resolve
from opscan.cpp.interpret.values import Cell, Overloads, Record, Unknown, Value
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.program import Class, Declared, Enumerator, Function, Variable, visible
from opscan.cpp.parse.syntax import Name
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Open, require
from opscan.cpp.text.literals import MACRO_STYLE

_SET_BY_COMPILER = frozenset({"__LINE__", "__FILE__", "__COUNTER__", "__func__", "__FUNCTION__"})
_READING_CALL = re.compile(r"\.(?:size|c?begin|c?end)\(\)")
_SIDE_EFFECT = re.compile(
    r"""
    \(                  # a call
    | \+\+ | --
    | [^=!<>] = [^=]    # an assignment, and not a comparison
    """,
    re.VERBOSE,
)


def is_macro_style(name: str) -> bool:
    return bool(MACRO_STYLE.fullmatch(name))


def value_of(machine: Machine, node: Node) -> Cell:
    """Evaluates an expression that is a name."""
    if claimed := machine.host.claim(node):
        return claimed
    name = syntax.name_of(node)
    return find(machine, name) or Cell(_undeclared_value(machine, name))


def _undeclared_value(machine: Machine, name: Name) -> Value:
    word = name.path[-1]
    if (number := standard_constants.constant(name.path)) is not None:
        return number
    if (constant := machine.host.constant(name)) is not None:
        return constant
    if _may_be_declared_unseen(machine, word):
        return Unknown(f"{word} is declared in code that opscan does not follow")
    if machine.unit.missing_headers:
        header = machine.unit.missing_headers[0].include.name
        return Unknown(
            f'{word} may be declared in "{header}", which was not found (see include-dirs)'
        )
    if len(name.path) == 1 and is_macro_style(word) and word not in _SET_BY_COMPILER:
        return Open.of(word)
    return Unknown(f"{word} is not declared in this file or its local headers")


def _may_be_declared_unseen(machine: Machine, word: str) -> bool:
    program = machine.program
    broken_code = [loose for loose in program.loose if loose.is_broken and word in loose.words]
    for loose in broken_code:
        machine.unit.require_uniform(loose.row, loose.last_row)
    if broken_code or word in machine.invalid_names:
        return True
    return word in program.template_parameters or word in program.values


def find(machine: Machine, name: Name) -> Cell | None:
    """The variable or the functions that a name stands for, if the source declares them."""
    frame = machine.frame
    word = name.path[-1]
    cls = frame.owner
    if len(name.path) > 1:
        cls = resolve(machine, Type(name.path[:-1])).cls
    elif scope := frame.scope.declaring(word):
        require(scope.conditions.get(word, ()), machine.condition)
        return scope.variables[word]
    if cls is not None and (member := find_member(machine, frame.record, cls, name)):
        return member
    if word not in machine.program.values:
        return None
    return _cell_of(machine, _find_in_namespaces(machine, name), name)


def _find_in_namespaces(machine: Machine, name: Name) -> list[Declared]:
    program = machine.program
    word = name.path[-1]
    namespace = machine.frame.namespace
    path = program.unaliased(name.path)
    found = visible(program.values_before(word, name.last), path, namespace, False)
    found = found or visible(program.values, path, namespace, False)
    found = list(dict.fromkeys(found + program.imported(path)))
    if found or not program.imports or path[0] == "std":
        return found
    anywhere = visible(program.values, path, namespace, True)
    if len(name.path) > 1:
        return anywhere
    return [declared for declared in anywhere if declared.scope not in program.classes]


def find_member(machine: Machine, record: Record | None, start: Class, name: Name) -> Cell | None:
    """A field, static member or method of a class or its bases."""
    word = name.path[-1]
    found: list[Declared] = []
    for cls in lineage(machine, start):
        if record is not None and (field := record.fields.get((cls, word))):
            return field
        found += machine.program.members(cls, word)
        if found and word not in cls.imported_names:
            break
    return _cell_of(machine, found, name)


def _cell_of(machine: Machine, found: Sequence[Declared], name: Name) -> Cell | None:
    if not found:
        return None
    require_compiled(machine, found)
    functions = [declared for declared in found if isinstance(declared, Function)]
    if functions:
        for function in functions:
            require_compiled(machine, function.prototypes)
        return Cell(Overloads(functions, name.template_arguments), const=True)
    if len(found) > 1:
        return Cell(Unknown(f"{name.path[-1]} is declared more than once"))
    return static_cell(machine, found[0])


def static_cell(machine: Machine, declared: Declared) -> Cell:
    """A global, static member or enumerator. It is initialised when it is first used."""
    if cell := machine.statics.get(declared):
        return cell
    machine.statics.add(declared, Cell(Unknown(f"{declared.name} is defined in terms of itself")))
    with machine.at_start_up(declared):
        if isinstance(declared, Enumerator):
            cell = Cell(_enumerator_value(machine, declared), const=True)
        else:
            assert isinstance(declared, Variable)
            cell = _initial_cell(machine, declared)
    machine.statics.add(declared, cell)
    return cell


def _enumerator_value(machine: Machine, enumerator: Enumerator) -> Value:
    machine.unit.require_uniform(syntax.row(enumerator.node), syntax.last_row(enumerator.node))
    if enumerator.base is None:
        return enumerator.offset
    base = machine.evaluate(enumerator.base).value
    if isinstance(base, int):
        return base + enumerator.offset
    return Unknown("its value is not a number")


def _initial_cell(machine: Machine, variable: Variable) -> Cell:
    node = variable.node
    is_only_declared = syntax.has_specifier(node, "extern") or node.type == "field_declaration"
    if variable.declarator.value is None and is_only_declared:
        return Cell(Unknown(f"{variable.name} is defined in another file"))
    if machine.unit.missing_within(syntax.row(node), syntax.last_row(node)):
        return Cell(Unknown(f"a header that {variable.name} includes was not found"))
    cell = initialise(machine, variable.declarator, node, is_static=True)
    invalidate_if_changed_unseen(machine, variable, cell)
    return cell


def invalidate_if_changed_unseen(machine: Machine, static: Declared, cell: Cell) -> None:
    """Code that was not followed may have changed a static variable before its first use."""
    if cell.const:
        return
    name = static.name
    if name in machine.invalid_names or name in _changed_at_start_up(machine, static):
        machine.invalidate(
            cell, f"{name} is not const, and code that opscan does not follow may change it"
        )


def _changed_at_start_up(machine: Machine, static: Declared) -> set[str]:
    """The names that macros at file scope, and the initialisers of other globals, may change."""
    program = machine.program
    names: set[str] = set()
    for loose in program.loose:
        if not machine.host.runs_itself(loose):
            names |= loose.words
    names -= {cls.name for cls in program.classes.values()}
    # GCC's `__attribute__((constructor))` makes a function run at start-up.
    names |= {function.name for function in program.functions() if "constructor" in function.words}
    for variable in program.variables():
        if variable is not static and _may_have_side_effect(machine, variable):
            names |= variable.words
    return program.closure(names)


def _may_have_side_effect(machine: Machine, variable: Variable) -> bool:
    initial = variable.declarator.value
    if initial is not None and initial.type == "lambda_expression":
        return False
    if variable.declarator.type.name in machine.program.types:
        return True
    if initial is None:
        return False
    code = syntax.text(initial)
    if variable.declarator.type.name in types.CONTAINERS:
        # As in `std::vector<int> zeros(other.size(), 0)`, which only reads `other`.
        code = _READING_CALL.sub("", code.removeprefix("("))
    return bool(_SIDE_EFFECT.search(code))
