"""Converts between the evaluator's values and those that the rules in `signature` work on."""

from collections.abc import Callable, Iterable, Mapping

from opscan.cpp.interpret.host import Call
from opscan.cpp.interpret.values import EnumValue, HostObject, Items, Value
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.registrar import why_unknown
from opscan.cpp.opdef.sdk_objects import Definition
from opscan.cpp.opdef.signature import enums
from opscan.cpp.opdef.signature.arguments import Argument
from opscan.cpp.opdef.signature.objects import AttrDef, Config, Description, ParamDef, Recorded
from opscan.cpp.preprocess.conditions import Condition
from opscan.facts import Problem
from opscan.signature import Place, Undecided

CLASS_NAMES: dict[type, str] = {
    Config: sdk.CONFIG_CLASS,
    ParamDef: sdk.PARAMETER_CLASS,
    AttrDef: sdk.ATTRIBUTE_CLASS,
    Description: sdk.DEFINITION_BASE,
}

# It turns the reason why an object is not known into a problem at the current statement.
Locate = Callable[[str], Problem]


class SdkEnumerator(enums.Enumerator, EnumValue):
    """An enumerator that both the rules and the evaluator understand."""


def _enumerators_by_path() -> dict[tuple[str, ...], SdkEnumerator]:
    paths: dict[tuple[str, ...], SdkEnumerator] = {}
    for enum, members in enums.ENUMS.items():
        for name, number in members.items():
            enumerator = SdkEnumerator(number, enum)
            paths[enum, name] = enumerator
            if name in enums.UNSCOPED and enums.UNSCOPED[name].enum == enum:
                paths[(name,)] = enumerator
    return paths


_ENUMERATORS = _enumerators_by_path()
_USUAL_SPELLINGS = {
    f"{sdk.GRAPH_NAMESPACE}::{name}": _ENUMERATORS[(name,)] for name in enums.UNSCOPED
}


def usual_spellings(declared_names: Iterable[str]) -> Mapping[str, EnumValue]:
    """The enumerators by spellings such as `ge::DT_FLOAT`.

    It is empty if the source declares one itself.
    """
    return _USUAL_SPELLINGS if enums.UNSCOPED.keys().isdisjoint(declared_names) else {}


def enumerator_at(path: tuple[str, ...]) -> EnumValue | None:
    """The enumerator that a qualified name stands for, such as `ge::DataType::DT_FLOAT`."""
    while len(path) > 1 and path[0] in ("", sdk.GRAPH_NAMESPACE, sdk.OPERATOR_NAMESPACE):
        path = path[1:]
    return _ENUMERATORS.get(path)


class Tracked(HostObject):
    """A config, input, output or attribute whose content is followed."""

    def __init__(self, state: Recorded, condition: Condition, locate: Locate) -> None:
        self.class_name = CLASS_NAMES[type(state)]
        self.state = state
        self.condition = condition  # The object exists only in the builds in which this holds.
        self._locate = locate

    def part(self, state: Recorded) -> "Tracked":
        return Tracked(state, self.condition, self._locate)

    def copy(self) -> Value:
        return self.part(self.state.copy())

    def invalidate(self, reason: str) -> None:
        self.state.invalidate(
            self._locate(f"cannot tell what an {self.class_name} holds: {reason}")
        )


class TrackedDefinition(Definition):
    """The `OpDef` part of a definition whose inputs, outputs and attributes are followed."""

    def __init__(self, condition: Condition, locate: Locate) -> None:
        super().__init__()
        self.description = Description()
        self.tracked = Tracked(self.description, condition, locate)

    def invalidate(self, reason: str) -> None:
        self.tracked.invalidate(reason)


def to_argument(value: Value, call: Call, place: Place) -> Argument:
    """The value as an argument of this call, or as an element of one."""
    if isinstance(value, Items):
        return [
            cell.value if isinstance(cell.value, int) else to_argument(cell.value, call, place)
            for cell in value.cells
        ]
    if value is None or isinstance(value, (int, float, str)):
        return value
    message = f"cannot tell what {call.name} is given: {why_unknown(value, call.node)}"
    return Undecided((Problem(*place, message),))
