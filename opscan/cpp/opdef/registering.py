"""The calls that register a SoC."""

from collections.abc import Sequence

from tree_sitter import Node

from opscan.cpp.interpret.machine import Machine
from opscan.cpp.interpret.values import CORE, Arch, Cell, SdkObject, Unknown, Value
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.recorder import Rows
from opscan.cpp.parse import syntax
from opscan.cpp.parse.syntax import excerpt
from opscan.cpp.preprocess.conditions import Open


def add_config(m: Machine, core: Value, arguments: Sequence[Cell], call: Node, name: Node) -> Cell:
    soc = arguments[0].value if arguments else Unknown("the call has no argument")
    _register(m, core, "soc", soc if isinstance(soc, str) else None, soc, call, name)
    return Cell(core)


def add_config_by_arch(m: Machine, arguments: Sequence[Cell], call: Node, name: Node) -> Cell:
    missing = Unknown("the call has too few arguments")
    core, arch = (arguments[0].value, arguments[1].value) if len(arguments) > 1 else (CORE, missing)
    _register(m, core, "arch", arch.name if isinstance(arch, Arch) else None, arch, call, name)
    return Cell(Unknown("the call returns nothing"))


def config_made(m: Machine, arguments: Sequence[Cell], at: Node) -> None:
    """`OpAICoreConfig("soc")`, which counts only in an extension module."""
    if m.recorder.configs_count and arguments and not isinstance(soc := arguments[0].value, SdkObject):
        _register(m, CORE, "soc", soc if isinstance(soc, str) else None, soc, at, at)


def _register(m: Machine, core: Value, kind: str, target: str | None, argument: Value, call: Node, name: Node) -> None:
    rows = Rows(syntax.row(name), syntax.last_row(call))
    if core is not CORE:
        cause = core.reason if isinstance(core, Unknown) else f"it is not `this->{sdk.CORE_ACCESSOR}()`"
        message = f"cannot tell which definition this call registers for: {cause}"
    elif target is None:
        message = (
            f"cannot tell which {'SoC' if kind == 'soc' else kind} this call registers: {_why_unknown(argument, call)}"
        )
    elif m.doubts:
        message = f"cannot tell whether this call registers {target}: it runs only if {m.doubts[-1].reason}"
    else:
        m.recorder.decided(rows, m.context, kind, target)
        return
    start = syntax.row(call)
    m.recorder.undecided(rows, m.context, message, Rows(start, start))


def _why_unknown(value: Value, call: Node) -> str:
    if isinstance(value, Open):
        return f"{value.text} is not defined here; if the build passes it in, give it with -D"
    return value.reason if isinstance(value, Unknown) else f"the argument in {excerpt(call)} is of another type"
