"""Loops: run for as long as their conditions are known, and from then on in doubt."""

from collections.abc import Callable

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.conversion import bind
from opscan.cpp.interpret.declarations import declare
from opscan.cpp.interpret.escapes import can_register, give_up, hand_over
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import leave_breakable, new_scope, run_branch, tested
from opscan.cpp.interpret.values import Cell, Items, Unknown
from opscan.cpp.parse import syntax, types
from opscan.cpp.parse.syntax import child
from opscan.cpp.preprocess.conditions import Open, Undecided
from opscan.cpp.text.lexer import words


def _repeat(
    m: Machine, node: Node, test: Node, goes_on: Callable[[], arithmetic.Truth], turn: Callable[[], Jump | None]
) -> Jump | None:
    since, jump = len(m.doubts), None
    is_worth_it = False
    while jump is None and (holds := goes_on()) is not False:
        m.steps.spend()
        if isinstance(holds, Open):
            holds = Unknown(f"it depends on {holds.text}")
        if m.is_impatient and not (is_worth_it := is_worth_it or can_register(m, node)):
            give_up(m, node)
            break
        if holds is True and len(m.doubts) == since:
            jump = turn()
            continue
        # Any number of turns may follow. They are all alike once one of them changes nothing new.
        writes = None
        while writes != len(m.doubtful_writes):
            writes = len(m.doubtful_writes)
            run_branch(m, holds if isinstance(holds, Unknown) else Unknown(""), test, True, turn)
            with m.in_doubt("the loop goes on"):
                goes_on()
        break
    return leave_breakable(m, since, jump)


def _run_body(m: Machine, node: Node) -> Jump | None:
    since = len(m.doubts)
    jump = m.execute(child(node, "body"))
    if m.land(since, Jump.CONTINUE) and jump in (Jump.BREAK, Jump.RETURN):
        m.maybe(jump)
        return None
    return None if jump is Jump.CONTINUE else jump


def _counted(m: Machine, node: Node) -> Jump | None:
    """`for (;;)`, `while` and `do`."""
    test, update = node.child_by_field_name("condition"), node.child_by_field_name("update")
    skips_test = node.type == "do_statement"  # before the first turn

    def goes_on() -> arithmetic.Truth:
        nonlocal skips_test
        if skips_test or test is None:
            skips_test = False
            return True
        holds = m.truth(tested(m, test)[1].value)
        if isinstance(holds, Open) and holds.text == holds.atom and not holds.compound:
            raise Undecided(holds)
        return holds

    def turn() -> Jump | None:
        jump = _run_body(m, node)
        if jump is None and update is not None:
            m.evaluate(update)
        return jump

    with new_scope(m):
        start = node.child_by_field_name("initializer")
        if start is not None and start.type == "declaration":
            m.execute(start)
        elif start is not None:
            m.evaluate(start)
        return _repeat(m, node, test or node, goes_on, turn)


def _over_range(m: Machine, node: Node) -> Jump | None:
    declarator, source = syntax.declarators(node)[0], child(node, "right")
    with new_scope(m):
        if (start := node.child_by_field_name("initializer")) is not None:
            m.execute(start.named_children[0])
        whole = m.evaluate(source)
        if isinstance(whole.value, Items) and whole.value.type is types.BRACES:
            whole = bind(m, types.Type(("initializer_list",)), whole, node)
        items = whole.value
        if not isinstance(items, Items):
            hand_over(m, [whole], source)
        unknown = items if isinstance(items, Unknown) else Unknown(f"opscan does not know {syntax.excerpt(source)}")
        waiting = items.cells[::-1] if isinstance(items, Items) else []
        since = len(m.doubts)

        def goes_on() -> arithmetic.Truth:
            return bool(waiting) if isinstance(items, Items) else unknown

        def turn() -> Jump | None:
            is_certain = isinstance(items, Items) and len(m.doubts) == since
            if waiting and not is_certain and declarator.type.reference and not declarator.type.const:
                hand_over(m, waiting, node)
            element = waiting.pop() if is_certain else Cell(unknown)
            with new_scope(m):
                declare(m, declarator, bind(m, declarator.type, element, node))
                return _run_body(m, node)

        writes = m.writes
        jump = _repeat(m, node, source, goes_on, turn)
        is_unordered = isinstance(items, Items) and items.type.name in types.UNORDERED and len(items.cells) > 1
        if is_unordered and (m.writes != writes or {"break", "return"} & words(syntax.text(node))):
            m.report(node, "what this loop does depends on the order of an unordered container")
        return jump


LOOPS: dict[str, Callable[[Machine, Node], Jump | None]] = {
    "for_statement": _counted,
    "while_statement": _counted,
    "do_statement": _counted,
    "for_range_loop": _over_range,
}
