"""`*_simplified_key.ini`, which says how the runtime picks one of an operator's binaries."""

import re
from typing import NamedTuple

from opscan.definitions.kernel_configs import config_dir
from opscan.tree import Tree

# The build reads the file line by line with awk, and takes much that configparser refuses.
_SECTION = re.compile(r"^[ \t]*\[(?P<name>[^]\n]*)\](?P<body>[^[]*)", re.MULTILINE)
_DEFAULT = re.compile(r"^[ \t]*default[ \t]*=[ \t]*(?P<mode>\w+)", re.MULTILINE)


class Section(NamedTuple):
    name: str
    line: int
    start: int  # the offset of the name
    mode: str | None


def key_file(operator_directory: str, name: str, soc: str) -> str:
    return f"{config_dir(operator_directory)}/{soc}/{name}_simplified_key.ini"


def read_sections(tree: Tree, file: str) -> list[Section]:
    """There are none in a file that is missing or cannot be read."""
    text = tree.text_or_empty(file)
    sections = []
    line, counted_to = 1, 0
    for section in _SECTION.finditer(text):
        start = section.start("name")
        line += text.count("\n", counted_to, start)
        counted_to = start
        default = _DEFAULT.search(section["body"])
        sections.append(Section(section["name"], line, start, default["mode"] if default else None))
    return sections
