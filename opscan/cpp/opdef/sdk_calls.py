"""The calls of the SDK that matter to registration. To support a new one, add a handler here.

Calls that only describe an input, output, attribute or config are in `signature.methods`.
"""

from collections.abc import Callable
from typing import TypeVar

from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.values import Cell, CString, Unknown, Value, host_object_of, is_watched
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.registrar import Registrar
from opscan.cpp.opdef.sdk_objects import CORE, UNTRACKED, Definition

# A handler gets the object that the call is made on. It returns None if the call is not the SDK's.
Handler = Callable[[Registrar, Value, Call], Cell | None]
_HandlerT = TypeVar("_HandlerT", bound=Handler)

# These are known by their names alone, so that a call on an unknown object is not missed.
CALLS: dict[str, Handler] = {}
# These are the methods that a definition inherits.
DEFINITION_METHODS: dict[str, Handler] = {}


def is_definition_method(name: str) -> bool:
    """Whether a definition's call of this name is surely one of the SDK's."""
    return name in DEFINITION_METHODS or bool(sdk.DESCRIBING_METHOD.fullmatch(name))


def _handles(table: dict[str, Handler], *names: str) -> Callable[[_HandlerT], _HandlerT]:
    def register(handler: _HandlerT) -> _HandlerT:
        table.update(dict.fromkeys(names, handler))
        return handler

    return register


@_handles(DEFINITION_METHODS, sdk.DEFINITION_BASE)
def _base_constructor(registrar: Registrar, definition: Value, call: Call) -> Cell:
    match host_object_of(definition), call.values:
        case Definition() as part, [str(name)]:
            part.name = name
    return Cell(definition)


@_handles(DEFINITION_METHODS, *sdk.SETTING_METHODS)
def _setting(registrar: Registrar, definition: Value, call: Call) -> Cell:
    """These return the definition, so a chain may go on to its inputs or its `AICore()`."""
    return Cell(definition)


@_handles(DEFINITION_METHODS, "AICPU", "HostCPU", "MC2")
def _other_engine(registrar: Registrar, definition: Value, call: Call) -> Cell:
    return Cell(UNTRACKED)


@_handles(DEFINITION_METHODS, sdk.CORE_ACCESSOR)
def _ai_core(registrar: Registrar, definition: Value, call: Call) -> Cell:
    if is_watched(definition):
        registrar.recorder.ai_core_users.add(registrar.recorder.type)
        return Cell(CORE)
    return Cell(Unknown("it belongs to another object than the one that OP_ADD makes"))


@_handles(CALLS, sdk.BY_NAME)
def _add_config(registrar: Registrar, core: Value, call: Call) -> Cell:
    """`core.AddConfig(soc, config)`, where the config may be left out."""
    soc = call.values[0] if call.arguments else Unknown("the call has no argument")
    registrar.register(call, core, "soc", soc, *call.arguments[1:2])
    return Cell(core)


@_handles(CALLS, sdk.BY_ARCH)
def _add_config_by_arch(registrar: Registrar, helper: Value, call: Call) -> Cell:
    """`AddConfigByArch(core, arch, config)`, where the config may be left out."""
    match call.values:
        case [core, arch, *_]:
            registrar.register(call, core, "arch", arch, *call.arguments[2:3])
        case _:
            registrar.register(call, CORE, "arch", Unknown("the call has too few arguments"))
    return Cell(Unknown("the call returns nothing"))


@_handles(CALLS, "GetString")
def _get_string(registrar: Registrar, string: Value, call: Call) -> Cell | None:
    """The SDK's `AscendString` has this in place of `c_str`."""
    if isinstance(string, str) and not call.arguments:
        return Cell(CString(string))
    return None
