"""The SDK's objects, as values of the evaluator."""

from opscan.cpp.interpret.values import HostObject, Unknown, Value
from opscan.cpp.opdef import sdk


class Core(HostObject):
    """The `AICore()` of the definition that OP_ADD makes."""

    class_name = sdk.CORE_CLASS
    is_watched = True

    def copy(self) -> Value:
        return Unknown("it is a copy of AICore(), not the definition's own")


class Definition(HostObject):
    """The `OpDef` part of the object that OP_ADD makes."""

    class_name = sdk.DEFINITION_BASE
    is_watched = True

    def __init__(self) -> None:
        self.name: str | None = None  # what the constructor passes to `OpDef`, if that is known


class Untracked(HostObject):
    """An object whose content does not matter to the question, such as a config to the SoCs."""

    class_name = sdk.CONFIG_CLASS


CORE = Core()
UNTRACKED = Untracked()
