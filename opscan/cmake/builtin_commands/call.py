"""One call of a command, with what its handler needs to read arguments and to set variables."""

from collections.abc import Callable, Sequence

from opscan.cmake.machine import Machine
from opscan.cmake.paths import has_wildcard
from opscan.cmake.syntax import Command
from opscan.cmake.values import ANYTHING, Opaque, Operand, Value, either, patterns_of


class Call:
    def __init__(self, machine: Machine, command: Command, operands: Sequence[Operand]) -> None:
        self.machine = machine
        self.command = command
        self.name = command.name
        self.line = command.line
        self.operands = operands
        self.values = [operand.value for operand in operands]

    def text(self, position: int) -> str | None:
        """The text of one argument. None if it is opaque or missing."""
        if -len(self.operands) <= position < len(self.operands):
            return self.operands[position].text
        return None

    def texts(self, start: int = 0, end: int | None = None) -> list[str] | None:
        """The texts of these arguments. None if any is opaque."""
        texts = [operand.text for operand in self.operands[start:end]]
        known = [text for text in texts if text is not None]
        return known if len(known) == len(texts) else None

    def read(self, name: str) -> Value:
        return self.machine.look_up(name, self.line)

    def value(self, text: str) -> Value:
        return self.machine.text(text, self.line)

    def computed(self, name: str = "a value") -> Opaque:
        """A result that is not known."""
        return self.machine.unknown(self.line, f"{name} is computed by {self.name}()")

    def assign(self, position: int, value: Value | None) -> None:
        """Sets the variable that an argument names. None stands for a value that is not known."""
        if not -len(self.operands) <= position < len(self.operands):
            return
        name = self.text(position)
        if value is None:
            value = self.computed(name or "a value")
        if name is None:
            self.assign_to_unknown_name(position, value)
        else:
            self.machine.scope.set(name, value)

    def assign_to_unknown_name(
        self, position: int, value: Value, is_everywhere: bool = False
    ) -> None:
        """Each variable that the argument may name may get the value."""
        names = self.values[position]
        assert isinstance(names, Opaque)
        cause = self.machine.unknown(self.line, "the name of the variable set here is computed")
        cause = cause._replace(patterns=patterns_of(value))
        if not self.operands[position].is_one_argument and names.is_list:
            cause = cause._replace(patterns=(*cause.patterns, ANYTHING))
        for name in names.globs:
            if has_wildcard(name) or is_everywhere or not self.operands[position].is_one_argument:
                self.machine.scope.invalidate(name or "*", cause, is_everywhere)
            else:
                self.machine.scope.set(name, either([self.read(name), value], cause))


Handlers = dict[str, Callable[[Call], None]]
