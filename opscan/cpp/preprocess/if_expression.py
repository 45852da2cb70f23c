"""The truth of the expression after `#if`, once its macros are expanded."""

from collections.abc import Callable

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import arithmetic
from opscan.cpp.interpret.values import Unknown, Value
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import child, text
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, Undecided

_CPLUSPLUS = 201703  # C++17
_MALFORMED = Unknown("the expression is malformed")


def evaluate_if(
    expression: str, value_of: Callable[[str], int | Open], decisions: Decisions, context: Condition
) -> arithmetic.Truth:
    def truth(node: Node, depth: int) -> arithmetic.Truth:
        return arithmetic.truth(value(node, depth), decisions, context)

    def value(node: Node, depth: int) -> Value:
        depth += 1
        if depth > limits.NESTING:
            raise limits.TooDeep()
        symbol = arithmetic.symbol_of(node) if node.child_by_field_name("operator") else ""
        match node.type:
            case "parenthesized_expression":
                return value(node.named_children[0], depth)
            case "number_literal":
                return arithmetic.number(text(node))
            case "char_literal":
                return arithmetic.character(text(node))
            case "true" | "false":
                return node.type == "true"
            case "identifier":
                return _CPLUSPLUS if text(node) == "__cplusplus" else value_of(text(node))
            case "unary_expression" if symbol == "!":
                return arithmetic.negation(truth(child(node, "argument"), depth))
            case "unary_expression" if symbol in "+-~":
                return arithmetic.unary(symbol, value(child(node, "argument"), depth))
            case "binary_expression" if symbol in ("&&", "||"):
                return arithmetic.logical(symbol, truth(child(node, "left"), depth), truth(child(node, "right"), depth))
            case "binary_expression":
                return arithmetic.binary(symbol, value(child(node, "left"), depth), value(child(node, "right"), depth))
            case "conditional_expression" if node.child_by_field_name("consequence"):
                holds = truth(child(node, "condition"), depth)
                if isinstance(holds, Open):
                    raise Undecided(holds)
                if isinstance(holds, bool):
                    return value(child(node, "consequence" if holds else "alternative"), depth)
            case "call_expression":
                return Open.of(" ".join(text(node).split()))
        return _MALFORMED

    parsed = syntax.parse_arguments(f"({expression})")
    return truth(parsed.named_children[0], 0) if parsed and parsed.named_child_count == 1 else _MALFORMED
