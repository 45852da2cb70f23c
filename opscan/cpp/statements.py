"""Blocks, declarations and branches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tree_sitter import Node

from opscan.cpp import arithmetic, names, syntax
from opscan.cpp.conditions import Open, Undecided, require
from opscan.cpp.conversion import bind, initialise
from opscan.cpp.escapes import can_register, give_up
from opscan.cpp.indexing import add_local_type, add_using, aliases
from opscan.cpp.lexer import words
from opscan.cpp.lookup import named_type
from opscan.cpp.machine import Jump, Machine
from opscan.cpp.program import Declared
from opscan.cpp.suspects import suspect_macro, suspect_macros_in
from opscan.cpp.syntax import Declarator, child, excerpt, text
from opscan.cpp.types import UNKNOWN_CLASS, parse_type
from opscan.cpp.values import Cell, Items, Record, Scope, Unknown, parts_of, type_key

_HAVE_BODIES = frozenset({"if_statement", "else_clause", "for_statement", "for_range_loop", "while_statement"})


@contextmanager
def new_scope(m: Machine) -> Iterator[None]:
    frame = m.frame
    outer, frame.scope = frame.scope, Scope(frame.scope)
    yield
    frame.scope = outer


def block(m: Machine, node: Node) -> Jump | None:
    with new_scope(m):
        return _run_all(m, node.named_children)


def _run_all(m: Machine, statements: Sequence[Node]) -> Jump | None:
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
        if expression.type == "binary_expression" and (declarator := _misread_declarator(m, expression)):
            declare(m, declarator, initialise(m, declarator, node))
        else:
            m.evaluate(expression)


def _misread_declarator(m: Machine, product: Node) -> Declarator | None:
    """`Type& name(value);` and `Type* name(value);` read as arithmetic."""
    left, symbol, right = product.children
    if symbol.type not in ("&", "*", "&&") or right.type != "call_expression" or not left.type.endswith("identifier"):
        return None
    name, is_macro = child(right, "function"), names.is_macro_style(text(left))
    if name.type != "identifier" or is_macro or names.find(m, syntax.name_of(left)) is not None:
        return None
    return Declarator(name, parse_type(text(left) + symbol.type), child(right, "arguments"), None, None)


def declare(m: Machine, declarator: Declarator, cell: Cell) -> None:
    """Gives a variable its name, or the parts of it theirs."""
    assert declarator.name is not None
    named = [(declarator.name, cell)]
    if declarator.name.type == "structured_binding_declarator":
        targets = declarator.name.named_children
        parts = parts_of(cell.value)
        if not isinstance(cell.value, Items | Record) or len(parts) != len(targets):
            unknown = cell.value if isinstance(cell.value, Unknown) else Unknown("opscan cannot take the value apart")
            parts = [Cell(unknown) for _ in targets]
        named = list(zip(targets, parts, strict=True))
    for name, each in named:
        _name(m, text(name), each)


def _name(m: Machine, name: str, cell: Cell) -> None:
    m.frame.scope.variables[name] = cell
    if m.context:
        m.frame.scope.conditions[name] = m.context


def _local_type(m: Machine, node: Node) -> None:
    """A class or enum is followed if no name that it brings can be taken for another."""
    if node.child_by_field_name("body") is None or node.id in m.local_types:
        return
    brought = [each for each in syntax.descendants(node) if each.type == "enumerator" or each == node]
    for name in map(syntax.type_name, brought):
        if name in m.program.values or name in m.program.types or m.frame.scope.holder(name):
            give_up(m, node)
            for each in map(syntax.type_name, brought):
                _name(m, each, Cell(Unknown(f"{each} is declared more than once")))
                _name(m, type_key(each), named_type(m, UNKNOWN_CLASS))
            return
    m.local_types.add(node.id)
    add_local_type(m.program, node, m.frame.namespace)


def _declaration(m: Machine, node: Node) -> None:
    _local_type(m, child(node, "type"))
    if syntax.last_row(child(node, "type")) < syntax.row(node.named_children[-1]):  # `MACRO` and then `x = 1;`
        suspect_macros_in(m, node)
    is_static = syntax.has_specifier(node, "static")
    for declarator in syntax.declarators(node):
        if declarator.parameters is not None:  # `Helper helper(core);` reads as a function
            given = syntax.parse_arguments(text(declarator.parameters), syntax.row(declarator.parameters))
            if given is None or not given.named_child_count:
                give_up(m, node)
                continue
            declarator = declarator._replace(value=given, parameters=None)
        if declarator.name is None or syntax.has_specifier(node, "extern"):
            continue
        earlier = None if is_static and _is_in_template(node) else m.static_locals.get(declarator.name.id)
        declare(m, declarator, m.statics[earlier] if earlier else _local(m, declarator, node, is_static))


def _local(m: Machine, declarator: Declarator, node: Node, is_static: bool) -> Cell:
    assert declarator.name is not None
    placeholder = Cell(Unknown("it is used in its own initialiser"))
    if declarator.value is not None and declarator.value.type == "lambda_expression":
        declare(m, declarator, placeholder)  # so that a lambda can call itself
    cell = initialise(m, declarator, node, zeroed=is_static)
    placeholder.value = cell.value
    if is_static:
        if m.context != m.base_context:
            raise Undecided(m.context[-1])
        if m.doubts:
            m.lose(cell, "opscan cannot tell which call initialises it")
        elif _is_in_template(node):
            m.lose(cell, "each instance of the template has one of its own")
        m.static_locals[declarator.name.id] = key = Declared(text(declarator.name), (), node)
        m.statics[key] = cell
        names.distrust_if_touched(m, key, cell)
    return cell


def _is_in_template(node: Node) -> bool:
    return node.type == "template_declaration" or (node.parent is not None and _is_in_template(node.parent))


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


def _switch(m: Machine, node: Node) -> Jump | None:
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
            jump = _run_all(m, [each for statements in runs[start:] for each in statements])
        else:
            for statements in runs:
                run_branch(m, start, test, True, partial(_run_all, m, statements))
    return leave_breakable(m, since, jump)


def leave_breakable(m: Machine, since: int, jump: Jump | None) -> Jump | None:
    """The jump that goes on past a loop or switch. It is not sure if a `break` may have come first."""
    if m.land(since, Jump.BREAK) and jump is not Jump.BREAK:
        m.maybe(jump)
        return None
    return None if jump is Jump.BREAK else jump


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


def _alias(m: Machine, node: Node) -> None:
    _local_type(m, child(node, "type"))
    for name, target in aliases(node):
        _name(m, type_key(name), named_type(m, target))


def _using(m: Machine, node: Node) -> None:
    add_using(m.program, node)


def _wrapper(m: Machine, node: Node) -> Jump | None:
    return m.execute(node.named_children[-1])


STATEMENTS: dict[str, Callable[[Machine, Node], Jump | None]] = {
    "compound_statement": block,
    "expression_statement": _expression,
    "declaration": _declaration,
    "if_statement": _if,
    "else_clause": _wrapper,
    "attributed_statement": _wrapper,
    "labeled_statement": _wrapper,
    "struct_specifier": _local_type,
    "class_specifier": _local_type,
    "enum_specifier": _local_type,
    "switch_statement": _switch,
    "return_statement": _return,
    "break_statement": lambda m, node: Jump.BREAK,
    "continue_statement": lambda m, node: Jump.CONTINUE,
    "throw_statement": _throw,
    "try_statement": _try,
    "alias_declaration": _alias,
    "type_definition": _alias,
    "using_declaration": _using,
    "namespace_alias_definition": _using,
    "static_assert_declaration": lambda m, node: None,
}
