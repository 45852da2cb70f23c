"""What operators accept."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from opscan.definitions.emptiness import require_definitions
from opscan.definitions.signatures import signatures_on
from opscan.errors import IncompleteError
from opscan.lookup.names import find
from opscan.model import Repository, open_tree
from opscan.signature import (
    Attribute,
    AttributeValue,
    DefinitionSignatures,
    Parameter,
    Signature,
    Undecided,
)


@dataclass(frozen=True)
class ParameterInfo:
    """An input or an output. Position i of `dtypes` and `formats` belongs to combination i."""

    name: str
    presence: str  # required, optional, dynamic, virtual or ignore
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class AttributeInfo:
    """An attribute. The default is None if it is required, and a tuple if it is a list."""

    name: str
    type: str
    required: bool
    default: AttributeValue | None


@dataclass(frozen=True)
class SignatureInfo:
    """What one definition accepts on one SoC."""

    operator: str  # its path
    type: str
    file: str
    soc: str
    inputs: tuple[ParameterInfo, ...]
    outputs: tuple[ParameterInfo, ...]
    attributes: tuple[AttributeInfo, ...]
    flags: dict[str, str] = field(hash=False)


def signatures(
    operator: str | None = None,
    root: str | os.PathLike[str] | None = None,
    *,
    soc: str | None = None,
    experimental: bool = False,
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
    rev: str | None = None,
) -> list[SignatureInfo]:
    """The signatures of an operator, or of all in one tree.

    Without `soc`, there is one for each SoC that a definition registers.

    Raises IncompleteError rather than leave anything out.
    """
    repository = Repository(open_tree(root, rev), defines, undefines)
    if soc is not None:
        soc = repository.table.parse_soc(soc)
    if operator is None:
        require_definitions(repository.inventory, experimental)
        found, hidden = repository.inventory.census(experimental, with_vendored=True)
    else:
        found, hidden = find(repository, operator, experimental), []
    evaluated = signatures_on(repository.inventory, found, soc)
    problems = set(hidden)
    for result in evaluated:
        problems.update(result.problems)
    if problems:
        raise IncompleteError(sorted(problems))
    infos: list[SignatureInfo] = []
    for owner, result in zip(found, evaluated, strict=True):
        for definition in result.definitions:
            infos += _signature_infos(owner.path, definition)
    return infos


def _signature_infos(
    operator_path: str, definition: DefinitionSignatures
) -> Iterator[SignatureInfo]:
    """For a definition without problems, in which nothing is undecided."""
    assert not isinstance(definition.attributes, Undecided)
    attributes = tuple(map(_attribute_info, definition.attributes))
    for soc, signature in definition.socs.items():
        assert isinstance(signature, Signature)
        yield SignatureInfo(
            operator=operator_path,
            type=definition.type,
            file=definition.file,
            soc=soc,
            inputs=tuple(map(_parameter_info, signature.inputs)),
            outputs=tuple(map(_parameter_info, signature.outputs)),
            attributes=attributes,
            flags={key: str(value) for key, value in signature.flags.items()},
        )


def _parameter_info(parameter: Parameter) -> ParameterInfo:
    return ParameterInfo(parameter.name, parameter.presence, parameter.dtypes, parameter.formats)


def _attribute_info(attribute: Attribute) -> AttributeInfo:
    assert not isinstance(attribute.default, Undecided)
    return AttributeInfo(attribute.name, attribute.type, attribute.required, attribute.default)
