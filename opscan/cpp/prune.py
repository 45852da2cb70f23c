"""Drops, before parsing, the statements that only describe inputs, outputs and configs.

They are nine tenths of a definition. This is only a short cut: if the scan of what is left meets anything
that it cannot decide, the file is scanned again whole.
"""

import re

from opscan.cpp import sdk

# Arguments without calls, assignments, increments or addresses, so without any effect.
_PLAIN = r'[^()";=+&\-]*(?:(?:"[^"\\\n]*"|-(?!-))[^()";=+&\-]*)*'
_DESCRIBING_CHAIN = (
    rf"(?:this\s*->\s*|\w+\s*\.\s*)(?:{sdk.DESCRIBING_METHOD.pattern})\s*\({_PLAIN}\)"
    rf"(?:\s*\.\s*(?!{sdk.BY_NAME})\w+\s*\({_PLAIN}\))*\s*;"
)
_TYPE_LIST = (
    r"(?:(?:static|const|constexpr)\s+)*(?:std\s*::\s*)?(?:vector|array|initializer_list)\s*<\s*"
    r"(?:ge\s*::\s*(?:DataType|Format))\b[^<>;]*>\s*\w+\s*(?:=\s*)?"
    r"(?:\{[^()\";=+&\-]*\}|\((?:\w+\.size\(\))?[^()\";=+&\-]*\))\s*;"
)
_INERT_STATEMENTS = re.compile(rf"([;{{}}])(?:\s*(?:{_DESCRIBING_CHAIN}|{_TYPE_LIST}))+")


def prune(code: str) -> str:
    """The code without those statements, and with every line where it was."""
    return _INERT_STATEMENTS.sub(lambda run: run[1] + "\n" * run[0].count("\n"), code)
