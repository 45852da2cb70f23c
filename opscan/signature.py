"""What an operator accepts: its attributes, and its inputs, outputs and flags on each SoC.

Names of types and formats are those that the SDK writes, such as `bfloat16` and `FRACTAL_NZ`.
"""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from opscan.facts import Problem

AttributeValue = bool | int | float | str | tuple["AttributeValue", ...]
Assumptions = frozenset[tuple[str, bool]]  # open conditions, each taken as true or false
BY_STRAY_CALL: Assumptions = frozenset([("a call whose SoC is not known registers this one", True)])


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Undecided(NamedTuple):
    """Stands in for a value that could not be determined, and says why."""

    problems: tuple[Problem, ...]
    # If it is one of a few known values: each, with the kind of build that has it.
    alternatives: tuple[tuple[Assumptions, Any], ...] = ()


class Attribute(NamedTuple):
    name: str
    type: str  # bool, float, int, str, listBool, listFloat, listInt or listListInt
    required: bool
    default: AttributeValue | Undecided | None  # None if the attribute is required
    place: Place
    is_default_given: bool = True  # False for `Int()`, whose default is the SDK's zero


class Parameter(NamedTuple):
    """An input or an output.

    Position i of `dtypes` and `formats` belongs to row i of the signature.
    """

    name: str
    presence: str  # required, optional, dynamic, virtual or ignore
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]
    place: Place  # where it is first named; in the SoC's config, if that names it
    dtypes_place: Place  # the call that gave it its types
    binary_dtypes: tuple[str, ...] = ()  # from DataTypeForBinQuery, one for each row
    marks: tuple[str, ...] = ()  # such as Scalar(); they decide its type in the aclnn function


class Fault(NamedTuple):
    """A mistake in a definition that the SDK only logs. The place is the line to change."""

    kind: Literal["ignored", "misaligned", "unknown-shape"]
    parameter: str
    place: Place
    message: str


class Tensor(NamedTuple):
    """The type and the format of one parameter in one row. Each is empty if the SDK has none."""

    dtype: str
    format: str


class Signature(NamedTuple):
    """What a definition accepts on one SoC."""

    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    flags: dict[str, str | Undecided]  # in the order in which they were first set
    row_count: int  # 0 if the columns differ in length, so that the SDK accepts nothing
    place: Place  # the call that registers the SoC
    faults: tuple[Fault, ...] = ()

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.inputs + self.outputs

    def rows(self) -> list[tuple[Tensor, ...]]:
        """The accepted combinations in the SDK's order, with a tensor for each of `parameters`."""
        columns = [
            map(Tensor, self._padded(parameter.dtypes), self._padded(parameter.formats))
            for parameter in self.parameters
        ]
        return list(zip(*columns, strict=True))

    def dtype_rows(self) -> list[tuple[str, ...]]:
        """The same as `rows`, with only the types."""
        columns = [self._padded(parameter.dtypes) for parameter in self.parameters]
        return list(zip(*columns, strict=True))

    def accepted(self) -> tuple[object, ...]:
        """The inputs and outputs without their places, for comparing two signatures."""
        return _without_places(self.inputs), _without_places(self.outputs)

    def _padded(self, values: tuple[str, ...]) -> tuple[str, ...]:
        missing = self.row_count - len(values)
        return values[: self.row_count] + ("",) * missing


class DefinitionSignatures(NamedTuple):
    """The attributes of one definition, and its signature on each SoC that it registers."""

    file: str
    line: int
    type: str
    attributes: tuple[Attribute, ...] | Undecided
    socs: dict[str, Signature | Undecided]  # sorted by name

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Why each part that is `Undecided` is so."""
        parts: list[object] = [self.attributes]
        if not isinstance(self.attributes, Undecided):
            parts += [attribute.default for attribute in self.attributes]
        for signature in self.socs.values():
            parts.append(signature)
            if isinstance(signature, Signature):
                parts += signature.flags.values()
        return problems_in(parts)

    def on(self, soc: str) -> "DefinitionSignatures":
        """The same definition with only this SoC, or with none if it does not register it."""
        return self._replace(socs={name: self.socs[name] for name in self.socs if name == soc})


class Signatures(NamedTuple):
    """The signatures of the definitions in some files, usually those of one operator."""

    definitions: tuple[DefinitionSignatures, ...] = ()
    file_problems: tuple[Problem, ...] = ()  # they may hide a whole definition or a SoC

    @property
    def problems(self) -> tuple[Problem, ...]:
        problems = set(self.file_problems)
        for definition in self.definitions:
            problems.update(definition.problems)
        return tuple(sorted(problems))


def problems_in(values: Iterable[object]) -> tuple[Problem, ...]:
    """The sorted problems of those values that are `Undecided`."""
    problems: set[Problem] = set()
    for value in values:
        if isinstance(value, Undecided):
            problems.update(value.problems)
    return tuple(sorted(problems))


def _without_places(parameters: tuple[Parameter, ...]) -> tuple[object, ...]:
    return tuple(
        (parameter.name, parameter.presence, parameter.dtypes, parameter.formats)
        for parameter in parameters
    )


def meaning_of(signature: Signature | Undecided | None) -> object:
    """Return the signature without its places, which an edit moves. None if it is not known."""
    if not isinstance(signature, Signature):
        return None
    binary_dtypes = [parameter.binary_dtypes for parameter in signature.parameters]
    flags = [(key, _known(value)) for key, value in signature.flags.items()]
    return signature.accepted(), signature.row_count, binary_dtypes, flags


def attributes_meant(definition: DefinitionSignatures) -> object:
    if isinstance(definition.attributes, Undecided):
        return None
    return [
        (attribute.name, attribute.type, attribute.required, _known(attribute.default))
        for attribute in definition.attributes
    ]


def _known(value: object) -> object:
    return None if isinstance(value, Undecided) else value
