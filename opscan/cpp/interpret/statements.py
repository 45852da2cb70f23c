"""Blocks, branches and jumps. To follow a new kind of statement, add a function with `@_statement`.

A handler returns the jump that the statement surely makes, or None.
"""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from opscan.cpp.interpret import declarations, name_lookup
from opscan.cpp.interpret.initialisation import bind, initialise
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.unfollowed_code import may_have_effect, skip
from opscan.cpp.interpret.values import Cell
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import add_using
from opscan.cpp.parse.syntax import child, text
from opscan.cpp.preprocess import integers
from opscan.cpp.preprocess.conditions import Open, Undecided, require
from opscan.cpp.preprocess.integers import Truth

Handler = Callable[[Machine, Node], Jump | None]

# The keys are tree-sitter's names for the kinds of node.
STATEMENTS: dict[str, Handler] = {
    "declaration": declarations.run_declaration,
    "struct_specifier": declarations.declare_type,
    "class_specifier": declarations.declare_type,
    "enum_specifier": declarations.declare_type,
    "alias_declaration": declarations.declare_alias,
    "type_definition": declarations.declare_alias,
}

_HAVE_BODIES = frozenset(
    {"if_statement", "else_clause", "for_statement", "for_range_loop", "while_statement"}
)


def _statement(*kinds: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        STATEMENTS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


@_statement("compound_statement")
def _block(machine: Machine, node: Node) -> Jump | None:
    with machine.new_scope():
        return run_all(machine, node.named_children)


def run_all(machine: Machine, statements: Sequence[Node]) -> Jump | None:
    unfinished = None
    for statement in statements:
        if unfinished is not None:
            # What could not be parsed may be a macro that stands for the head of a loop or branch.
            with machine.in_doubt(
                f"{machine.quote(unfinished)}, which opscan cannot parse, lets it"
            ):
                machine.may_have_jumped(machine.execute(statement))
        elif jump := _run_if_compiled(machine, statement):
            return jump
        unfinished = None
        if statement.has_error and not text(statement).rstrip().endswith((";", "}")):
            unfinished = statement
    return None


def _run_if_compiled(machine: Machine, statement: Node) -> Jump | None:
    if not machine.unit.is_conditional:
        return machine.execute(statement)
    _require_whole(machine, statement)
    condition = machine.unit.condition(syntax.row(statement))
    new_terms = [term for term in condition if term not in machine.condition]
    if any(machine.truth(term) is False for term in new_terms):
        return None
    with machine.assuming(*new_terms):
        jump = machine.execute(statement)
    if jump and new_terms:
        raise Undecided(new_terms[0])
    return jump


def _require_whole(machine: Machine, node: Node) -> None:
    """No `#if` may cut through a statement, except between the statements of a block."""
    unit = machine.unit
    if node.type in _HAVE_BODIES:
        whole_condition = unit.condition(syntax.row(node))
        for part in node.children:
            part_condition = unit.condition(syntax.row(part))
            require(part_condition, whole_condition)
            require(whole_condition, part_condition)
            _require_whole(machine, part)
    elif node.type != "compound_statement":
        unit.require_uniform(syntax.row(node), syntax.last_row(node))


@_statement("expression_statement")
def _expression(machine: Machine, node: Node) -> None:
    for expression in node.named_children:
        kind = expression.type
        if kind == "identifier" and name_lookup.find(machine, syntax.name_of(expression)) is None:
            machine.host.check_unreadable(expression)
        is_binary = kind == "binary_expression"
        if is_binary and (declarator := declarations.misread_declarator(machine, expression)):
            declarations.declare(machine, declarator, initialise(machine, declarator, node))
        else:
            machine.evaluate(expression)


@_statement("if_statement")
def _if(machine: Machine, node: Node) -> Jump | None:
    consequence = child(node, "consequence")
    alternative = node.child_by_field_name("alternative")
    with machine.new_scope():
        test, cell = evaluate_test(machine, child(node, "condition"))
        holds = machine.truth(cell.value)
        if holds is True:
            return machine.execute(consequence)
        if holds is False:
            return machine.execute(alternative) if alternative else None
        run_undecided_branch(machine, holds, test, True, lambda: machine.execute(consequence))
        if alternative is not None:
            fails = integers.negation(holds)
            run_undecided_branch(machine, fails, test, False, lambda: machine.execute(alternative))
        return None


def evaluate_test(machine: Machine, clause: Node) -> tuple[Node, Cell]:
    """Returns the expression in the brackets of an `if`, `while` or `switch`, and its value."""
    if clause.type != "condition_clause":
        return clause, machine.evaluate(clause)
    if initializer := clause.child_by_field_name("initializer"):
        machine.execute(initializer.named_children[0])
    test = child(clause, "value")
    if test.type != "declaration":
        return test, machine.evaluate(test)
    declarator = syntax.declarators(test)[0]
    source = machine.evaluate(declarator.value or child(test, "value"))
    cell = bind(machine, declarator.type, source, test)
    declarations.declare(machine, declarator, cell)
    return test, cell


def run_undecided_branch(
    machine: Machine, runs: Truth, test: Node, is_taken_if: bool, branch: Callable[[], Jump | None]
) -> None:
    """Runs a branch whose condition is open or unknown."""
    with machine.only_if(runs, test, is_taken_if):
        jump = branch()
    if jump and isinstance(runs, Open):
        raise Undecided(runs)
    machine.may_have_jumped(jump)


def leave_loop_or_switch(machine: Machine, earlier_doubts: int, jump: Jump | None) -> Jump | None:
    """Returns the jump that goes on past it.

    That jump is not sure if a `break` may have come first.
    """
    may_have_broken = machine.land(earlier_doubts, Jump.BREAK)
    if jump is Jump.BREAK:
        return None
    if may_have_broken:
        machine.may_have_jumped(jump)
        return None
    return jump


@_statement("break_statement")
def _break(machine: Machine, node: Node) -> Jump:
    return Jump.BREAK


@_statement("continue_statement")
def _continue(machine: Machine, node: Node) -> Jump:
    return Jump.CONTINUE


@_statement("return_statement")
def _return(machine: Machine, node: Node) -> Jump:
    result = None
    if node.named_child_count:
        result = machine.evaluate(node.named_children[0])
    frame = machine.frame
    if frame.result is not None:  # An earlier `return` may have been the one that ran.
        machine.invalidate(frame.result, "a function may return it")
    frame.result = result
    return Jump.RETURN


@_statement("throw_statement")
def _throw(machine: Machine, node: Node) -> None:
    """A `throw` in doubt is taken not to happen. If it did, there would be no object at all."""
    machine.require_unconditional()
    if not machine.doubt:
        machine.host.report(node, "this `throw` ends the constructor")


@_statement("try_statement")
def _try(machine: Machine, node: Node) -> Jump | None:
    body, *handlers = node.named_children
    may_throw = "throw" in machine.program.words_reached(text(body))
    if may_throw or any(may_have_effect(machine, handler) for handler in handlers):
        skip(machine, node, "opscan does not follow exceptions")
        return None
    return machine.execute(body)


@_statement("using_declaration", "namespace_alias_definition")
def _using(machine: Machine, node: Node) -> None:
    add_using(machine.program, node)


@_statement("else_clause", "attributed_statement", "labeled_statement")
def _wrapper(machine: Machine, node: Node) -> Jump | None:
    return machine.execute(node.named_children[-1])


@_statement("static_assert_declaration")
def _static_assert(machine: Machine, node: Node) -> None:
    """It does nothing at run time."""
