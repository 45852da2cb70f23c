"""Loops. They run for as long as their conditions are known, and from then on in doubt."""

from collections.abc import Callable

from tree_sitter import Node

from opscan.cpp.interpret.declarations import declare
from opscan.cpp.interpret.initialisation import INITIALIZER_LIST, bind
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import (
    Handler,
    evaluate_test,
    leave_loop_or_switch,
    run_undecided_branch,
)
from opscan.cpp.interpret.unfollowed_code import may_have_effect, pass_to_unseen, skip
from opscan.cpp.interpret.values import Cell, Items, Unknown, Value, is_braced, unknown_from
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess.conditions import Open, Undecided
from opscan.cpp.preprocess.integers import Truth

_Test = Callable[[], Truth]
_Iteration = Callable[[], Jump | None]


def _repeat(
    machine: Machine, loop: Node, test: Node, goes_on: _Test, iterate: _Iteration
) -> Jump | None:
    earlier_doubts = machine.doubt_count
    jump = None
    must_be_followed = False
    while jump is None and (holds := goes_on()) is not False:
        machine.steps.spend()
        if machine.is_over_budget and not must_be_followed:
            must_be_followed = may_have_effect(machine, loop)
            if not must_be_followed:
                skip(machine, loop)
                break
        if holds is not True or machine.doubt_count != earlier_doubts:
            _repeat_in_doubt(machine, test, goes_on, iterate)
            break
        jump = iterate()
    return leave_loop_or_switch(machine, earlier_doubts, jump)


def _repeat_in_doubt(machine: Machine, test: Node, goes_on: _Test, iterate: _Iteration) -> None:
    """Any number of iterations may follow.

    They are all alike once one of them changes nothing new.
    """
    write_count = None
    while write_count != len(machine.doubtful_writes):
        write_count = len(machine.doubtful_writes)
        run_undecided_branch(machine, Unknown("the loop may end"), test, True, iterate)
        with machine.in_doubt("the loop goes on"):
            goes_on()


def _run_body(machine: Machine, loop: Node) -> Jump | None:
    earlier_doubts = machine.doubt_count
    jump = machine.execute(child(loop, "body"))
    may_have_continued = machine.land(earlier_doubts, Jump.CONTINUE)
    if jump is Jump.CONTINUE:
        return None
    if may_have_continued:
        machine.may_have_jumped(jump)
        return None
    return jump


def _loop_with_test(machine: Machine, loop: Node) -> Jump | None:
    """Runs `for (;;)`, `while` or `do`."""
    test = loop.child_by_field_name("condition")
    update = loop.child_by_field_name("update")
    skips_first_test = loop.type == "do_statement"

    def goes_on() -> Truth:
        nonlocal skips_first_test
        if skips_first_test or test is None:
            skips_first_test = False
            return True
        _, cell = evaluate_test(machine, test)
        holds = machine.truth(cell.value)
        if isinstance(holds, Open) and holds.text == holds.atom and not holds.compound:
            raise Undecided(holds)
        return holds

    def iterate() -> Jump | None:
        jump = _run_body(machine, loop)
        if jump is None and update is not None:
            machine.evaluate(update)
        return jump

    with machine.new_scope():
        initializer = loop.child_by_field_name("initializer")
        if initializer is not None and initializer.type == "declaration":
            machine.execute(initializer)
        elif initializer is not None:
            machine.evaluate(initializer)
        return _repeat(machine, loop, test or loop, goes_on, iterate)


def _loop_over_range(machine: Machine, loop: Node) -> Jump | None:
    source = child(loop, "right")
    with machine.new_scope():
        if initializer := loop.child_by_field_name("initializer"):
            machine.execute(initializer.named_children[0])
        container = machine.evaluate(source)
        if is_braced(container.value):
            container = bind(machine, INITIALIZER_LIST, container, loop)
        items = container.value
        if not isinstance(items, Items):
            pass_to_unseen(machine, [container], source)
        earlier_writes = machine.write_count
        jump = _visit_elements(machine, loop, items)
    if isinstance(items, Items) and items.type.name in types.UNORDERED and len(items.cells) > 1:
        mentioned = machine.program.words_in(syntax.text(loop))
        may_stop_early = not mentioned.isdisjoint({"break", "return"})
        if may_stop_early or machine.write_count != earlier_writes:
            machine.host.report(
                loop, "what this loop does depends on the order of an unordered container"
            )
    return jump


def _visit_elements(machine: Machine, loop: Node, items: Value) -> Jump | None:
    declarator = syntax.declarators(loop)[0]
    source = child(loop, "right")
    unknown = unknown_from(items, f"opscan does not know {syntax.excerpt(source)}")
    waiting = items.cells[::-1] if isinstance(items, Items) else []
    earlier_doubts = machine.doubt_count

    def goes_on() -> Truth:
        return bool(waiting) if isinstance(items, Items) else unknown

    def iterate() -> Jump | None:
        if waiting and machine.doubt_count == earlier_doubts:
            element = waiting.pop()
        else:
            element = Cell(unknown)
            if declarator.type.reference and not declarator.type.const:
                pass_to_unseen(machine, waiting, loop)
        with machine.new_scope():
            declare(machine, declarator, bind(machine, declarator.type, element, loop))
            return _run_body(machine, loop)

    return _repeat(machine, loop, source, goes_on, iterate)


LOOPS: dict[str, Handler] = {
    "for_statement": _loop_with_test,
    "while_statement": _loop_with_test,
    "do_statement": _loop_with_test,
    "for_range_loop": _loop_over_range,
}
