import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import escape

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.cmake.script import Invocation
from opscan.cmake.values import Opaque
from opscan.repo.build import BY_SOC, CMAKE_FILE, TILING_DIR
from opscan.repo.layout import NOT_HOST_CODE
from opscan.tree.patterns import glob

RULE = Rule(
    "no-tiling-source",
    ERROR,
    "The build compiles no tiling for a registered SoC.",
    why="""Tiling in a subdirectory of `op_host/` is compiled only for the SoCs that CMake pairs with that directory.
    For any other SoC the operator still builds, and fails when it is run. An operator that has no tiling of its own,
    or adds it with `target_sources`, is not judged.""",
    example="""# The definition registers ascend950 and ascend910b; the only tiling is in op_host/arch35/.
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT ascend950 TILING_DIR arch35)""",
    remedy="""Add the SoC or its arch to the keys, and its directory at the same position of `TILING_DIR`. If the
    operator does not run on that SoC, remove the registration.""",
)

_TILING = "*_tiling*.cpp"
_ALWAYS_COMPILED = "op_tiling/*.cpp"


def check(unit: Inspection) -> Iterator[Finding]:
    if not (unit.nested and unit.nested.socs and unit.build.calls) or unit.build.tiling_problems:
        return
    files = [each[len(unit.host) + 1 :] for each in unit.layout.files(unit.host, NOT_HOST_CODE)]
    directories = sorted({os.path.dirname(each) for each in files if fnmatchcase(os.path.basename(each), _TILING)})
    if (
        not directories
        or "" in directories
        or any(fnmatchcase(each, _ALWAYS_COMPILED) for each in files)
        or any(map(_may_add_tiling, unit.build.by_hand))
        or any(f"{each}/{CMAKE_FILE}" in files for each in directories)  # such a directory may add itself
    ):
        return
    call = unit.build.calls[0]
    at = call.keys[0] if call.keys else call
    for soc in sorted(unit.nested.socs):
        picked = unit.build.tiling_dirs(soc, unit.table)
        if any(any(glob(unit.tree, f"{escape(unit.host)}/{each}/{_TILING}")) for each in picked):
            continue
        choices = " or ".join(directories)
        if picked:
            cause = f"its {TILING_DIR} {', '.join(picked)} holds no {_TILING}; pair it with {choices}"
        elif soc not in unit.table:
            cause = "no key names it; correct the SoC's name in the definition"
        else:
            cause = f"no key names it; add it to {call.keyword.text if call.keyword else BY_SOC}, "
            cause += f"and its directory ({choices}) to {TILING_DIR}"
        message = f"{soc} is registered, but the build compiles no tiling for it, as {cause}"
        yield RULE.at(at.file, at.line, message, soc, unit.path)


def _may_add_tiling(call: Invocation) -> bool:
    return any(isinstance(each, Opaque) or "tiling" in each.text.lower() for each in call.arguments)
