from collections.abc import Iterator

from opscan.builds.facts import Word
from opscan.builds.keys import KeyedCall
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import SocTable

RULE = Rule(
    "shadowed-tiling-entry",
    ERROR,
    "A SoC's tiling directory is hidden by the entry for its arch.",
    why="""If a SoC's arch is among the keys, the build looks up the arch and never the SoC's own
    name. The SoC gets the arch's tiling, whatever its own entry says.""",
    example=(
        "add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn "
        "NPU_ARCH dav_3510 ascend350 TILING_DIR arch35 lite)"
    ),
    remedy="""Replace the arch by the names of its SoCs, under `COMPUTE_UNIT`, and give each its
    directory. Or remove the hidden entry.""",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = own_cmake(repository, directory)
    table = repository.table
    socs = {
        key.text
        for keyed in cmake.keyed_calls
        for key in keyed.keys
        if stands_beside_its_arch(key, keyed, table)
    }
    for soc in sorted(socs):
        for keyed, key, paired in cmake.pairs(soc):
            if key.text != soc or not stands_beside_its_arch(key, keyed, table):
                continue
            if cmake.takes(cmake.tiling(soc), paired):
                continue
            tiling = cmake.tiling(soc, is_exact=True)
            if tiling.directories and not tiling.problems and not cmake.takes(tiling, paired):
                message = (
                    f"the key {table.arch_of(soc)} hides {soc}, "
                    f"so the build compiles {', '.join(tiling.directories)} for it and not "
                    f"{paired.text}; name only SoCs under COMPUTE_UNIT, or remove this entry"
                )
                yield RULE.at(key.file, key.line, message, f"{soc} {paired.text}", directory.path)


def stands_beside_its_arch(key: Word, keyed: KeyedCall, table: SocTable) -> bool:
    return table.arch_of(key.text) in [other.text for other in keyed.keys]
