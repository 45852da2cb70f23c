"""Checks that a build's tiling macro takes archs as keys."""

from collections.abc import Iterator

from opscan.builds.build import Build
from opscan.builds.key_macros import KeyMacro
from opscan.builds.keys import BY_ARCH, BY_SOC, keyed_calls
from opscan.definitions.operator import Operator
from opscan.model import Repository
from opscan.readiness.needs import Gap, Need, Question
from opscan.socs import is_arch_name

TILING_KEYS = Question("tiling-keys", "the tiling macro takes archs")


def check_tiling_keys(build: Build) -> Need:
    if build.tiling.value in ("table", "none"):
        return TILING_KEYS.ready("the build has no tiling keys")
    if not build.macros:
        return TILING_KEYS.unknown("no tiling macro is defined in this tree")
    gaps = []
    ready = []
    for macro in build.macros:
        if macro.takes_npu_arch:
            ready.append(f"{BY_ARCH} is a keyword of {macro.name}")
        elif macro.archs_under_compute_unit:
            ready.append(f"{macro.name} reads archs under {BY_SOC}")
        else:
            gaps.append(_gap_of(macro))
    if not gaps:
        return TILING_KEYS.ready(", and ".join(ready))
    names = " or ".join(gap.subject for gap in gaps)
    return TILING_KEYS.with_gaps(
        gaps,
        f"{BY_ARCH} is no keyword of {names}, so keys must name SoCs",
    )


def may_take_archs(build: Build) -> bool:
    """False if each of the build's macros is seen to read no arch under either keyword."""
    return not build.macros or any(
        macro.takes_npu_arch is not False or macro.archs_under_compute_unit is not False
        for macro in build.macros
    )


def _gap_of(macro: KeyMacro) -> Gap:
    if None in (macro.takes_npu_arch, macro.archs_under_compute_unit):
        message = f"{macro.name} may not take archs, so the tiling keys may have to keep SoC names"
        return Gap(macro.file, macro.line, message, subject=macro.name, is_certain=False)
    message = (
        f"{macro.name} does not take the keyword {BY_ARCH}, "
        "so the tiling keys must keep SoC names; "
        f"to allow arch keys, parse {BY_ARCH} too, and search it for the arch that these lines give"
    )
    lines = (
        'list(FIND ASCEND_ALL_COMPUTE_UNIT "${ASCEND_COMPUTE_UNIT}" position)',
        "list(GET SOC_TO_ARCH_VALUES ${position} arch)",
    )
    return Gap(macro.file, macro.line, message, lines, macro.name)


def unread_keys(repository: Repository, build: Build, operator: Operator) -> Iterator[Gap]:
    """Yield the arch keys of an operator that its macro is seen not to read."""
    macros = {macro.name: macro for macro in build.macros}
    for call in keyed_calls(build.runs.written(operator.directory, repository.table.socs[0])):
        macro = macros.get(call.call.name)
        arch_keys = [key for key in call.keys if is_arch_name(key.text)]
        if macro is None or not arch_keys:
            continue
        reads_archs = {BY_ARCH: macro.takes_npu_arch, BY_SOC: macro.archs_under_compute_unit}
        if reads_archs[call.keyword] is not False:
            continue
        remedy = f"name SoCs under {BY_SOC}"
        if macro.takes_npu_arch:
            remedy += f", or only archs under {BY_ARCH}"
        key = arch_keys[0]
        message = (
            f"{macro.name} ({macro.file}:{macro.line}) reads no arch under {call.keyword}, "
            f"so the key {key.text} matches nothing; {remedy}"
        )
        yield Gap(key.file, key.line, message, subject=key.text)
