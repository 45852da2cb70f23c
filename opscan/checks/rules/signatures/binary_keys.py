"""Which tensors the runtime looks at when it picks a binary.

With the `optional_input_mode` gen_placeholder it ignores optional inputs and outputs. If the
config names no mode, the kernel compiler takes it from the mode of the simplified key: 0, which is
the default of every build, means gen_placeholder, and both 1 and None mean no_placeholder.
"""

import os
from collections.abc import Callable, Iterator

from opscan.builds.kernels import FOR_SOCS
from opscan.checks.finding import Finding
from opscan.checks.own_cmake import own_cmake
from opscan.checks.rules.signatures.combinations import comparable_signature
from opscan.checks.rules.signatures.evidence import Pairing, config_findings
from opscan.definitions.binary_entries import BinaryEntry
from opscan.definitions.kernel_configs import BINARY_SUFFIX
from opscan.definitions.simplified_keys import key_file, read_sections
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import Signature

_MODES_WITH_OPTIONAL_TENSORS = {"1", "none"}
_OWN_KEY = "simplified_key"

# The last argument has the positions of the parameters that are no part of the key.
Judge = Callable[[Pairing, Signature, frozenset[int]], Finding | None]


def key_findings(repository: Repository, directory: OperatorDir, judge: Judge) -> Iterator[Finding]:
    """The judge gets entries that leave out each tensor which the runtime does not look at."""

    def judge_keys(pairing: Pairing) -> Finding | None:
        signature = comparable_signature(pairing)
        if signature is None:
            return None
        # To leave tensors out never adds a finding, so most configs need no look at the build.
        finding = judge(pairing, signature, frozenset())
        optional = frozenset(
            position
            for position, parameter in enumerate(signature.parameters)
            if parameter.presence == "optional"
        )
        if not finding or not optional or _keys_have_optional(repository, directory, pairing):
            return finding
        entries = [_without(entry, optional) for entry in pairing.entries]
        return judge(pairing._replace(entries=entries), signature, optional)

    return config_findings(repository, directory, judge_keys)


def _without(entry: BinaryEntry, positions: frozenset[int]) -> BinaryEntry:
    kept = [None if at in positions else tensor for at, tensor in enumerate(entry.tensors)]
    inputs = len(entry.inputs)
    return entry._replace(inputs=tuple(kept[:inputs]), outputs=tuple(kept[inputs:]))


def _keys_have_optional(repository: Repository, directory: OperatorDir, pairing: Pairing) -> bool:
    """False unless that is certain."""
    config = pairing.config
    if any(isinstance(entry, dict) and entry.get(_OWN_KEY) for entry in config.entries):
        return False  # the operator's own code makes the key
    if config.optional_input_mode is not None:
        return config.optional_input_mode == "no_placeholder"
    modes = _modes_in_cmake(repository, directory, pairing.soc)
    if not modes:
        name = os.path.basename(config.file).removesuffix(BINARY_SUFFIX)
        sections = read_sections(repository.tree, key_file(directory.path, name, pairing.soc))
        modes = [each.mode or "0" for each in sections if each.name == pairing.definition.type]
    return bool(modes) and all(mode.lower() in _MODES_WITH_OPTIONAL_TENSORS for mode in modes)


def _modes_in_cmake(repository: Repository, directory: OperatorDir, soc: str) -> list[str]:
    names = {soc, repository.table.arch_of(soc)}
    modes = []
    for call in own_cmake(repository, directory).calls("add_kernel_sources"):
        named = {word.text for keyword in FOR_SOCS for word in call.after(keyword)}
        if not named or named & names:
            modes += [word.text for word in call.after("SIMPLIFIED_KEY")] or ["0"]
    return modes
