"""Blocks and branches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from opscan.cpp.interpret import arithmetic, names
from opscan.cpp.interpret.conversion import bind, initialise
from opscan.cpp.interpret.declarations import declaration, declare, local_alias, local_type, misread_declarator
from opscan.cpp.interpret.escapes import can_register, give_up
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.values import Cell, Scope
from opscan.cpp.opdef.suspects import suspect_macro
from opscan.cpp.parse import syntax
from opscan.cpp.parse.indexing import add_using
from opscan.cpp.parse.syntax import child, excerpt, text
from opscan.cpp.preprocess.conditions import Open, Undecided, require
from opscan.cpp.text.lexer import words

_HAVE_BODIES = frozenset({"if_statement", "else_clause", "for_statement", "for_range_loop", "while_statement"})


@contextmanager
def new_scope(m: Machine) -> Iterator[None]:
    frame = m.frame
    outer, frame.scope = frame.scope, Scope(frame.scope)
    yield
    frame.scope = outer


def _block(m: Machine, node: Node) -> Jump | None:
    with new_scope(m):
        return run_all(m, node.named_children)


def run_all(m: Machine, statements: Sequence[Node]) -> Jump | None:
    unfinished = None
    for statement in statements:
        if unfinished is None:
            jump = _run_if_compiled(m, statement) if m.unit.is_conditional else m.execute(statement)
        else:  # what could not be parsed may be the head of a loop or branch, such as a macro
            with m.in_doubt(f"{excerpt(unfinished)} on {m.where(unfinished)}, which opscan cannot parse, lets it"):
                m.maybe(m.execute(statement))
            jump = None
        if jump:
            return jump
        is_cut_short = statement.has_error and not text(statement).rstrip().endswith((";", "}"))
        unfinished = statement if is_cut_short else None
    return None


def _run_if_compiled(m: Machine, statement: Node) -> Jump | None:
    _require_whole(m, statement)
    terms = [each for each in m.unit.condition(syntax.row(statement)) if each not in m.context]
    if any(m.truth(each) is False for each in terms):
        return None
    with m.assuming(*terms):
        jump = m.execute(statement)
    if jump and terms:
        raise Undecided(terms[0])
    return jump


def _require_whole(m: Machine, node: Node) -> None:
    """No `#if` may cut through a statement, except between the statements of a block."""
    if node.type in _HAVE_BODIES:
        own = m.unit.condition(syntax.row(node))
        for part in node.children:
            other = m.unit.condition(syntax.row(part))
            require(other, own)
            require(own, other)
            _require_whole(m, part)
    elif node.type != "compound_statement":
        m.unit.require_uniform(syntax.row(node), syntax.last_row(node))


def run_branch(
    m: Machine, holds: arithmetic.Truth, test: Node, is_taken_if: bool, body: Callable[[], Jump | None]
) -> None:
    """Runs a branch whose condition is open or unknown."""
    with m.only_if(holds, test, is_taken_if):
        jump = body()
    if jump and isinstance(holds, Open):
        raise Undecided(holds)
    m.maybe(jump)


def _expression(m: Machine, node: Node) -> None:
    for expression in node.named_children:
        if expression.type == "identifier" and names.find(m, syntax.name_of(expression)) is None:
            suspect_macro(m, text(expression), "", expression)
        if expression.type == "binary_expression" and (declarator := misread_declarator(m, expression)):
            declare(m, declarator, initialise(m, declarator, node))
        else:
            m.evaluate(expression)


def tested(m: Machine, clause: Node) -> tuple[Node, Cell]:
    """The expression in the brackets of an `if`, `while` or `switch`, and its value."""
    if clause.type != "condition_clause":
        return clause, m.evaluate(clause)
    if (initializer := clause.child_by_field_name("initializer")) is not None:
        m.execute(initializer.named_children[0])
    test = child(clause, "value")
    if test.type != "declaration":
        return test, m.evaluate(test)
    declarator = syntax.declarators(test)[0]
    cell = bind(m, declarator.type, m.evaluate(declarator.value or child(test, "value")), test)
    declare(m, declarator, cell)
    return test, cell


def _if(m: Machine, node: Node) -> Jump | None:
    with new_scope(m):
        test, cell = tested(m, child(node, "condition"))
        holds = m.truth(cell.value)
        consequence, otherwise = child(node, "consequence"), node.child_by_field_name("alternative")
        if isinstance(holds, bool):
            taken = consequence if holds else otherwise
            return m.execute(taken) if taken else None
        run_branch(m, holds, test, True, lambda: m.execute(consequence))
        if otherwise is not None:
            run_branch(m, arithmetic.negation(holds), test, False, lambda: m.execute(otherwise))
        return None


def leave_breakable(m: Machine, since: int, jump: Jump | None) -> Jump | None:
    """The jump that goes on past a loop or switch. It is not sure if a `break` may have come first."""
    if m.land(since, Jump.BREAK) and jump is not Jump.BREAK:
        m.maybe(jump)
        return None
    return None if jump is Jump.BREAK else jump


def _return(m: Machine, node: Node) -> Jump:
    results = [m.evaluate(each) for each in node.named_children]
    if m.frame.result is not None:  # an earlier `return` may have been the one
        m.lose(m.frame.result, "a function may return it")
    m.frame.result = results[0] if results else None
    return Jump.RETURN


def _throw(m: Machine, node: Node) -> None:
    """A `throw` that may not happen is taken not to: if it did, there would be no definition at all."""
    if m.context != m.base_context:
        raise Undecided(m.context[-1])
    if not m.doubts:
        m.report(node, "this `throw` ends the constructor")


def _try(m: Machine, node: Node) -> Jump | None:
    body, *handlers = node.named_children
    if "throw" in m.program.closure(words(text(body))) or any(can_register(m, each) for each in handlers):
        give_up(m, node, "opscan does not follow exceptions")
        return None
    return m.execute(body)


def _using(m: Machine, node: Node) -> None:
    add_using(m.program, node)


def _wrapper(m: Machine, node: Node) -> Jump | None:
    return m.execute(node.named_children[-1])


STATEMENTS: dict[str, Callable[[Machine, Node], Jump | None]] = {
    "compound_statement": _block,
    "expression_statement": _expression,
    "declaration": declaration,
    "if_statement": _if,
    "else_clause": _wrapper,
    "attributed_statement": _wrapper,
    "labeled_statement": _wrapper,
    "struct_specifier": local_type,
    "class_specifier": local_type,
    "enum_specifier": local_type,
    "return_statement": _return,
    "break_statement": lambda m, node: Jump.BREAK,
    "continue_statement": lambda m, node: Jump.CONTINUE,
    "throw_statement": _throw,
    "try_statement": _try,
    "alias_declaration": local_alias,
    "type_definition": local_alias,
    "using_declaration": _using,
    "namespace_alias_definition": _using,
    "static_assert_declaration": lambda m, node: None,
}
