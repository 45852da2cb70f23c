from collections.abc import Iterator

from opscan.builds.facts import Word
from opscan.builds.keys import BY_ARCH, BY_SOC, KeyedCall
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.checks.rules.no_tiling_source import lacks_tiling
from opscan.checks.rules.shadowed_tiling_entry import stands_beside_its_arch
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import is_arch_name

RULE = Rule(
    "unread-tiling-key",
    WARNING,
    "A tiling key means a registered SoC, but the build's macro does not read it.",
    why="""Macros differ. Some read archs only under `NPU_ARCH` and SoCs only under `COMPUTE_UNIT`,
    and some take only the first entry for a SoC. The directory of a key that is not read is never
    compiled. If that leaves a SoC with no tiling at all, the finding is `no-tiling-source`.""",
    example="""# This build's macro reads archs only under NPU_ARCH.
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT dav_3510 TILING_DIR arch35)""",
    remedy=(
        "Write only archs under `NPU_ARCH`, or only SoCs under `COMPUTE_UNIT`, each of them once."
    ),
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator in repository.inventory.operators_in(directory):
        socs_without: dict[tuple[Word, str, str, str], list[str]] = {}
        for soc in sorted(operator.socs):
            for keyed, key, paired in _unread_for(soc, repository, directory):
                entry = (key, paired.text, keyed.call.name, _advice(key, keyed))
                socs_without.setdefault(entry, []).append(soc)
        for (key, name, macro, advice), socs in socs_without.items():
            message = (
                f"{macro} does not read this key, so {name} is not compiled "
                f"for {', '.join(socs)}; {advice}"
            )
            yield RULE.at(key.file, key.line, message, f"{key.text} {name}", operator.path)


def _unread_for(
    soc: str, repository: Repository, directory: OperatorDir
) -> Iterator[tuple[KeyedCall, Word, Word]]:
    """The keys that stand for a SoC, and whose directories it does not get."""
    cmake = own_cmake(repository, directory)
    names = (soc, repository.table.arch_of(soc))
    is_named = any(key.text in names for keyed in cmake.keyed_calls for key in keyed.keys)
    if not is_named or cmake.plain_directory(soc) is not None:
        return
    tiling = cmake.tiling(soc)
    for keyed, key, paired in cmake.pairs(soc):
        if key.text not in names or stands_beside_its_arch(key, keyed, repository.table):
            continue
        if tiling.problems or cmake.takes(tiling, paired):
            continue
        if not lacks_tiling(repository, directory, soc):
            yield keyed, key, paired


def _advice(key: Word, keyed: KeyedCall) -> str:
    if [other.text for other in keyed.keys].count(key.text) > 1:
        return "it takes only the first entry, so keep the sources in one directory"
    if is_arch_name(key.text):
        return f"name the arch's SoCs under {BY_SOC}"
    return f"name only SoCs under {BY_SOC}, or only archs under {BY_ARCH}"
