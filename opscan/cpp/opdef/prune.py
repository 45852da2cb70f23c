"""Drops, before parsing, the statements that only describe inputs, outputs and configs.

They are nine tenths of a definition. This is only a short cut: if the scan of what is left meets anything
that it cannot decide, the file is scanned again whole.
"""

import re
from collections import Counter

from opscan.cpp.opdef import sdk

LOOK_UPS = ("find", "at")
# Arguments without assignments, increments, addresses or calls other than a look-up, so without any effect.
_LOOK_UP = "|".join(rf"(?<=\.{name})\(\w+\)" for name in LOOK_UPS)
_PLAIN = rf'[^()";=+&\-]*(?:(?:"[^"\\\n]*"|-(?!-)|{_LOOK_UP})[^()";=+&\-]*)*'
_DESCRIBING_CHAIN = (
    rf"(?:this\s*->\s*|\w+\s*\.\s*)(?:{sdk.DESCRIBING_METHOD.pattern})\s*\({_PLAIN}\)"
    rf"(?:\s*\.\s*(?!{sdk.BY_NAME})\w+\s*\({_PLAIN}\))*\s*;"
)
_LIST_TYPE = r"(?:std\s*::\s*)?(?:vector|array|initializer_list)\s*<\s*ge\s*::\s*(?:DataType|Format)\b[\w\s,]*>"
_ROW = r"\{[\w\s:,]*\}"
# A list of data types or formats, or a map from names to such lists.
_TYPE_LIST = (
    rf"(?:(?:static|const|constexpr)\s+){{0,3}}(?:{_LIST_TYPE}\s*\w+\s*(?:=\s*)?"
    rf"(?:{_ROW}|\((?:\w+\.size\(\))?[\w\s:,]*\))"
    rf"|std::map<std::string,\s*{_LIST_TYPE}>\s*\w+\s*=\s*"
    rf'\{{(?:\s*\{{\s*"\w*",\s*(?:{_ROW}|\w+)\s*\}}(?:\s*,)?)*\s*\}})\s*;'
)
_INERT_STATEMENTS = re.compile(rf"([;{{}}])(?:\s*(?:{_DESCRIBING_CHAIN}|{_TYPE_LIST}))+", re.ASCII)


def prune(code: str) -> str:
    """The code without those statements, and with every line where it was."""
    return _INERT_STATEMENTS.sub(lambda run: run[1] + "\n" * run[0].count("\n"), code)


def dropped_names(code: str, pruned: str) -> set[str]:
    """Those of the variables whose declarations `prune` has dropped."""
    declaration = r"(?:DataType|Format)\b[\w\s,]*>>?\s*(\w+)\s*[=({]"
    return set(Counter(re.findall(declaration, code)) - Counter(re.findall(declaration, pruned)))
