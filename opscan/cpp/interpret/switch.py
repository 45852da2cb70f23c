"""`switch`: from the case that matches, or in doubt through every case."""

from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.escapes import give_up
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import leave_breakable, new_scope, run_all, run_branch, tested
from opscan.cpp.interpret.values import Cell, Unknown
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess.conditions import Open, Undecided


def run_switch(m: Machine, node: Node) -> Jump | None:
    body = child(node, "body")
    cases = body.named_children
    labels = sum(each.type == "case_statement" for each in syntax.descendants(body) if _switch_of(each) == node)
    if any(each.type != "case_statement" for each in cases) or labels != len(cases):
        give_up(m, node)
        return None
    since, jump = len(m.doubts), None
    with new_scope(m):
        test, cell = tested(m, child(node, "condition"))
        start = _first_case(m, cases, cell)
        runs = [[each for each in case.named_children if each != case.child_by_field_name("value")] for case in cases]
        if isinstance(start, int):
            jump = run_all(m, [each for statements in runs[start:] for each in statements])
        else:
            for statements in runs:
                run_branch(m, start, test, True, partial(run_all, m, statements))
    return leave_breakable(m, since, jump)


def _switch_of(node: Node) -> Node | None:
    enclosing = node.parent if node.type == "case_statement" else None
    while enclosing is not None and enclosing.type != "switch_statement":
        enclosing = enclosing.parent
    return enclosing


def _first_case(m: Machine, cases: Sequence[Node], subject: Cell) -> int | Unknown:
    default = len(cases)
    for index, case in enumerate(cases):
        if (label := case.child_by_field_name("value")) is None:
            default = index
            continue
        matches = m.truth(arithmetic.binary("==", subject.value, m.evaluate(label).value))
        if isinstance(matches, Open):
            raise Undecided(matches)
        if matches is not False:
            return index if matches is True else matches
    return default
