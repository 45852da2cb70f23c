"""The output of `opscan show`: what its formats share, and JSON."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.lookup.roots import Root
from opscan.report.plain import SCHEMA
from opscan.signature import (
    Attribute,
    AttributeValue,
    DefinitionSignatures,
    Parameter,
    Signature,
    Undecided,
)


class Shown(NamedTuple):
    """A definition, and the operator that it belongs to."""

    root: Root
    operator: Operator
    definition: DefinitionSignatures

    def condition(self, soc: str) -> str | None:
        """The open build condition under which alone the SoC is registered."""
        conditions = [
            registration.condition
            for registration in self.operator.registrations
            if registration.soc == soc
        ]
        if None in conditions:
            return None
        return " || ".join(dict.fromkeys(filter(None, conditions))) or None

    def soc_title(self, soc: str) -> str:
        if condition := self.condition(soc):
            return f"{soc} (if {condition})"
        return soc


class Detail(NamedTuple):
    """How much a table for people shows."""

    all_rows: bool = False
    flags: bool = False


def default_text(attribute: Attribute) -> str:
    if isinstance(attribute.default, Undecided):
        return "(undecided)"
    if attribute.default is None:
        return "(required)"
    return json.dumps(attribute.default, ensure_ascii=False)


def flag_groups(shown: Shown) -> dict[tuple[tuple[str, str], ...], list[str]]:
    """The SoCs that have each set of flags."""
    groups: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for soc, signature in shown.definition.socs.items():
        if isinstance(signature, Signature):
            flags = {
                key: value if isinstance(value, str) else "(undecided)"
                for key, value in signature.flags.items()
            }
            groups.setdefault(tuple(sorted(flags.items())), []).append(soc)
    return groups


def as_json(definitions: Iterable[Shown], problems: Iterable[Problem]) -> Iterator[str]:
    """The document in pieces, because that of a whole tree is megabytes long."""
    yield f'{{\n  "schema": {SCHEMA},\n  "definitions": ['
    separator = ""
    for shown in definitions:
        yield f"{separator}\n    {_laid_out(_definition_json(shown), '    ')}"
        separator = ","
    if separator:
        yield "\n  "
    problems_json = [problem._asdict() for problem in problems]
    yield f'],\n  "problems": {_laid_out(problems_json, "  ")}\n}}\n'


def _definition_json(shown: Shown) -> dict[str, object]:
    definition = shown.definition
    attributes = None
    if not isinstance(definition.attributes, Undecided):
        attributes = [_attribute_json(attribute) for attribute in definition.attributes]
    socs = {
        soc: _signature_json(signature) | {"condition": shown.condition(soc)}
        for soc, signature in definition.socs.items()
    }
    return {
        "operator": shown.operator.path,
        **shown.root.json,
        "file": definition.file,
        "line": definition.line,
        "type": definition.type,
        "attributes": attributes,
        "socs": socs,
    }


def _attribute_json(attribute: Attribute) -> dict[str, object]:
    default = None
    if attribute.default is not None and not isinstance(attribute.default, Undecided):
        default = _value_json(attribute.default)
    return {
        "name": attribute.name,
        "type": attribute.type,
        "required": attribute.required,
        "default": default,
    }


def _value_json(value: AttributeValue) -> object:
    if isinstance(value, tuple):
        return [_value_json(element) for element in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no number for it
    return value


def _signature_json(signature: Signature | Undecided) -> dict[str, object]:
    if isinstance(signature, Undecided):
        return {"inputs": None, "outputs": None, "flags": None, "faults": None}
    return {
        "inputs": [_parameter_json(parameter) for parameter in signature.inputs],
        "outputs": [_parameter_json(parameter) for parameter in signature.outputs],
        "flags": {
            key: value if isinstance(value, str) else None for key, value in signature.flags.items()
        },
        "faults": [
            fault.place._asdict() | {"message": fault.message} for fault in signature.faults
        ],
    }


def _parameter_json(parameter: Parameter) -> dict[str, object]:
    return {
        "name": parameter.name,
        "presence": parameter.presence,
        "dtypes": parameter.dtypes,
        "formats": parameter.formats,
    }


def _laid_out(value: object, indent: str) -> str:
    """JSON with each element of a list on one line.

    With `indent=2`, each type would take a line.
    """
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [
            f"{inner}{json.dumps(key)}: {_laid_out(member, inner)}" for key, member in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        lines = [inner + json.dumps(element) for element in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(value)
