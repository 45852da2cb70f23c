"""Plugs the SDK into the evaluator, to find what each definition accepts on each SoC.

In addition to what `SdkHost` does, this follows the content of inputs, outputs, attributes and
configs. What each of their methods does is in `signature.methods`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from opscan import limits
from opscan.cpp.interpret import calls
from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.initialisation import convert
from opscan.cpp.interpret.unfollowed_code import pass_to_unseen
from opscan.cpp.interpret.values import Cell, EnumValue, Frame, Items, Record, Unknown, Value
from opscan.cpp.opdef import recorder, sdk, sdk_calls, unknown_macros
from opscan.cpp.opdef.registrar import Kind, why_unknown
from opscan.cpp.opdef.sdk_host import ConfigMacro, SdkHost
from opscan.cpp.opdef.sdk_objects import UNTRACKED
from opscan.cpp.opdef.signature import enums, methods
from opscan.cpp.opdef.signature.objects import AttrDef, Config, HasParameters, ParamDef, Recorded
from opscan.cpp.opdef.signature_scan.values import (
    SdkEnumerator,
    Tracked,
    TrackedDefinition,
    enumerator_at,
    to_argument,
    usual_spellings,
)
from opscan.cpp.parse import syntax
from opscan.cpp.parse.program import Loose, Program
from opscan.cpp.parse.syntax import Name, excerpt
from opscan.cpp.parse.types import BRACES, Type
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, require
from opscan.cpp.preprocess.unit import Unit
from opscan.errors import nearest
from opscan.facts import Problem
from opscan.signature import Place, Undecided

# Past this, long work that cannot describe anything is stepped over,
# so that the rest can still finish.
# The most that a real definition needs is about 7,600 steps.
_STEP_BUDGET = 40_000


class ConfigAtCall(NamedTuple):
    """A registration, and a copy of its config as it was at that time."""

    call: recorder.Call
    condition: Condition
    config: Config


class Constructed(NamedTuple):
    """What the constructor of one definition did."""

    type: str
    place: Place
    definition: TrackedDefinition
    registrations: list[ConfigAtCall]


class SignatureHost(SdkHost):
    effect = "describe the operator"
    classes = sdk.CLASSES | {sdk.PARAMETER_CLASS, sdk.ATTRIBUTE_CLASS}
    enums = SdkHost.enums | frozenset(enums.ENUMS)

    def __init__(
        self, program: Program, unit: Unit, decisions: Decisions, steps: limits.Budget
    ) -> None:
        super().__init__(program, unit, decisions, steps, _STEP_BUDGET)
        self.recorder.advice = ""  # A comment can give SoCs, but no signature.
        self.constructed: list[Constructed] = []
        self.macro_configs: list[ConfigAtCall] = []
        self._current: Constructed | None = None
        self._quick_enumerators = usual_spellings(program.values)

    # The two macros at file scope

    def begin_definition(self, name: str, row: int) -> TrackedDefinition:
        super().begin_definition(name, row)
        definition = TrackedDefinition(self.machine.condition, self._problem_here)
        self._current = Constructed(name, self._place(row), definition, [])
        self.constructed.append(self._current)
        return definition

    def end_definition(self) -> None:
        self._current = None

    def run_config_macro(self, macro: ConfigMacro) -> list[recorder.Call]:
        recorded = super().run_config_macro(macro)
        config = self._result_of(macro)
        self.macro_configs += [
            ConfigAtCall(call, self.machine.condition, config) for call in recorded
        ]
        return recorded

    def _result_of(self, macro: ConfigMacro) -> Config:
        machine = self.machine
        arguments = syntax.parse_arguments(f"({macro.function})", macro.function_row)
        if arguments is None or arguments.named_child_count != 1:
            problem = Problem(
                *self._place(macro.function_row), "cannot read the function that makes this config"
            )
            return Config(problems=(problem,))
        node = arguments.named_children[0]
        with machine.in_frame(Frame(macro.code.scope)):
            result = calls.call_value(
                machine, machine.evaluate(node), Call(sdk.AT_FILE_SCOPE, [], node, node)
            )
        return self._copy_of_config(result.value, node)

    # Registrations and problems

    def register(
        self, call: Call, core: Value, kind: Kind, target: Value, config: Cell | None = None
    ) -> list[recorder.Call]:
        earlier_problems = len(self.recorder.problems)
        recorded = super().register(call, core, kind, target, config)
        copy = self._copy_of_config(config.value, call.name_node) if config else Config.for_soc()
        self._add_registrations(recorded, copy)
        # A call that is not understood may replace the config of any SoC.
        problems = tuple(self.recorder.problems)[earlier_problems:]
        if problems and self._current and not recorded:
            self._current.definition.description.stray_configs += ((problems, copy),)
        else:
            self._invalidate_definitions(*problems)
        return recorded

    def _add_registrations(self, recorded: Sequence[recorder.Call], config: Config) -> None:
        for call in recorded:
            if call.kind == "hint" and call.repeat:
                message = f"the comment names {call.name}, but not which of several configs it gets"
                config = Config(problems=(Problem(call.file, call.line, message),))
            if self.constructed:
                self.constructed[-1].registrations.append(
                    ConfigAtCall(call, self.machine.condition, config)
                )

    def _copy_of_config(self, value: Value, at: Node) -> Config:
        if isinstance(value, Tracked) and isinstance(value.state, Config):
            return value.state.copy()
        message = f"cannot tell which config this call registers: {why_unknown(value, at)}"
        return Config(problems=(self._problem_at(at, message),))

    def report_rows(self, rows: recorder.Rows, message: str) -> list[recorder.Call]:
        hinted = super().report_rows(rows, message)
        self._add_registrations(hinted, Config())
        self._invalidate_definitions(Problem(*self._place(rows.first), message))
        return hinted

    def report_unanswerable(self, row: int, message: str) -> None:
        super().report_unanswerable(row, message)
        self._invalidate_definitions(Problem(*self._place(row), message))

    def _invalidate_definitions(self, *problems: Problem) -> None:
        """A problem outside any constructor may concern all of them."""
        for constructed in [self._current] if self._current else self.constructed:
            constructed.definition.description.invalidate(*problems)

    def _place(self, row: int) -> Place:
        return Place(*self.machine.unit.place(row))

    def _problem_at(self, node: Node, message: str) -> Problem:
        return Problem(*self._place(syntax.row(node)), message)

    def _problem_here(self, message: str) -> Problem:
        if statement := self.machine.statement:
            return self._problem_at(statement, message)
        return Problem(*self._place(self.machine.unit.last_row), message)

    # The SDK's names

    def claim(self, node: Node) -> Cell | None:
        # Nine tenths of a definition are lists of these enumerators, so they are read as text.
        code = syntax.text(node)
        if not code.startswith("{"):
            enumerator = self._quick_enumerators.get(code)
            return None if enumerator is None else Cell(enumerator)
        spellings = "".join(code[1:-1].split()).removesuffix(",").split(",")
        values = list(map(self._quick_enumerators.get, spellings))
        if None in values:
            return None
        return Cell(Items(list(map(Cell, values)), BRACES))

    def constant(self, name: Name) -> Value | None:
        enumerator = enumerator_at(self.machine.program.unaliased(name.path))
        if enumerator is not None:
            return enumerator
        word = name.path[-1]
        if word.startswith(("DT_", "FORMAT_")):
            likely = nearest(word, [*enums.ENUMS[enums.DATA_TYPE], *enums.ENUMS[enums.FORMAT]])
            advice = f" (the nearest are {', '.join(likely)})" if likely else ""
            return Unknown(f"{word} is no type or format that opscan knows{advice}")
        return super().constant(name)

    def create(self, type: Type, arguments: Sequence[Cell], at: Node) -> Value | None:
        values = [argument.value for argument in arguments]
        match type.name, values:
            case enum, [] if enum in enums.ENUMS:
                return SdkEnumerator(0, enum)
            case enum, [int(number)] if enum in enums.ENUMS:
                return SdkEnumerator(number, enum)
            case name, [Tracked() as original] if name == original.class_name:
                return original.copy()
            case sdk.CONFIG_CLASS, []:
                return self._track(Config())
            case sdk.CONFIG_CLASS, [str() | None]:
                return self._track(Config.for_soc())
            case sdk.PARAMETER_CLASS, [str(name)]:
                return self._track(ParamDef(str(name), self._place(syntax.row(at))))
            case sdk.ATTRIBUTE_CLASS, [str(name)]:
                return self._track(AttrDef(str(name), self._place(syntax.row(at))))
            case sdk.CONFIG_CLASS, [value, *_]:
                # The argument may be a SoC or another config.
                # The object is followed, so that the problem is its own.
                message = f"cannot tell what this config is made from: {why_unknown(value, at)}"
                return self._track(Config(problems=(self._problem_at(at, message),)))
        return None

    def _track(self, state: Recorded) -> Tracked:
        return Tracked(state, self.machine.condition, self._problem_here)

    # Calls

    def call_base_method(self, receiver: Cell, record: Record, call: Call) -> Cell:
        definition = record.host_part
        if (
            not isinstance(definition, TrackedDefinition)
            or call.name in sdk_calls.DEFINITION_METHODS
        ):
            return super().call_base_method(receiver, record, call)
        result = self._apply(definition.tracked, call)
        return receiver if result is definition.tracked else Cell(result)

    def call_method(self, receiver: Cell, call: Call) -> Cell | None:
        value = receiver.value
        if isinstance(value, Tracked) and call.name not in (sdk.BY_NAME, sdk.BY_ARCH):
            result = self._apply(value, call)
            return receiver if result is value else Cell(result)
        if isinstance(value, Unknown | Open) and call.name in sdk.PART_ACCESSORS:
            self.report(
                call.node,
                f"cannot tell what {excerpt(call.node)} describes: {why_unknown(value, call.node)}",
            )
            return Cell(UNTRACKED)
        return super().call_method(receiver, call)

    def _apply(self, target: Tracked, call: Call) -> Tracked:
        """Calls a method of a followed object, and returns the object that the method returns."""
        machine = self.machine
        state = target.state
        if methods.has_no_effect(state, call.name):
            return target
        # If only some builds make the call, the file is evaluated once for each of them.
        require(machine.condition, target.condition)
        machine.write_count += 1
        if call.name == "operator=":
            self._assign(target, call)
            return target
        if not methods.has_method(state, call.name):
            pass_to_unseen(machine, call.arguments, call.node)
        place = self._place(syntax.row(call.name_node))
        arguments = [
            to_argument(self._as_vector(cell, call), call, place) for cell in call.arguments
        ]
        if machine.doubt:
            problem = self._doubt_problem(call)
            if isinstance(state, HasParameters) and arguments:
                # This leaves alone what the call does not name.
                # An attribute, say, changes no input.
                arguments[-1] = Undecided((problem,))
            else:
                state.invalidate(problem)
        result = methods.call_method(state, call.name, arguments, place)
        return target if result is state else target.part(result)

    def _assign(self, target: Tracked, call: Call) -> None:
        state = target.state
        earlier_problems = state.problems
        source = convert(self.machine, Type((target.class_name,)), call.arguments[0], call.node)
        if self.machine.doubt:
            state.invalidate(self._doubt_problem(call))
        elif isinstance(source, Tracked) and type(source.state) is type(state):
            state.assign(source.state)
            state.invalidate(*earlier_problems)  # Unseen code may still hold a reference to it.
        else:
            target.invalidate(why_unknown(source, call.node))

    def _doubt_problem(self, call: Call) -> Problem:
        message = (
            f"cannot tell whether this call of {call.name} runs: "
            f"it does only if {self.machine.doubt}"
        )
        return self._problem_at(call.name_node, message)

    def _as_vector(self, cell: Cell, call: Call) -> Value:
        """In `{3, ge::FORMAT_ND}` and `{first, last}`, braces hold a constructor's arguments."""
        value = cell.value
        if not isinstance(value, Items) or len(value.cells) != 2 or not value.is_braced:
            return value
        for enum in (enums.DATA_TYPE, enums.FORMAT):
            if call.name.startswith(enum) and not isinstance(
                value.cells[0].value, EnumValue | Unknown | Open
            ):
                return convert(self.machine, Type(("vector",), (Type((enum,)),)), cell, call.node)
        return value

    # Code that is not followed

    def may_have_effect(self, code: str) -> bool:
        may_describe = not sdk.PART_ACCESSORS.isdisjoint(self.machine.program.words_reached(code))
        return may_describe or super().may_have_effect(code)

    def runs_itself(self, loose: Loose) -> bool:
        return not loose.words.isdisjoint(sdk.FILE_SCOPE_MACROS)

    def check_unreadable(self, statement: Node) -> None:
        for name, _ in unknown_macros.undeclared_macros(self.machine, statement):
            self._check_macro(name, statement)

    def check_undeclared(self, call: Call) -> None:
        if unknown_macros.may_be_describing_macro(self.machine, call):
            self._check_macro(call.name, call.node)
        else:
            super().check_undeclared(call)

    def _check_macro(self, name: str, at: Node) -> None:
        if self.machine.unit.missing_headers or not sdk.DIAGNOSTIC_MACRO.search(name):
            source = unknown_macros.possible_source(self.machine)
            self.report(at, f"{name} may be a macro that describes the operator, from {source}")
