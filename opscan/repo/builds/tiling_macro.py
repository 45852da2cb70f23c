"""How a macro of the build pairs keys with tiling directories."""

import re
from typing import NamedTuple

from opscan.repo.builds.conventions import body_of
from opscan.repo.builds.files import BuildFiles


class TilingMacro(NamedTuple):
    name: str
    file: str
    line: int
    takes_keys: bool | None
    takes_npu_arch: bool | None
    archs_under_compute_unit: bool | None
    socs_under_npu_arch: bool | None
    first_match_only: bool | None


def read_macro(files: BuildFiles, name: str) -> TilingMacro | None:
    mention = files.first(re.compile(rf"\b(?:macro|function)\s*\(\s*{name}\b", re.IGNORECASE))
    if mention is None:
        return None
    body = body_of(files.commands(mention.file), name)
    text = " ".join(argument.text for command in body for argument in command.arguments)
    takes_arch = "NPU_ARCH" in text
    return TilingMacro(name, mention.file, mention.line, "TILING_DIR" in text, takes_arch, None, None, None)
