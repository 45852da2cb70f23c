"""Constructing an object: its bases, its fields, and then the constructor's body."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.conversion import bind, initialise, initialise_from, make
from opscan.cpp.interpret.escapes import give_up, hand_over
from opscan.cpp.interpret.functions import frame_of, pass_arguments, run_body, running, should_follow
from opscan.cpp.interpret.lookup import bases, compiled, lineage, resolve
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.overloads import choose
from opscan.cpp.interpret.templates import arguments_of, template_values
from opscan.cpp.interpret.values import Cell, CString, Frame, Record, Value
from opscan.cpp.opdef import sdk
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Function, Variable
from opscan.cpp.parse.types import AUTO, Type


def construct(m: Machine, of: Class, written: Type, arguments: Sequence[Cell], at: Node) -> Value:
    if not should_follow(m, of.node, at):
        return give_up(m, at).value
    if any(_runs_unasked(m, each) for each in lineage(m, of)):
        hand_over(m, arguments, at)
        return give_up(m, at, f"opscan does not follow the destructor, copies or operators of {of.name}").value
    this = Cell(_record(m, of, written))
    _construct(m, of, this, arguments, at)
    return this.value


def construct_definition(m: Machine, of: Class, written: Type, name: str) -> None:
    """What the SDK does with the class that OP_ADD names."""
    _construct(m, of, Cell(_record(m, of, written, is_definition=True)), [Cell(CString(name))], None)


def _record(m: Machine, of: Class, written: Type, is_definition: bool = False) -> Record:
    record = Record(of, is_definition)
    record.templates[of] = template_values(m, of.template, arguments_of(written))
    return record


def _runs_unasked(m: Machine, of: Class) -> bool:
    """Whether the class has code that runs where no call is written."""
    for name in (of.name, f"~{of.name}", "operator->", "operator*", "operator[]", "operator++", "operator--"):
        for each in m.program.members(of, name):
            if isinstance(each, Function) and each.body is not None:
                is_copy = [one.type.name for one in each.parameters] == [of.name]
                if is_copy or (name != of.name and each.body.named_child_count):
                    return True
    return False


def _construct(m: Machine, of: Class, this: Cell, arguments: Sequence[Cell], at: Node | None) -> None:
    record, place = this.value, at or of.node
    assert isinstance(record, Record)
    for row, header in m.unit.missing_headers:
        if record.is_definition and syntax.row(of.node) < row <= syntax.last_row(of.node):
            m.recorder.problem(row - 1, f'class {of.name} includes "{header}", which was not found')
    constructors = [each for each in compiled(m, m.program.members(of, of.name)) if isinstance(each, Function)]
    chosen = choose(m, constructors, arguments)
    if chosen is None and constructors and not of.inherits_constructors:
        _cannot_construct(m, this, arguments, place, f"cannot tell which constructor of {of.name} runs")
    elif chosen is None and at is None and not of.inherits_constructors:
        _cannot_construct(m, this, arguments, place, f"found no constructor of {of.name}")
    elif chosen is not None and chosen.body is None and "default" not in chosen.words:
        _cannot_construct(m, this, arguments, chosen.node, f"the constructor of {of.name} is defined in another file")
    elif chosen is None or chosen.body is None:
        with running(m, _frame_in(of, this), of.name, of.node, at):
            _construct_implicitly(m, of, this, arguments, place)
    else:
        m.entered.add(chosen)
        with running(m, frame_of(m, chosen, this), of.name, of.node, at):
            pass_arguments(m, chosen.parameters, chosen.parameter_list, arguments, place)
            _run_initialisers(m, of, this, chosen)
            record.stage = of
            run_body(m, chosen.body, AUTO)


def _cannot_construct(m: Machine, this: Cell, arguments: Sequence[Cell], at: Node, why: str) -> None:
    if isinstance(this.value, Record) and this.value.is_definition:
        m.report(at, why)
    else:
        hand_over(m, arguments, at)


def _construct_implicitly(m: Machine, of: Class, this: Cell, arguments: Sequence[Cell], at: Node) -> None:
    """With an inherited constructor, a default one, or as an aggregate."""
    for_fields = () if of.inherits_constructors else arguments
    if for_fields and (of.bases or len(for_fields) > len(of.fields)):
        _cannot_construct(m, this, arguments, at, f"cannot tell how {of.name} is initialised")
        return
    for written, meant, base in bases(m, of):
        _construct_base(m, this, written, meant, base, arguments, written.last)
    for index, field in enumerate(of.fields):
        cell = bind(m, field.declarator.type, for_fields[index], at) if index < len(for_fields) else None
        if cell is None and for_fields and field.declarator.value is None:
            cell = Cell(make(m, field.declarator.type, [], at), field.declarator.type)
        _add_field(m, of, this, field, cell)


def _run_initialisers(m: Machine, of: Class, this: Cell, constructor: Function) -> None:
    listed: dict[str, Node] = {}
    for part in constructor.node.named_children:
        for each in part.named_children if part.type == "field_initializer_list" else ():
            path = syntax.name_of(each.named_children[0]).path
            is_field = any(field.name == path[-1] for field in of.fields)
            listed[path[-1] if is_field else resolve(m, Type(path))[0].name] = each

    def arguments_for(name: str) -> list[Cell]:
        return [m.evaluate(each) for each in listed[name].named_children[-1].named_children] if name in listed else []

    if of.name in listed:
        _construct(m, of, this, arguments_for(of.name), listed[of.name])
        return
    for written, meant, base in bases(m, of):
        _construct_base(m, this, written, meant, base, arguments_for(meant.name), listed.get(meant.name, written.last))
    for field in of.fields:
        cell = None
        if (given := listed.get(field.name)) is not None:
            declared, initial = field.declarator.type, given.named_children[-1]
            if initial.type == "initializer_list":
                cell = bind(m, declared, m.evaluate(initial), given)
            else:
                cell = initialise_from(m, declared, arguments_for(field.name), given)
        _add_field(m, of, this, field, cell)
    # Such as a virtual base that is not a direct one.
    for name in listed.keys() - {field.name for field in of.fields} - {meant.name for _, meant, _ in bases(m, of)}:
        if name != sdk.DEFINITION_BASE:
            give_up(m, listed[name])


def _construct_base(
    m: Machine, this: Cell, written: syntax.Name, meant: Type, base: Class | None, arguments: Sequence[Cell], at: Node
) -> None:
    record = this.value
    assert isinstance(record, Record)
    if base is not None and base.node not in m.running:
        record.templates[base] = template_values(m, base.template, arguments_of(meant) or written.template_arguments)
        _construct(m, base, this, arguments, at)
    elif meant.name != sdk.DEFINITION_BASE:
        why = f"the base class {meant.name} may register SoCs, and opscan finds no single definition of it"
        _cannot_construct(m, this, arguments, at, why)


def _add_field(m: Machine, of: Class, this: Cell, field: Variable, cell: Cell | None) -> None:
    record = this.value
    assert isinstance(record, Record)
    compiled(m, [field])
    record.stage = of
    if cell is None:
        outer, m.frame = m.frame, _frame_in(of, this)  # the constructor's parameters are out of sight
        cell = initialise(m, field.declarator, field.node)
        m.frame = outer
    if any(each.type == "bitfield_clause" for each in field.node.children):
        m.lose(cell, "opscan does not follow bit-fields")
    record.fields[of, field.name] = cell


def _frame_in(of: Class, this: Cell) -> Frame:
    frame = Frame(of.path, of, this)
    frame.scope.variables |= this.value.templates.get(of, {}) if isinstance(this.value, Record) else {}
    return frame
