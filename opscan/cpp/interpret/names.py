"""What the names of variables and functions mean, from where the evaluator stands."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.arithmetic import NOT_FOUND
from opscan.cpp.interpret.conversion import initialise
from opscan.cpp.interpret.lookup import compiled, lineage, resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Arch, Cell, Frame, Overloads, Record, Unknown
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Declared, Enumerator, Function, Variable, visible
from opscan.cpp.parse.syntax import Name
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Open, require

_SET_BY_COMPILER = frozenset({"__LINE__", "__FILE__", "__COUNTER__", "__func__", "__FUNCTION__"})
_EFFECTS = re.compile(r"[(]|\+\+|--|[^=!<>]=[^=]")


def is_macro_style(name: str) -> bool:
    return bool(sdk.MACRO_STYLE.fullmatch(name))


def value_of(m: Machine, node: Node) -> Cell:
    # Lists of data types hold these by the hundred, so they skip the search.
    scope, _, word = syntax.text(node).partition("::")
    if scope == "ge" and word not in m.program.values and sdk.ENUMERATOR.fullmatch(word):
        return Cell(Unknown(f"{word} is a constant of the SDK"))
    name = syntax.name_of(node)
    word, cell = name.path[-1], find(m, name)
    if word in m.pruned_names:
        if cell is not None:
            m.recorder.problem(syntax.row(node), f"cannot tell which {word} this is")
        return Cell(Unknown(f"the declaration of {word} was left out"))
    if cell is not None:
        return cell
    if word == "npos" and name.path[-2:-1] in (("string",), ("string_view",)):
        return Cell(NOT_FOUND)
    if sdk.ARCH_CONSTANT.fullmatch(word):
        return Cell(Arch(word.lower()))
    if name.path[0] == "ge" or sdk.ENUMERATOR.fullmatch(word):
        return Cell(Unknown(f"{word} is a constant of the SDK"))
    if _is_obscured(m, word):
        return Cell(Unknown(f"{word} is declared in code that opscan does not follow"))
    if m.unit.missing_headers:
        header = m.unit.missing_headers[0][1]
        return Cell(Unknown(f'{word} may be declared in "{header}", which was not found (see include-dirs)'))
    if len(name.path) == 1 and is_macro_style(word) and word not in _SET_BY_COMPILER:
        return Cell(Open.of(word))
    return Cell(Unknown(f"{word} is not declared in this file or its local headers"))


def _is_obscured(m: Machine, word: str) -> bool:
    broken = [each for each in m.program.loose if each.is_broken and word in each.words]
    for each in broken:
        m.unit.require_uniform(each.row, each.last_row)
    return bool(broken) or word in m.program.template_parameters or word in m.program.values or word in m.lost_names


def find(m: Machine, name: Name) -> Cell | None:
    """The variable or functions that a name stands for, if the file declares them."""
    frame, word = m.frame, name.path[-1]
    start = frame.owner
    if len(name.path) > 1:
        start = resolve(m, Type(name.path[:-1]))[1]
    elif (scope := frame.scope.holder(word)) is not None:
        require(scope.conditions.get(word, ()), m.context)
        return scope.variables[word]
    if start is not None:
        this = frame.this.value if frame.this else None
        if (cell := member(m, this if isinstance(this, Record) else None, start, name)) is not None:
            return cell
    path = m.program.unaliased(name.path)
    found = visible(m.program.values_before(word, name.last), path, frame.namespace, False)
    found = found or visible(m.program.values, path, frame.namespace, False)
    found = list(dict.fromkeys(found + m.program.imported(path)))
    if not found and m.program.imports and path[0] != "std":
        found = visible(m.program.values, path, frame.namespace, True)
        found = [each for each in found if len(name.path) > 1 or each.scope not in m.program.classes]
    return _cell_of(m, found, name) if found else None


def member(m: Machine, record: Record | None, start: Class, name: Name) -> Cell | None:
    """A field, static member or method of a class or its bases."""
    word = name.path[-1]
    found: list[Declared] = []
    for each in lineage(m, start):
        if record is not None and (cell := record.fields.get((each, word))) is not None:
            return cell
        found += m.program.members(each, word)
        if found and word not in each.imported_names:
            break
    return _cell_of(m, found, name) if found else None


def _cell_of(m: Machine, found: Sequence[Declared], name: Name) -> Cell:
    functions = [each for each in compiled(m, found) if isinstance(each, Function)]
    if functions:
        for each in functions:
            compiled(m, each.prototypes)
        return Cell(Overloads(functions, name.template_arguments), const=True)
    if len(found) > 1:
        return Cell(Unknown(f"{name.path[-1]} is declared more than once"))
    return static_cell(m, found[0])


def static_cell(m: Machine, declared: Declared) -> Cell:
    """A global, static member or enumerator. It is initialised when first used."""
    if declared not in m.statics:
        m.statics[declared] = Cell(Unknown(f"{declared.name} is defined in terms of itself"))
        outer = m.frame, m.doubts, m.context, m.base_context
        m.frame, m.doubts = Frame(declared.scope, m.program.classes.get(declared.scope)), []
        m.context = m.base_context = m.unit.condition(syntax.row(declared.node))
        m.statics[declared] = _initial_cell(m, declared)
        m.frame, m.doubts, m.context, m.base_context = outer
    return m.statics[declared]


def _initial_cell(m: Machine, declared: Declared) -> Cell:
    if isinstance(declared, Enumerator):
        m.unit.require_uniform(syntax.row(declared.node), syntax.last_row(declared.node))
        base = m.evaluate(declared.base).value if declared.base else 0
        return Cell(
            base + declared.offset if isinstance(base, int) else Unknown("its value is not a number"), const=True
        )
    assert isinstance(declared, Variable)
    name, node = declared.name, declared.node
    is_only_declared = syntax.has_specifier(node, "extern") or node.type == "field_declaration"
    if declared.declarator.value is None and is_only_declared:
        return Cell(Unknown(f"{name} is defined in another file"))
    if any(syntax.row(node) < row <= syntax.last_row(node) for row, _ in m.unit.missing_headers):
        return Cell(Unknown(f"a header that {name} includes was not found"))
    cell = initialise(m, declared.declarator, node, zeroed=True)
    distrust_if_touched(m, declared, cell)
    return cell


def distrust_if_touched(m: Machine, declared: Declared, cell: Cell) -> None:
    """For a variable of static storage, at its first use."""
    name = declared.name
    if not cell.const and (name in m.lost_names or name in _touched_at_start_up(m, declared)):
        m.lose(cell, f"{name} is not const, and code that opscan does not follow may change it")


def _touched_at_start_up(m: Machine, but: Declared) -> set[str]:
    """The names that other globals' initialisers, and macros at file scope, may change before any constructor runs."""
    touched = {word for each in m.program.loose if sdk.OP_ADD not in each.words for word in each.words}
    touched -= {each.name for each in m.program.classes.values()}
    touched |= {each.name for each in m.program.functions() if "constructor" in each.words}  # GCC's attribute
    for each in m.program.variables():
        initial = each.declarator.value
        code = syntax.text(initial) if initial else ""
        is_lambda = initial is not None and initial.type == "lambda_expression"
        if (
            each is not but
            and not is_lambda
            and (_EFFECTS.search(code) or each.declarator.type.name in m.program.types)
        ):
            touched |= each.words
    return m.program.closure(touched)
