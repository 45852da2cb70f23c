"""Turns what a definition has recorded into its signature on each SoC."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opscan.cpp.opdef.signature import enums, expansion
from opscan.cpp.opdef.signature.following import ListFollower, apply_follows
from opscan.cpp.opdef.signature.merging import merge
from opscan.cpp.opdef.signature.objects import AttrDef, Config, Description, ParamDef
from opscan.facts import Problem
from opscan.limits import LimitExceeded
from opscan.signature import (
    BY_STRAY_CALL,
    Assumptions,
    Attribute,
    AttributeValue,
    DefinitionSignatures,
    Fault,
    Parameter,
    Place,
    Signature,
    Undecided,
    problems_in,
)

_EMPTY_DEFAULTS: dict[str, AttributeValue] = {"bool": False, "float": 0.0, "int": 0, "str": ""}


class Registered(NamedTuple):
    """The config that a SoC ends up with, as it was at the call that registered it."""

    config: Config
    place: Place


def resolve(
    type_name: str, place: Place, description: Description, socs: Mapping[str, Registered]
) -> DefinitionSignatures:
    """The signatures of a definition whose constructor has run. The arguments stay unchanged."""
    description = description.copy()
    followers = apply_follows(description)
    signatures: dict[str, Signature | Undecided] = {}
    # Most configs hold only flags, and those share their rows.
    without_overrides = None
    for soc in sorted(socs):
        config, registered_at = socs[soc]
        has_overrides = bool(config.inputs or config.outputs or config.problems)
        if without_overrides and not has_overrides:
            signatures[soc] = without_overrides._replace(
                flags=dict(config.flags), place=registered_at
            )
            continue
        signature = signatures[soc] = _signature(description, followers, socs[soc])
        if isinstance(signature, Signature) and not has_overrides:
            without_overrides = signature
    attributes = _attributes(description)
    if description.stray_configs:
        problems = [problem for reasons, _ in description.stray_configs for problem in reasons]
        strays = [
            _signature(description, followers, Registered(config, place))
            for _, config in description.stray_configs
        ]
        attributes = _one_of(attributes, [], problems)
        signatures = {soc: _one_of(own, strays, problems) for soc, own in signatures.items()}
    return DefinitionSignatures(*place, type_name, attributes, signatures)


def _one_of(own: object, strays: Sequence[object], problems: Sequence[Problem]) -> Undecided:
    """The problems keep opscan from telling which of the values holds."""
    deeper = problems_in([own, *strays])
    alternatives = [(Assumptions(), own), *((BY_STRAY_CALL, stray) for stray in strays)]
    return Undecided(tuple(sorted({*problems, *deeper})), () if deeper else tuple(alternatives))


def _signature(
    description: Description, followers: Sequence[ListFollower], registered: Registered
) -> Signature | Undecided:
    config = registered.config
    inputs, outputs = merge(description, config)
    parameters = [*inputs.values(), *outputs.values()]

    problems = {*description.problems, *config.problems}
    for parameter in parameters:
        problems.update(parameter.problems)
    if problems:
        return Undecided(tuple(sorted(problems)))

    if misaligned := expansion.misalignment(parameters):
        expansion.drop_columns(parameters)
        row_count = 0
        faults = [misaligned]
    else:
        try:
            row_count = expansion.expand(inputs, outputs, description.inputs, followers)
        except LimitExceeded as error:
            return Undecided((Problem(*registered.place, f"the signature is {error}"),))
        faults = [fault for parameter in parameters if (fault := _missing_values(parameter))]
        faults += filter(None, map(_unknown_shape_fault, parameters))
    for parameter in parameters:
        faults += parameter.faults
    return Signature(
        inputs=tuple(map(_parameter, inputs.values())),
        outputs=tuple(map(_parameter, outputs.values())),
        flags=dict(config.flags),
        row_count=row_count,
        place=registered.place,
        faults=tuple(faults),
    )


def _missing_values(parameter: ParamDef) -> Fault | None:
    """The fault of a parameter that has no types or no formats after the expansion."""
    if not parameter.types.column:
        missing, method = "types", "DataType"
    elif not parameter.formats.column:
        missing, method = "formats", "Format"
    else:
        return None
    message = f"{parameter.name} ends with no {missing}"
    if parameter.is_from_config:
        message += (
            f": a config that names a parameter does not inherit its {missing}; add {method} here"
        )
    elif parameter.follow and not parameter.faults:
        message += f": its Follow of {parameter.follow.target} brings none"
    return Fault("misaligned", parameter.name, parameter.place, message)


def _unknown_shape_fault(parameter: ParamDef) -> Fault | None:
    """The SDK expands the types into rows, and stores UnknownShapeFormat as it is."""
    if parameter.unknown_shape_formats is None:
        return None
    count, place = parameter.unknown_shape_formats
    rows = len(parameter.types.column)
    if not count or not rows or count == rows:
        return None
    message = (
        f"the UnknownShapeFormat of {parameter.name} has length {count}, and its types expand "
        f"to {rows}, so the runtime cannot load the operator's info"
    )
    return Fault("unknown-shape", parameter.name, place, message)


def _parameter(parameter: ParamDef) -> Parameter:
    types = parameter.types
    marks = [f"{parameter.scalar_kind}()"] if parameter.scalar_kind else []
    if parameter.value_depend:
        marks.append(f"ValueDepend({parameter.value_depend})")
    return Parameter(
        name=parameter.name,
        presence=parameter.presence,
        # Where there is no column, the SDK shows the list as it was written.
        dtypes=tuple(map(enums.type_name, types.column or types.listed)),
        formats=tuple(map(enums.format_name, parameter.formats.column)),
        place=parameter.place,
        dtypes_place=types.place or parameter.place,
        binary_dtypes=tuple(map(enums.type_name, types.for_binary)),
        marks=tuple(marks),
    )


def _attributes(description: Description) -> tuple[Attribute, ...] | Undecided:
    problems = set(description.problems)
    for attribute in description.attributes.values():
        problems.update(attribute.problems)
    if problems:
        return Undecided(tuple(sorted(problems)))
    return tuple(map(_attribute, description.attributes.values()))


def _attribute(attribute: AttrDef) -> Attribute:
    default = None
    if not attribute.required:
        default = attribute.defaults.get(attribute.type, _EMPTY_DEFAULTS.get(attribute.type, ()))
    is_given = attribute.type in attribute.defaults
    return Attribute(
        attribute.name, attribute.type, attribute.required, default, attribute.place, is_given
    )
