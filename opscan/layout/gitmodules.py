"""Reads .gitmodules, the file in which git lists a repository's submodules."""

import re

GITMODULES = ".gitmodules"

_SECTION_START = r"(?m)^[ \t]*\["
_SETTING = r"""(?mx)
    ^ [ \t]* ([\w-]+) [ \t]* = [ \t]*
    ( (?: "[^"\r\n]*" | [^"\#;\r\n] )* )     # a comment ends the value
"""


def submodule_settings(text: str) -> dict[str, dict[str, str]]:
    """The settings of each submodule, by its path."""
    by_path = {}
    for section in re.split(_SECTION_START, text):
        pairs = re.findall(_SETTING, section)
        settings = {key.lower(): value.strip().replace('"', "") for key, value in pairs}
        if path := settings.pop("path", "").removesuffix("/"):
            by_path[path] = settings
    return by_path
