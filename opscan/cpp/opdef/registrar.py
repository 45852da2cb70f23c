"""Turns what the evaluator meets into registrations and problems."""

from typing import Literal

from tree_sitter import Node

from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import Cell, Constant, Unknown, Value, unknown_from
from opscan.cpp.opdef import recorder, sdk
from opscan.cpp.opdef.recorder import HelperCall, Recorder, Rows
from opscan.cpp.opdef.sdk_objects import CORE
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.preprocess.conditions import Open

Kind = Literal["soc", "arch"]


def rows_of(node: Node) -> Rows:
    return Rows(syntax.row(node), syntax.last_row(node))


class Registrar:
    def __init__(self, machine: Machine, is_extension: bool) -> None:
        self.machine = machine
        self.recorder = Recorder(machine.unit, is_extension)

    def register(
        self, call: Call, core: Value, kind: Kind, target: Value, config: Cell | None = None
    ) -> list[recorder.Call]:
        """Records a call that registers the SoC or arch `target` with `core`.

        Only signatures need the config.
        """
        machine = self.machine
        rows = Rows(syntax.row(call.name_node), syntax.last_row(call.node))
        name = _name_of(target, kind)
        if core is not CORE:
            cause = unknown_from(core, f"it is not `this->{sdk.CORE_ACCESSOR}()`").reason
            message = f"cannot tell which definition this call registers for: {cause}"
        elif name is None:
            noun = "SoC" if kind == "soc" else "arch"
            message = (
                f"cannot tell which {noun} this call registers: {why_unknown(target, call.node)}"
            )
        elif machine.doubt:
            message = (
                f"cannot tell whether this call registers {name}: it runs only if {machine.doubt}"
            )
        else:
            return self.recorder.decided(rows, machine.condition, kind, name, self._helpers())
        chain_start = syntax.row(call.node)
        return self.recorder.undecided(
            rows, machine.condition, message, self._helpers(), chain_start
        )

    def report(self, node: Node, message: str) -> None:
        self.report_rows(rows_of(node), message)

    def report_rows(self, rows: Rows, message: str) -> list[recorder.Call]:
        """Records a problem, or else the registrations that a comment gives in its place."""
        return self.recorder.undecided(rows, self.machine.condition, message, self._helpers())

    def report_unanswerable(self, row: int, message: str) -> None:
        """Records a problem that no comment can answer."""
        self.recorder.problem(row, message)

    def _helpers(self) -> list[HelperCall]:
        stack = self.machine.stack
        return [
            HelperCall(running.name, rows_of(running.call)) for running in stack if running.call
        ]


def _name_of(target: Value, kind: Kind) -> str | None:
    if kind == "soc" and isinstance(target, str):
        return str(target)  # A subclass would bring the evaluator along when the result is pickled.
    if kind == "arch" and isinstance(target, Constant):
        return target.name.lower()
    return None


def why_unknown(value: Value, call: Node) -> str:
    """Why an argument is of no use."""
    if isinstance(value, Open):
        return (
            f"{value.text} is not defined here; if the build passes it in, give it with -D, "
            "and keep the quotes of a string, as in -D 'NAME=\"text\"'"
        )
    if isinstance(value, Unknown):
        return value.reason
    return f"the argument in {excerpt(call)} is of another type"
