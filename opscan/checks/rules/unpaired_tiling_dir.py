import re
from collections.abc import Iterator

from opscan.builds.facts import Source
from opscan.builds.tiling_sources import is_tiling
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import OwnCMake, own_cmake
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "unpaired-tiling-dir",
    WARNING,
    "Tiling for one arch is compiled by hand for every SoC.",
    why="""`target_sources` adds a file to the build for every SoC. Tiling that was written for one
    arch can then be chosen on another, and the kernel computes wrong results there. The rule does
    not apply to an operator whose SoCs all have one arch, or in a build that has no tiling
    keys.""",
    example=(
        "target_sources(${OPHOST_NAME}_tiling_obj PRIVATE op_host/arch35/abs_tiling_arch35.cpp)"
    ),
    remedy="""Remove the call, and pair the directory with its SoCs in `add_modules_sources`:
    `COMPUTE_UNIT ascend950 TILING_DIR arch35`.""",
)

_ARCH_DIRECTORY = re.compile(r"(?:^|/)(arch\d\w*)/")


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = own_cmake(repository, directory)
    table = repository.table
    archs = {table.arch_of(soc) or soc for soc in cmake.socs}
    if len(archs) < 2 or not cmake.calls_by_hand:
        return
    found = _added_by_hand(cmake, cmake.written.sources)
    if not found or cmake.build.tiling.value not in ("keys", None):
        return
    # A condition may name all registered SoCs on purpose. Then it leaves out another one.
    others = [soc for soc in table.socs if (table.arch_of(soc) or soc) not in archs]
    for soc in (*cmake.socs, *others[:1]):
        certain = [source for source in cmake.tiling(soc).sources if source.doubt is None]
        found &= _added_by_hand(cmake, certain)
    for file, line, name in found:
        message = (
            f"the tiling in {name} is compiled for every SoC, and may be chosen on the wrong one; "
            f"remove it here, and pair {name} with its SoCs through TILING_DIR"
        )
        yield RULE.at(file, line, message, name, directory.path)


def _added_by_hand(cmake: OwnCMake, sources: list[Source]) -> set[tuple[str, int, str]]:
    """Each directory of one arch from which a target_sources adds tiling, after its place."""
    places = {(call.file, call.line) for call in cmake.calls_by_hand}
    return {
        (source.file, source.line, match[1])
        for source in sources
        if (source.file, source.line) in places and is_tiling(source.path, source.target)
        if (match := _ARCH_DIRECTORY.search(source.path.removeprefix(cmake.host)))
    }
