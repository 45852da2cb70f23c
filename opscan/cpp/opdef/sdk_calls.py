"""The calls of the SDK that matter to registration. To support a new one, add a handler here.

Calls that only describe an input, output, attribute or config are in `signature.methods`.
"""

from collections.abc import Callable
from typing import TypeVar

from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.values import Cell, CString, Unknown, Value, is_watched
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.registrar import Registrar
from opscan.cpp.opdef.sdk_objects import CORE

# A handler gets the object that the call is made on. It returns None if the call is not the SDK's.
Handler = Callable[[Registrar, Value, Call], Cell | None]
_HandlerT = TypeVar("_HandlerT", bound=Handler)

# These are known by their names alone, so that a call on an unknown object is not missed.
CALLS: dict[str, Handler] = {}
# These are the methods that a definition inherits.
DEFINITION_METHODS: dict[str, Handler] = {}


def _handles(table: dict[str, Handler], name: str) -> Callable[[_HandlerT], _HandlerT]:
    def register(handler: _HandlerT) -> _HandlerT:
        table[name] = handler
        return handler

    return register


@_handles(DEFINITION_METHODS, sdk.CORE_ACCESSOR)
def _ai_core(registrar: Registrar, definition: Value, call: Call) -> Cell:
    if is_watched(definition):
        return Cell(CORE)
    return Cell(Unknown("it belongs to another object than the one that OP_ADD makes"))


@_handles(CALLS, sdk.BY_NAME)
def _add_config(registrar: Registrar, core: Value, call: Call) -> Cell:
    """`core.AddConfig(soc, config)`, where the config may be left out."""
    soc = call.values[0] if call.arguments else Unknown("the call has no argument")
    registrar.register(call, core, "soc", soc)
    return Cell(core)


@_handles(CALLS, sdk.BY_ARCH)
def _add_config_by_arch(registrar: Registrar, helper: Value, call: Call) -> Cell:
    """`AddConfigByArch(core, arch, config)`, where the config may be left out."""
    match call.values:
        case [core, arch, *_]:
            registrar.register(call, core, "arch", arch)
        case _:
            registrar.register(call, CORE, "arch", Unknown("the call has too few arguments"))
    return Cell(Unknown("the call returns nothing"))


@_handles(CALLS, "GetString")
def _get_string(registrar: Registrar, string: Value, call: Call) -> Cell | None:
    """The SDK's `AscendString` has this in place of `c_str`."""
    if isinstance(string, str) and not call.arguments:
        return Cell(CString(string))
    return None
