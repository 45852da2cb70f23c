import os
from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.inspection import Inspection

RULE = Rule(
    "shadowed-tiling-entry",
    ERROR,
    "A SoC's tiling directory is hidden by the entry for its arch.",
    why="""If a SoC's arch is among the keys, the build looks up the arch and never the SoC's own name. The SoC gets
    the arch's tiling, whatever its own entry says.""",
    example="add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn NPU_ARCH dav_3510 ascend350 TILING_DIR arch35 lite)",
    remedy="Replace the arch's key by the names of its SoCs, each with its directory; or remove the hidden entry.",
)


def check(unit: Inspection) -> Iterator[Finding]:
    for call in unit.build.calls:
        if not call.is_paired:
            continue
        for key, directory in zip(call.keys, call.directories, strict=True):
            used = unit.build.tiling_dirs(key.text, unit.table)
            if os.path.normpath(directory.text) not in map(os.path.normpath, used):
                arch = unit.table.arch_of(key.text)
                message = (
                    f"the key {arch} hides {key.text}, so the build compiles {', '.join(used)} for it and not "
                    f"{directory.text}; replace {arch} by the names of its SoCs, or remove this entry"
                )
                yield RULE.at(key.file, key.line, message, f"{key.text} {directory.text}", unit.path)
