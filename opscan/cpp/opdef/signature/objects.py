"""The SDK's objects, as far as they matter to a signature. `methods` changes them call by call."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

from opscan.facts import Problem
from opscan.signature import AttributeValue, Fault, Place, Undecided

# The methods that set a flag, each with its key and the value in a config that is made for a SoC.
FLAGS = {
    "DynamicCompileStaticFlag": ("dynamicCompileStatic.flag", "true"),
    "DynamicFormatFlag": ("dynamicFormat.flag", "true"),
    "DynamicRankSupportFlag": ("dynamicRankSupport.flag", "true"),
    "DynamicShapeSupportFlag": ("dynamicShapeSupport.flag", "true"),
    "NeedCheckSupportFlag": ("needCheckSupport.flag", "false"),
    "PrecisionReduceFlag": ("precision_reduce.flag", "true"),
}

# A parameter has two axes. These are the names of their fields in `ParamDef`.
AxisName = Literal["types", "formats"]
AXES: tuple[AxisName, ...] = ("types", "formats")

_Object = TypeVar("_Object", bound="Recorded")


class Axis(NamedTuple):
    """The types of a parameter, or its formats.

    A column (`DataType`) has one value for each combination. A list (`DataTypeList`) multiplies
    the combinations. The SDK stores both, and the mode says which one counts.
    """

    mode: Literal["column", "list"] | None = None
    column: tuple[int, ...] = ()
    listed: tuple[int, ...] = ()
    for_binary: tuple[int, ...] = ()
    place: Place | None = None  # of the call that gave the values


class Follow(NamedTuple):
    target: str
    kind: str  # ALL, DTYPE, FORMAT or SHAPE
    place: Place


class ToInput(NamedTuple):
    """`To("name")`: a scalar takes the types of that input."""

    target: str
    place: Place


@dataclass
class Recorded:
    """What all the objects share. One with `problems` holds less than the real object does."""

    problems: tuple[Problem, ...] = field(default=(), kw_only=True)

    def invalidate(self, *problems: Problem) -> None:
        """Notes that something which could not be followed may have changed this object."""
        self.problems = tuple(dict.fromkeys(self.problems + problems))

    def copy(self: _Object) -> _Object:
        """A copy that later calls on this object do not change."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    def assign(self: _Object, source: _Object) -> None:
        """C++'s `operator=`: whoever refers to this object sees the new content."""
        vars(self).update(vars(source.copy()))


@dataclass
class ParamDef(Recorded):
    """An input or an output, of a definition or of a config."""

    name: str
    place: Place
    presence: str = "required"
    types: Axis = field(default=Axis())
    formats: Axis = field(default=Axis())
    scalar_kind: str | None = None  # Scalar or ScalarList
    value_depend: str | None = None  # REQUIRED or OPTIONAL
    to_type: int | None = None
    to_input: ToInput | None = None
    follow: Follow | None = None
    unknown_shape_formats: tuple[int, Place] | None = None  # how many were given, and where
    faults: tuple[Fault, ...] = ()
    is_from_config: bool = False  # set when a config is merged

    @property
    def has_to(self) -> bool:
        return self.to_type is not None or self.to_input is not None

    def axis(self, name: AxisName) -> Axis:
        if name == "types":
            return self.types
        return self.formats

    def set_axis(self, name: AxisName, axis: Axis) -> None:
        setattr(self, name, axis)

    def note_ignored(self, place: Place, message: str) -> None:
        fault = Fault("ignored", self.name, place, message)
        if fault not in self.faults:
            self.faults += (fault,)


@dataclass
class AttrDef(Recorded):
    name: str
    place: Place
    type: str = "bool"
    required: bool = True
    # The SDK keeps a default for each type, and uses that of the last type.
    defaults: dict[str, AttributeValue | Undecided] = field(default_factory=dict)

    def copy(self) -> "AttrDef":
        return replace(self, defaults=dict(self.defaults))


@dataclass
class HasParameters(Recorded):
    inputs: dict[str, ParamDef] = field(default_factory=dict)
    outputs: dict[str, ParamDef] = field(default_factory=dict)


@dataclass
class Config(HasParameters):
    """An `OpAICoreConfig`."""

    flags: dict[str, str | Undecided] = field(default_factory=dict)

    @classmethod
    def for_soc(cls) -> "Config":
        """What `OpAICoreConfig("soc")` and `AddConfig("soc")` make. The SoC makes no difference."""
        return cls(flags=dict(FLAGS.values()))

    def copy(self) -> "Config":
        return replace(
            self, inputs=copies(self.inputs), outputs=copies(self.outputs), flags=dict(self.flags)
        )


@dataclass
class Description(HasParameters):
    """The inputs, outputs and attributes of an `OpDef`."""

    attributes: dict[str, AttrDef] = field(default_factory=dict)
    # The configs of calls whose SoC is not known, each with the reasons.
    stray_configs: tuple[tuple[tuple[Problem, ...], Config], ...] = ()

    def copy(self) -> "Description":
        return replace(
            self,
            inputs=copies(self.inputs),
            outputs=copies(self.outputs),
            attributes=copies(self.attributes),
        )


def copies(objects: dict[str, _Object]) -> dict[str, _Object]:
    return {name: recorded.copy() for name, recorded in objects.items()}
