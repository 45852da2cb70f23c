"""`switch`. It runs from the case that matches, or else in doubt through every case."""

from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from opscan.cpp.interpret import operators
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import (
    evaluate_test,
    leave_loop_or_switch,
    run_all,
    run_undecided_branch,
)
from opscan.cpp.interpret.unfollowed_code import skip
from opscan.cpp.interpret.values import Cell, Unknown
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess.conditions import Open, Undecided


def run_switch(machine: Machine, switch: Node) -> Jump | None:
    cases = child(switch, "body").named_children
    machine.program.budget.spend(switch.descendant_count)
    if cases != _cases_of(switch):  # Some code is outside the cases, or a case is within a block.
        skip(machine, switch)
        return None
    earlier_doubts = machine.doubt_count
    jump = None
    with machine.new_scope():
        test, subject = evaluate_test(machine, child(switch, "condition"))
        first = _matching_case(machine, cases, subject)
        if isinstance(first, Unknown):
            for case in cases:
                run_undecided_branch(
                    machine, first, test, True, partial(run_all, machine, _statements_of([case]))
                )
        else:
            jump = run_all(machine, _statements_of(cases[first:]))
    return leave_loop_or_switch(machine, earlier_doubts, jump)


def _cases_of(switch: Node) -> list[Node]:
    cases = [node for node in syntax.descendants(switch) if node.type == "case_statement"]
    return [case for case in cases if _enclosing_switch(case) == switch]


def _enclosing_switch(case: Node) -> Node | None:
    enclosing = case.parent
    while enclosing is not None and enclosing.type != "switch_statement":
        enclosing = enclosing.parent
    return enclosing


def _statements_of(cases: Sequence[Node]) -> list[Node]:
    statements = []
    for case in cases:
        label = case.child_by_field_name("value")
        statements += [node for node in case.named_children if node != label]
    return statements


def _matching_case(machine: Machine, cases: Sequence[Node], subject: Cell) -> int | Unknown:
    """The index of the case that runs first. If none does, it is the index past the last."""
    default = len(cases)
    for index, case in enumerate(cases):
        label = case.child_by_field_name("value")
        if label is None:
            default = index
            continue
        matches = machine.truth(
            operators.binary("==", subject.value, machine.evaluate(label).value)
        )
        if isinstance(matches, Open):
            raise Undecided(matches)
        if isinstance(matches, Unknown):
            return matches
        if matches:
            return index
    return default
