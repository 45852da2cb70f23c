import os
import re
from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.cmake.script import Invocation
from opscan.cmake.syntax import Command
from opscan.cmake.values import Opaque, Word

RULE = Rule(
    "unpaired-tiling-dir",
    WARNING,
    "Tiling for one arch is compiled by hand for every SoC.",
    why="""`target_sources` adds a file to the build for every SoC. Tiling that was written for one arch can then be
    chosen on another, and the kernel computes wrong results there.""",
    example="target_sources(${OPHOST_NAME}_tiling_obj PRIVATE op_host/arch35/abs_tiling_arch35.cpp)",
    remedy="""Remove the call, and pair the directory with its SoCs in `add_modules_sources`:
    `COMPUTE_UNIT ascend950 TILING_DIR arch35`.""",
)

_ARCH_SOURCE = re.compile(r"(?:^|/)(arch\d\w*)/(?:.*/)?[^/]*\.cpp$")
_ABOUT_SOCS = re.compile(r"COMPUTE_UNIT|(?<![A-Z])(SOC|ARCH)|^ascend\d|^dav_\d|^kirin", re.IGNORECASE)


def check(unit: Inspection) -> Iterator[Finding]:
    for call in unit.build.by_hand:
        if not call.arguments or _may_depend_on_soc(unit, call):
            continue
        target, *sources = (_certain_texts(unit, each) for each in call.arguments)
        for source in (text for texts in sources for text in texts):
            match = _ARCH_SOURCE.search(source)
            if match and "tiling" in "".join((*target, os.path.basename(source))):
                message = (
                    f"the tiling in {match[1]} is compiled for every SoC, and may be chosen on the wrong one; "
                    f"remove it here, and pair {match[1]} with its SoCs through TILING_DIR"
                )
                yield RULE.at(call.file, call.line, message, match[1], unit.path)


def _certain_texts(unit: Inspection, argument: Word | Opaque) -> tuple[str, ...]:
    """A word, or the patterns of a file(GLOB). What an if() chooses may well be chosen by SoC."""
    if isinstance(argument, Word):
        return (argument.text,)
    origins = (each for each in unit.commands(argument.file) if each.line == argument.line)
    return argument.hints if any(map(_is_glob, origins)) else ()


def _is_glob(command: Command) -> bool:
    return command.name == "file" and any(each.text in ("GLOB", "GLOB_RECURSE") for each in command.arguments[:1])


def _may_depend_on_soc(unit: Inspection, call: Invocation) -> bool:
    """Whether a block around the call tests the SoC, or a variable of the file's own that may stand for it."""
    own = set(re.findall(r"(?i)\b(?:set\s*\(|list\s*\(\s*\w+\s)\s*(\w+)", unit.text(call.file))) if call.guards else ()
    words = (word for guard in call.guards for each in guard.arguments for word in re.findall(r"\w+", each.text))
    return any(_ABOUT_SOCS.search(word) or word in own for word in words)
