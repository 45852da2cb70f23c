"""The arguments of one call of an SDK method, converted as C++ converts them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from opscan.cpp.interpret.numbers import Single
from opscan.cpp.opdef.signature.enums import Enumerator, enumerator_name
from opscan.facts import Problem
from opscan.signature import Place, Undecided

# None is nullptr. A list stands for a vector or for values in braces.
Argument = int | float | str | None | Undecided | list["Argument"]

_Value = TypeVar("_Value")


class CannotFollow(Exception):
    """A call has an argument whose value is not known, or one that the method does not take."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = problems


class Call(NamedTuple):
    method: str
    arguments: Sequence[Argument]
    place: Place

    def argument(self, position: int) -> Argument:
        if position >= len(self.arguments):
            raise self.refusal("it has too few arguments")
        return self.arguments[position]

    def refusal(self, reason: str) -> CannotFollow:
        message = f"cannot follow this call of {self.method}: {reason}"
        return CannotFollow(Problem(*self.place, message))

    def text(self, argument: Argument) -> str:
        value = _single(argument)
        if not isinstance(value, str):
            raise self.refusal("it takes a string")
        return str(value).partition("\0")[0]

    def boolean(self, argument: Argument) -> bool:
        value = _single(argument)
        # A string is a pointer, and so is true even if it is empty.
        return isinstance(value, str) or bool(value)

    def int64(self, argument: Argument) -> int:
        number = self._number(argument)
        if isinstance(number, float) and not abs(number) < 2**63:
            raise self.refusal(f"{number} does not fit an integer")
        return (int(number) + 2**63) % 2**64 - 2**63

    def float32(self, argument: Argument) -> float:
        """The value with the six significant digits that the SDK writes."""
        return float(f"{Single(self._number(argument)):.6g}")

    def enumerator(self, argument: Argument, enum: str) -> Enumerator:
        value = _single(argument)
        if not isinstance(value, Enumerator) or value.enum != enum:
            raise self.refusal(f"it takes enumerators of {enum}")
        return value

    def enumerators(self, argument: Argument, enum: str) -> tuple[Enumerator, ...]:
        # Most of a definition is such lists,
        # so the usual one is taken without a call for each element.
        if isinstance(argument, list):
            plain = [
                value for value in argument if isinstance(value, Enumerator) and value.enum == enum
            ]
            if len(plain) == len(argument):
                return tuple(plain)
        return self.vector(argument, lambda value: self.enumerator(value, enum))

    def option(self, argument: Argument, enum: str) -> str:
        """The name of an enumerator, such as OPTIONAL."""
        name = enumerator_name(self.enumerator(argument, enum))
        if name is None:
            raise self.refusal(f"{enum} has no such value")
        return name

    def elements(
        self, argument: Argument, convert: Callable[[Argument], _Value]
    ) -> tuple[_Value, ...]:
        if isinstance(argument, Undecided):
            raise CannotFollow(*argument.problems)
        if not isinstance(argument, list):
            raise self.refusal("it takes a list")
        return tuple(map(convert, argument))

    def vector(
        self, argument: Argument, convert: Callable[[Argument], _Value]
    ) -> tuple[_Value, ...]:
        """The elements of a vector of single values. `{{a, b}}` and `{other}` make a copy."""
        while isinstance(argument, list) and len(argument) == 1:
            inner = argument[0]
            if not isinstance(inner, list):
                break
            if not inner:
                raise self.refusal("empty braces within braces may be one value or none")
            argument = inner
        return self.elements(argument, convert)

    def _number(self, argument: Argument) -> int | float:
        value = _single(argument)
        if not isinstance(value, int | float):
            raise self.refusal("it takes a number")
        return value


def _single(argument: Argument) -> Argument:
    """A value without the braces that may stand around it. Empty braces are zero."""
    while isinstance(argument, list) and len(argument) == 1:
        argument = argument[0]
    if isinstance(argument, Undecided):
        raise CannotFollow(*argument.problems)
    if isinstance(argument, list) and not argument:
        return 0
    return argument
