"""Follows each definition's constructor, as the SDK would run it."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import construction, functions, names
from opscan.cpp.interpret.escapes import give_up
from opscan.cpp.interpret.expressions import EXPRESSIONS
from opscan.cpp.interpret.lookup import is_definition_class, resolve
from opscan.cpp.interpret.loops import LOOPS
from opscan.cpp.interpret.machine import Jump, Machine
from opscan.cpp.interpret.statements import STATEMENTS
from opscan.cpp.interpret.switch import run_switch
from opscan.cpp.interpret.values import CORE, Cell, Overloads, Pointer, Record, Unknown, Value
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.recorder import Rows
from opscan.cpp.opdef.suspects import suspect_macros_in
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Class, Function, Loose
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Condition

_STATEMENTS = STATEMENTS | LOOPS | {"switch_statement": run_switch}
_OP_ADD = re.compile(rf"{sdk.OP_ADD}\s*\(\s*([\w:]+)\s*(?:,[^()]*)?\)\s*;?\s*")
_AT_FILE_SCOPE = re.compile(rf"{sdk.AT_FILE_SCOPE}\s*\(\s*(\w+)\s*,\s*(\w+)\s*,.*\)\s*;?\s*", re.DOTALL)


class Evaluator(Machine):
    _depth = 0

    def evaluate(self, expression: Node) -> Cell:
        self._descend()
        cell = EXPRESSIONS.get(expression.type, give_up)(self, expression)
        self._depth -= 1
        return cell

    def execute(self, statement: Node) -> Jump | None:
        self._descend()
        self.statement = statement
        kind, jump = statement.type, None
        if statement.has_error and kind != "compound_statement":
            self.unit.require_uniform(syntax.row(statement), syntax.last_row(statement))
            suspect_macros_in(self, statement)
            give_up(self, statement, f"{excerpt(statement)} has a syntax error or an unknown macro")
        elif kind in _STATEMENTS:
            jump = _STATEMENTS[kind](self, statement)
        else:
            suspect_macros_in(self, statement)
            give_up(self, statement)
        self._depth -= 1
        return jump

    def construct(self, of: Class, written: Type, arguments: Sequence[Cell], at: Node) -> Value:
        self._descend()
        value = construction.construct(self, of, written, arguments, at)
        self._depth -= 1
        return value

    def _descend(self) -> None:
        self.steps.spend()
        self._depth += 1
        if self._depth > limits.NESTING:
            raise limits.TooDeep()

    def run(self) -> list[tuple[str, int, bool]]:
        """Records every registration. Returns each type with its row, and whether OP_ADD names it there."""
        types, others = [], []
        for each in self.program.loose:
            self.steps.spend()
            self.context = self.base_context = self._condition_of(each)
            if added := _OP_ADD.fullmatch(each.code):
                path = tuple(added[1].split("::"))
                self.recorder.type = path[-1]
                types.append((path[-1], each.row, True))
                self._run_definition(path, each)
            elif config := _AT_FILE_SCOPE.fullmatch(each.code):
                self.recorder.type = config[1]
                types.append((config[1], each.row, False))
                self.recorder.decided(Rows(each.row, each.last_row), self.context, "soc", config[2])
            else:
                others.append(each)
        self.context = self.base_context = ()
        if self.recorder.configs_count:
            self._run_extension()
        self._account_for_the_rest(others, {name for name, _, has_op_add in types if has_op_add})
        return types

    def _condition_of(self, loose: Loose) -> Condition:
        if self.unit.is_conditional and loose.words & sdk.REGISTERING_WORDS:
            self.unit.require_uniform(loose.row, loose.last_row)
        return self.unit.condition(loose.row)

    def _run_definition(self, path: tuple[str, ...], op_add: Loose) -> None:
        written, of = resolve(self, Type(path), op_add.scope)
        if of is not None:
            construction.construct_definition(self, of, written, path[-1])
            return
        for each in self.program.loose:
            if each.is_broken and path[-1] in each.words:
                self.unit.require_uniform(each.row, each.last_row)
        message = f"found no single, readable definition of class {path[-1]}"
        self.recorder.undecided(Rows(op_add.row, op_add.last_row), self.context, message)

    def _run_extension(self) -> None:
        """An extension module's functions are called from outside its files."""
        called = {word for each in self.program.functions() for word in each.words - {each.name}}
        for function in list(self.program.functions()):
            if function.body is not None and function not in self.entered and function.name not in called:
                self.context = self.base_context = self.unit.condition(syntax.row(function.node))
                arguments = [self._outside_argument(each.type) for each in function.parameters if each.value is None]
                this = Cell(Record(self.program.classes.get(function.scope), is_definition=True))
                functions.call(self, Overloads([function]), this, arguments, function.node)
        for variable in list(self.program.variables()):
            if sdk.CONFIG_CLASS in variable.words:
                names.static_cell(self, variable)

    @staticmethod
    def _outside_argument(declared: Type) -> Cell:
        known: dict[str, Value] = {sdk.DEFINITION_BASE: Record(None, is_definition=True), sdk.CORE_CLASS: CORE}
        cell = Cell(known.get(declared.name, Unknown("its caller is in another file")))
        return Cell(Pointer([cell])) if declared.pointer and cell.holds_identity else cell

    def _account_for_the_rest(self, loose: list[Loose], added: set[str]) -> None:
        """Code that nothing calls registers nothing, unless it can run in a way that the evaluator does not see."""
        unused = {of.name for of in self.program.classes.values() if of.name not in added and self._is_unused(of)}
        for each in loose:
            self.steps.spend(0)
            if reason := self._suspicion(each, unused):
                self.recorder.undecided(Rows(each.row, each.last_row), self.unit.condition(each.row), reason)
        for variable in self.program.variables() if unused else ():
            if name := min(variable.words & unused, default=None):
                self.report(variable.node, f"{name} is made here without {sdk.OP_ADD}, which opscan does not follow")
        for function in self.program.functions():
            self.steps.spend(0)
            if function not in self.entered and (reason := self._hidden_call(function)):
                self.report(function.node, reason)

    def _is_unused(self, of: Class) -> bool:
        """Whether it is a definition whose constructor never ran."""
        ran = any(each in self.entered for each in self.program.members(of, of.name))
        if ran or not of.bases:
            return False
        self.context = self.unit.condition(syntax.row(of.node))
        return is_definition_class(self, of)

    def _suspicion(self, loose: Loose, unused: set[str]) -> str | None:
        in_class = loose.scope in self.program.classes
        if loose.words & sdk.REGISTERING_WORDS or (in_class and self.program.can_register(loose.code)):
            return "this code has a syntax error or an unknown macro, and may register SoCs"
        if name := min(loose.words & unused, default=None):
            return f"{name} is a definition without {sdk.OP_ADD}, and this code may stand for one"
        if (in_class or not loose.is_broken) and self.unit.missing_headers and sdk.SOC_OR_ARCH.search(loose.code):
            return self._may_be_a_macro()
        return None

    def _may_be_a_macro(self) -> str:
        return f'this may be a macro that registers SoCs, from "{self.unit.missing_headers[0][1]}", which was not found'

    def _hidden_call(self, function: Function) -> str | None:
        is_implicit = function.name.startswith(("~", "operator")) and function.name != "operator()"
        if is_implicit and function.words & {sdk.BY_NAME, sdk.BY_ARCH, *self._registering_functions()}:
            return f"{function.name} may register SoCs, and opscan does not follow destructors and operators"
        if function.node.has_error and function.words & sdk.REGISTERING_WORDS:
            return f"{function.name} has a syntax error or an unknown macro, and may register SoCs"
        is_macro = function.body is None and function.scope in self.program.classes and function.name.isupper()
        if is_macro and self.unit.missing_headers and sdk.SOC_OR_ARCH.search(function.code):
            return self._may_be_a_macro()
        is_nested_macro = function.body is not None and sdk.OP_ADD in function.code and sdk.OP_ADD in function.words
        return f"opscan does not follow {sdk.OP_ADD} within a function" if is_nested_macro else None

    def _registering_functions(self) -> set[str]:
        plain = (each for each in self.program.functions() if each.scope[-1:] != (each.name,))
        return {each.name for each in plain if self.program.closure({each.name}) & {sdk.BY_NAME, sdk.BY_ARCH}}
