"""Constructing an object: its bases, its fields, and then the constructor's body."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.functions import frame_of, pass_arguments, run_body, should_follow
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import bind, initialise, initialise_from, make
from opscan.cpp.interpret.machine import Activation, Machine
from opscan.cpp.interpret.overloads import choose
from opscan.cpp.interpret.templates import template_arguments_of, template_values
from opscan.cpp.interpret.type_lookup import Base, bases, lineage, require_compiled, resolve
from opscan.cpp.interpret.unfollowed_code import pass_to_unseen, skip
from opscan.cpp.interpret.values import Cell, Frame, HostObject, Record, Value, is_watched
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Function, Variable
from opscan.cpp.parse.types import AUTO, Type

_IMPLICIT_OPERATORS = ("operator->", "operator*", "operator[]", "operator++", "operator--")


def construct(
    machine: Machine, cls: Class, written: Type, arguments: Sequence[Cell], at: Node
) -> Value:
    """Constructs an object that the source asks for."""
    if not should_follow(machine, cls.node, at):
        return skip(machine, at).value
    if any(_has_implicit_code(machine, ancestor) for ancestor in lineage(machine, cls)):
        pass_to_unseen(machine, arguments, at)
        why = f"opscan does not follow the destructor, copies or operators of {cls.name}"
        return skip(machine, at, why).value
    construction = _Construction(machine, cls, written, None)
    construction.run_constructor(cls, arguments, at)
    return construction.record


def construct_for_host(
    machine: Machine, cls: Class, written: Type, arguments: Sequence[Cell], host_part: HostObject
) -> None:
    """Constructs an object that the host's library asks for."""
    _Construction(machine, cls, written, host_part).run_constructor(cls, arguments, None)


def _has_implicit_code(machine: Machine, cls: Class) -> bool:
    """Whether the class has code that runs where no call is written."""
    for name in (cls.name, f"~{cls.name}", *_IMPLICIT_OPERATORS):
        for member in machine.program.members(cls, name):
            if not isinstance(member, Function) or member.body is None:
                continue
            is_copy = [parameter.type.name for parameter in member.parameters] == [cls.name]
            if is_copy or (name != cls.name and member.body.named_child_count):
                return True
    return False


