"""What the rules about signatures look at.

They ask about one directory in turn, which is evaluated once.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from opscan.checks.finding import Finding, Rule
from opscan.definitions.binary_entries import BinaryEntry, read_entries
from opscan.definitions.kernel_configs import BinaryConfig, binary_config_path, binary_configs
from opscan.definitions.operator import Operator, file_stem
from opscan.definitions.signatures import signatures_of_all
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.parallel import Runner
from opscan.signature import DefinitionSignatures, Fault, Signature, Signatures


class Pairing(NamedTuple):
    """A binary config, and the definition that it must agree with."""

    operator: Operator
    definition: DefinitionSignatures
    soc: str
    config: BinaryConfig
    entries: list[BinaryEntry]

    @property
    def signature(self) -> Signature | None:
        """None if it is undecided."""
        signature = self.definition.socs[self.soc]
        if isinstance(signature, Signature):
            return signature
        return None

    def finding(self, rule: Rule, line: int, message: str, faults: Iterable[str] = ()) -> Finding:
        found = rule.at(self.config.file, line, message, self.soc, self.operator.path)
        return found.summing_up(faults)

    def entries_subject(self, faulty: list[BinaryEntry]) -> str:
        """The start of a sentence about the first of some entries that share a kind of fault."""
        if len(faulty) == 1:
            return "this entry"
        return f"this entry, the first of {len(faulty)} wrong ones,"


@lru_cache(maxsize=1)
def signatures_in(
    repository: Repository, directory: OperatorDir
) -> list[tuple[Operator, Signatures]]:
    operators = repository.inventory.operators_in(directory)
    return list(
        zip(operators, signatures_of_all(repository.inventory, operators, Runner()), strict=True)
    )


def fault_findings(
    repository: Repository, directory: OperatorDir, rule: Rule, kind: str
) -> Iterator[Finding]:
    """A finding for each fault of a kind. It names the SoCs unless the fault is on all of them."""
    for operator, signatures in signatures_in(repository, directory):
        for definition in signatures.definitions:
            for fault, socs in _socs_by_fault(definition, kind).items():
                message = fault.message
                if len(socs) < len(definition.socs):
                    message = f"on {', '.join(socs)}, {message}"
                found = rule.at(*fault.place, message, fault.parameter, operator.path)
                yield found.summing_up(socs)


def _socs_by_fault(definition: DefinitionSignatures, kind: str) -> dict[Fault, list[str]]:
    socs: dict[Fault, list[str]] = {}
    for soc, signature in definition.socs.items():
        if isinstance(signature, Signature):
            for fault in dict.fromkeys(signature.faults):
                if fault.kind == kind:
                    socs.setdefault(fault, []).append(soc)
    return socs


def config_findings(
    repository: Repository, directory: OperatorDir, judge: Callable[[Pairing], Finding | None]
) -> Iterator[Finding]:
    """A finding for each binary config that `judge` finds wrong.

    If a type has alternative definitions, only the build knows which one it compiles. So a config
    is reported only if it is wrong for each of them.
    """
    for alternatives in _pairings(repository, directory):
        first, *others = map(judge, alternatives)
        if first is None or None in others:
            continue
        if others:
            message = f"{first.message}; the config suits no other definition of the type either"
            first = first._replace(message=message, fix=None)
        yield first


@lru_cache(maxsize=1)
def _pairings(repository: Repository, directory: OperatorDir) -> list[list[Pairing]]:
    """Each binary config that the build reads for a registered SoC, with each of its definitions.

    Other rules report the other configs.
    """
    configs = binary_configs(repository.layout, directory.path)
    if not configs:
        return []
    candidates: dict[str, list[tuple[Operator, DefinitionSignatures, str]]] = {}
    for operator, signatures in signatures_in(repository, directory):
        for definition in signatures.definitions:
            names = {operator.name}
            if file_stem(definition.file) == directory.name:
                names.add(directory.name)
            for soc in definition.socs:
                for name in names:
                    file = binary_config_path(directory.path, name, soc)
                    candidates.setdefault(file, []).append((operator, definition, soc))
    found = []
    for file, config in configs.items():
        if not isinstance(config, BinaryConfig):
            continue
        readers = candidates.get(file, [])
        if len({definition.type for _, definition, _ in readers}) > 1:
            readers = [reader for reader in readers if reader[1].type == config.type]
        if readers:
            entries = read_entries(config)
            found.append([Pairing(*reader, config, entries) for reader in readers])
    return found
