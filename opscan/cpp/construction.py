"""Constructing an object: its bases, its fields, and then the constructor's body."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp import sdk, syntax
from opscan.cpp.conversion import bind, initialise, initialise_from, make
from opscan.cpp.escapes import give_up, hand_over
from opscan.cpp.functions import frame_of, pass_arguments, run_body, running, should_follow, template_values
from opscan.cpp.lookup import bases, compiled, resolve
from opscan.cpp.machine import Machine
from opscan.cpp.overloads import choose
from opscan.cpp.program import Class, Function, Variable
from opscan.cpp.types import AUTO, Type
from opscan.cpp.values import Cell, Frame, Record, Unknown, Value


def construct(m: Machine, of: Class, arguments: Sequence[Cell], at: Node) -> Value:
    if not should_follow(m, of.node, at):
        return give_up(m, at).value
    this = Cell(Record(of))
    _construct(m, of, this, arguments, at)
    return this.value


def construct_definition(m: Machine, of: Class) -> None:
    """What the SDK does with the class that OP_ADD names."""
    name = Cell(Unknown("opscan does not follow the name that the SDK passes in"))
    _construct(m, of, Cell(Record(of, is_definition=True)), [name], None)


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
        with running(m, Frame(of.path, of, this), of.name, of.node, at):
            _construct_implicitly(m, of, this, arguments, place)
    else:
        m.entered.add(chosen)
        with running(m, frame_of(m, chosen, this), of.name, of.node, at):
            pass_arguments(m, chosen.parameters, arguments, place)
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
    for written, name, base in bases(m, of):
        _construct_base(m, this, written, name, base, arguments, written.last)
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
    for written, name, base in bases(m, of):
        _construct_base(m, this, written, name, base, arguments_for(name), listed.get(name, written.last))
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
    for name in listed.keys() - {field.name for field in of.fields} - {name for _, name, _ in bases(m, of)}:
        if name != sdk.DEFINITION_BASE:
            give_up(m, listed[name])


def _construct_base(
    m: Machine, this: Cell, written: syntax.Name, name: str, base: Class | None, arguments: Sequence[Cell], at: Node
) -> None:
    record = this.value
    assert isinstance(record, Record)
    if base is not None and base.node not in m.running:
        record.templates[base] = template_values(m, base.template, written.template_arguments)
        _construct(m, base, this, arguments, at)
    elif name != sdk.DEFINITION_BASE:
        why = f"the base class {name} may register SoCs, and opscan finds no single definition of it"
        _cannot_construct(m, this, arguments, at, why)


def _add_field(m: Machine, of: Class, this: Cell, field: Variable, cell: Cell | None) -> None:
    record = this.value
    assert isinstance(record, Record)
    compiled(m, [field])
    record.stage = of
    if cell is None:
        outer, m.frame = m.frame, Frame(of.path, of, this)  # the constructor's parameters are out of sight
        m.frame.scope.variables |= record.templates.get(of, {})
        cell = initialise(m, field.declarator, field.node)
        m.frame = outer
    record.fields[of, field.name] = cell
