import os
from collections.abc import Iterator

from opscan.checks.finding import ERROR, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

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
    cmake = repository.cmake_of(directory.path)
    for call in cmake.calls:
        if not call.is_paired:
            continue
        for key, paired in zip(call.keys, call.directories, strict=True):
            arch = repository.table.arch_of(key.text)
            if arch not in [other.text for other in call.keys]:
                continue
            used = cmake.tiling_dirs(key.text, repository.table)
            if not used or os.path.normpath(paired.text) in map(os.path.normpath, used):
                continue
            message = (
                f"the key {arch} hides {key.text}, "
                f"so the build compiles {', '.join(used)} for it and not "
                f"{paired.text}; name only SoCs under COMPUTE_UNIT, or remove this entry"
            )
            yield RULE.at(key.file, key.line, message, f"{key.text} {paired.text}", directory.path)