class _Construction:
    """One object, while its constructors run."""

    def __init__(
        self, machine: Machine, cls: Class, written: Type, host_part: HostObject | None
    ) -> None:
        self._machine = machine
        self.record = Record(cls, host_part)
        self.record.templates[cls] = template_values(
            machine, cls.template, template_arguments_of(written)
        )
        self._this = Cell(self.record)

    def run_constructor(self, cls: Class, arguments: Sequence[Cell], call: Node | None) -> None:
        """`cls` is the object's class or one of its bases. There is no `call` if the host asks."""
        machine = self._machine
        at = call or cls.node
        self._report_missing_headers(cls)
        members = require_compiled(machine, machine.program.members(cls, cls.name))
        constructors = [member for member in members if isinstance(member, Function)]
        chosen = choose(machine, constructors, arguments)
        activation = Activation(cls.name, cls.node, call)
        needs_own_constructor = chosen is None and not cls.inherits_constructors
        if needs_own_constructor and constructors:
            self._fail(arguments, at, f"cannot tell which constructor of {cls.name} runs")
        elif needs_own_constructor and call is None:
            self._fail(arguments, at, f"found no constructor of {cls.name}")
        elif chosen is not None and chosen.body is None and "default" not in chosen.words:
            self._fail(
                arguments, chosen.node, f"the constructor of {cls.name} is defined in another file"
            )
        elif chosen is None or chosen.body is None:
            with machine.running(self._class_frame(cls), activation):
                self._run_implicit_constructor(cls, arguments, at)
        else:
            machine.entered.add(chosen)
            with machine.running(frame_of(machine, chosen, self._this), activation):
                pass_arguments(machine, chosen.parameters, chosen.parameter_list, arguments, at)
                self._run_initialisers(cls, chosen)
                self.record.dynamic_class = cls
                run_body(machine, chosen.body, AUTO)

    def _report_missing_headers(self, cls: Class) -> None:
        machine = self._machine
        for header in machine.unit.missing_within(syntax.row(cls.node), syntax.last_row(cls.node)):
            if is_watched(self.record):
                message = f'class {cls.name} includes "{header.include.name}", which was not found'
                machine.host.report_unanswerable(header.row - 1, message)

    def _fail(self, arguments: Sequence[Cell], at: Node, why: str) -> None:
        if is_watched(self.record):
            self._machine.host.report(at, why)
        else:
            pass_to_unseen(self._machine, arguments, at)

    def _run_implicit_constructor(self, cls: Class, arguments: Sequence[Cell], at: Node) -> None:
        """Runs an inherited or default constructor, or initialises an aggregate."""
        machine = self._machine
        field_values = () if cls.inherits_constructors else arguments
        if field_values and (cls.bases or len(field_values) > len(cls.fields)):
            self._fail(arguments, at, f"cannot tell how {cls.name} is initialised")
            return
        for base in bases(machine, cls):
            self._construct_base(base, arguments, base.written.last)
        for index, field in enumerate(cls.fields):
            declared = field.declarator.type
            cell = None
            if index < len(field_values):
                cell = bind(machine, declared, field_values[index], at)
            elif field_values and field.declarator.value is None:
                cell = Cell(make(machine, declared, [], at), declared)
            self._add_field(cls, field, cell)

    def _run_initialisers(self, cls: Class, constructor: Function) -> None:
        machine = self._machine
        initialisers = self._initialisers_by_name(cls, constructor)
        if delegation := initialisers.get(cls.name):
            self.run_constructor(cls, self._arguments_of(delegation), delegation)
            return
        for base in bases(machine, cls):
            initialiser = initialisers.pop(base.type.name, None)
            self._construct_base(
                base, self._arguments_of(initialiser), initialiser or base.written.last
            )
        for field in cls.fields:
            cell = None
            if initialiser := initialisers.pop(field.name, None):
                cell = self._initialise_field(field, initialiser)
            self._add_field(cls, field, cell)
        # What is left names an indirect virtual base, for example.
        for name, initialiser in initialisers.items():
            if name == machine.host.base_class:
                self._construct_host_part(self._arguments_of(initialiser), initialiser)
            else:
                skip(machine, initialiser)

    def _initialisers_by_name(self, cls: Class, constructor: Function) -> dict[str, Node]:
        field_names = {field.name for field in cls.fields}
        initialisers = {}
        for part in constructor.node.named_children:
            if part.type != "field_initializer_list":
                continue
            for initialiser in part.named_children:
                path = syntax.name_of(initialiser.named_children[0]).path
                name = path[-1]
                if name not in field_names:
                    name = resolve(self._machine, Type(path)).type.name
                initialisers[name] = initialiser
        return initialisers

    def _arguments_of(self, initialiser: Node | None) -> list[Cell]:
        if initialiser is None:
            return []
        return [
            self._machine.evaluate(argument)
            for argument in initialiser.named_children[-1].named_children
        ]

    def _initialise_field(self, field: Variable, initialiser: Node) -> Cell:
        machine = self._machine
        declared = field.declarator.type
        initial = initialiser.named_children[-1]
        if initial.type == "initializer_list":
            return bind(machine, declared, machine.evaluate(initial), initialiser)
        return initialise_from(machine, declared, self._arguments_of(initialiser), initialiser)

    def _construct_base(self, base: Base, arguments: Sequence[Cell], at: Node) -> None:
        machine = self._machine
        if base.cls is not None and not machine.is_running(base.cls.node):
            given = template_arguments_of(base.type) or base.written.template_arguments
            self.record.templates[base.cls] = template_values(machine, base.cls.template, given)
            self.run_constructor(base.cls, arguments, at)
        elif base.type.name == machine.host.base_class:
            self._construct_host_part(arguments, at)
        else:
            doubt = f"the base class {base.type.name} may {machine.host.effect}"
            self._fail(arguments, at, f"{doubt}, and opscan finds no single definition of it")

    def _construct_host_part(self, arguments: Sequence[Cell], at: Node) -> None:
        host = self._machine.host
        host.call_base_method(self._this, self.record, Call(host.base_class, arguments, at, at))

    def _add_field(self, cls: Class, field: Variable, cell: Cell | None) -> None:
        """Without a cell, the field gets the value that its declaration gives."""
        machine = self._machine
        require_compiled(machine, [field])
        self.record.dynamic_class = cls
        if cell is None:
            # The initialiser cannot see the constructor's parameters.
            with machine.in_frame(self._class_frame(cls)):
                cell = initialise(machine, field.declarator, field.node)
        if any(part.type == "bitfield_clause" for part in field.node.children):
            machine.invalidate(cell, "opscan does not follow bit-fields")
        self.record.fields[cls, field.name] = cell

    def _class_frame(self, cls: Class) -> Frame:
        frame = Frame(cls.path, cls, self._this)
        frame.scope.variables |= self.record.templates.get(cls, {})
        return frame
