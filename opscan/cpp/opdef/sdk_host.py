"""Plugs the SDK into the evaluator, to find the SoCs that a unit registers."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import name_lookup
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.interpreter import Interpreter
from opscan.cpp.interpret.unfollowed_code import show_to_unseen
from opscan.cpp.interpret.values import Cell, Constant, HostObject, Record, Unknown, Value
from opscan.cpp.opdef import recorder, sdk, sdk_calls, unknown_macros
from opscan.cpp.opdef.registrar import Registrar
from opscan.cpp.opdef.sdk_objects import CORE, UNTRACKED, Definition
from opscan.cpp.parse import syntax
from opscan.cpp.parse.library_names import LibraryNames
from opscan.cpp.parse.program import BARE_THIS, Loose, Program
from opscan.cpp.parse.syntax import Name
from opscan.cpp.parse.types import Type
from opscan.cpp.preprocess.conditions import Decisions
from opscan.cpp.preprocess.unit import Unit

LIBRARY_NAMES = LibraryNames(sdk.CLASSES, sdk.ARCH_CONSTANT, sdk.FILE_SCOPE_MACROS)
_MEANS_TO_REGISTER = sdk.REGISTERING_WORDS | {sdk.CORE_ACCESSOR, BARE_THIS}


class ConfigMacro(NamedTuple):
    """A `REGISTER_OP_AICORE_CONFIG(type, soc, function)`."""

    code: Loose
    type: str
    soc: str
    function: str
    function_row: int


def can_register(program: Program, code: str) -> bool:
    """Whether running this code might register a SoC."""
    return not _MEANS_TO_REGISTER.isdisjoint(program.words_reached(code))


class SdkHost(Registrar):
    """Implements `interpret.host.Host`, where each of these methods is explained."""

    effect = "register SoCs"
    base_class = sdk.DEFINITION_BASE
    classes = sdk.CLASSES
    enums = frozenset({sdk.ARCH_TYPE})

    def __init__(
        self,
        program: Program,
        unit: Unit,
        decisions: Decisions,
        steps: limits.Budget,
        step_budget: int,
        is_extension: bool = False,
        pruned_names: Collection[str] = (),
    ) -> None:
        """`pruned_names` are the variables whose declarations were left out of the program."""
        super().__init__(
            Interpreter(program, unit, decisions, self, steps, step_budget), is_extension
        )
        self._pruned_names = pruned_names

    # The two macros at file scope

    def begin_definition(self, name: str, row: int) -> Definition:
        """Returns the `OpDef` part of the object that the OP_ADD on this row makes."""
        self.recorder.type = name
        return Definition()

    def end_definition(self) -> None:
        """The constructor has returned."""

    def run_config_macro(self, macro: ConfigMacro) -> list[recorder.Call]:
        self.recorder.type = macro.type
        rows = recorder.Rows(macro.code.row, macro.code.last_row)
        return self.recorder.decided(rows, self.machine.condition, "soc", macro.soc)

    # The evaluator's hooks

    def declares(self, type: Type) -> bool:
        return type.path[0] == sdk.GRAPH_NAMESPACE or type.name in self.classes | self.enums

    def claim(self, node: Node) -> Cell | None:
        if node.type == "initializer_list":
            return None
        # Lists of data types hold these by the hundred, so they skip the search.
        namespace, _, word = syntax.text(node).partition("::")
        is_shadowed = word in self.machine.program.values
        if namespace == sdk.GRAPH_NAMESPACE and sdk.ENUMERATOR.fullmatch(word) and not is_shadowed:
            return Cell(_unknown_constant(word))
        if self._pruned_names:
            return self._pruned_variable(node)
        return None

    def _pruned_variable(self, node: Node) -> Cell | None:
        name = syntax.name_of(node)
        word = name.path[-1]
        if word not in self._pruned_names:
            return None
        if name_lookup.find(self.machine, name) is not None:
            self.report_unanswerable(syntax.row(node), f"cannot tell which {word} this is")
        return Cell(Unknown(f"the declaration of {word} was left out"))

    def constant(self, name: Name) -> Value | None:
        word = name.path[-1]
        if sdk.ARCH_CONSTANT.fullmatch(word):
            return Constant(sdk.ARCH_TYPE, word)
        if name.path[0] == sdk.GRAPH_NAMESPACE or sdk.ENUMERATOR.fullmatch(word):
            return _unknown_constant(word)
        return None

    def create(self, type: Type, arguments: Sequence[Cell], at: Node) -> Value | None:
        if type.name != sdk.CONFIG_CLASS:
            return None
        if (
            self.recorder.is_extension
            and arguments
            and not isinstance(arguments[0].value, HostObject)
        ):
            self.register(Call(type.name, arguments, at, at), CORE, "soc", arguments[0].value)
        return UNTRACKED

    def call_function(self, call: Call) -> Cell | None:
        if handler := sdk_calls.CALLS.get(call.name):
            return handler(self, Unknown("it is called on no object"), call)
        frame = self.machine.frame
        if frame.this and frame.record and sdk_calls.is_definition_method(call.name):
            return self.call_base_method(frame.this, frame.record, call)
        return None

    def call_method(self, receiver: Cell, call: Call) -> Cell | None:
        value = receiver.value
        handler = sdk_calls.CALLS.get(call.name)
        if handler and (result := handler(self, value, call)):
            return result
        if value is CORE:
            # Its other methods only take note of a function, and return the same object.
            is_unknown = call.name.startswith("operator") or name_lookup.is_macro_style(call.name)
            return None if is_unknown else receiver
        if value is UNTRACKED or (isinstance(value, Unknown) and self._only_describes(call.name)):
            show_to_unseen(self.machine, call.arguments, call.node)
            return Cell(value)
        return None

    def _only_describes(self, method: str) -> bool:
        return (
            bool(sdk.DESCRIBING_METHOD.fullmatch(method))
            and method not in self.machine.program.values
        )

    def call_base_method(self, receiver: Cell, record: Record, call: Call) -> Cell:
        handler = sdk_calls.DEFINITION_METHODS.get(call.name)
        if handler and (result := handler(self, record, call)):
            return result
        unknown_macros.check_method(self.machine, record.cls, call)
        return Cell(UNTRACKED)

    def may_have_effect(self, code: str) -> bool:
        return can_register(self.machine.program, code)

    def runs_itself(self, loose: Loose) -> bool:
        return sdk.OP_ADD in loose.words

    def check_unreadable(self, statement: Node) -> None:
        unknown_macros.check_statement(self.machine, statement)

    def check_undeclared(self, call: Call) -> None:
        unknown_macros.check_call(self.machine, call)


def _unknown_constant(word: str) -> Unknown:
    return Unknown(f"{word} is a constant of the SDK")
