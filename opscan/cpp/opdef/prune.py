"""Drops the statements that only describe inputs, outputs and configs, before a file is parsed.

They are nine tenths of a definition. This is only a short cut. If the scan of what is left meets
anything that it cannot decide, the whole file is scanned.
"""

import re
from collections import Counter

from opscan.cpp.opdef import sdk
from opscan.cpp.text.literals import POSSESSIVE

LOOK_UPS = ("find", "at")

_SPACE = rf"\s*{POSSESSIVE}"
_NAME = rf"[A-Za-z0-9_]+{POSSESSIVE}"

# Arguments that have no effect: no assignment, increment, address, or call other than a look-up.
_LOOK_UP = "|".join(rf"(?<=\.{name}) \(\w+\)" for name in LOOK_UPS)
_HARMLESS = rf'[^()";=+&\-]*{POSSESSIVE}'
_STRING = rf'"[^"\\\n]*{POSSESSIVE}"'
_ARGUMENTS = rf"""
    \( {_HARMLESS}
    (?: \)                  # Most end here. That is quicker than a repeat which matches nothing.
      | (?: (?: {_STRING} | -(?!-) | {_LOOK_UP} ) {_HARMLESS} )+ \)
    )
"""

# this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
_DESCRIBING_CHAIN = rf"""
    (?: this {_SPACE} -> | {_NAME} {_SPACE} \. ) {_SPACE}
    (?:{sdk.DESCRIBING_METHOD.pattern}) {_ARGUMENTS}
    (?: {_SPACE} \. (?!{sdk.BY_NAME}) {_NAME} {_ARGUMENTS} )*
"""

_LIST_TYPE = r"""
    (?: std \s* :: \s* )? (?: vector | array | initializer_list ) \s*
    < \s* ge \s* :: \s* (?: DataType | Format ) \b [\w\s,]* >
"""
_NAMES = rf"[A-Za-z0-9_:,\ \t\n]*{POSSESSIVE}"  # Ranges are quicker than \w and \s.
_ELEMENTS = rf"\{{ {_NAMES} \}}"
_TYPE_LIST = rf"""
    (?: (?: static | const | constexpr ) \s+ ){{0,3}}
    (?:
        # std::vector<ge::DataType> types = {{ge::DT_FLOAT}};
        # std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);
        {_LIST_TYPE} \s* \w+ \s* (?: = \s* )?
        (?: {_ELEMENTS} | \( (?: \w+\.size\(\) )? {_NAMES} \) )
    |
        # std::map<std::string, std::vector<ge::DataType>> types = {{{{"x", {{ge::DT_FLOAT}}}}}};
        std::map<std::string, \s* {_LIST_TYPE}> \s* \w+ \s* = \s*
        \{{ (?: \s* \{{ \s* "\w*", \s* (?: {_ELEMENTS} | \w+ ) \s* \}} (?: \s* , )? )* \s* \}}
    )
"""

# A run of such statements, after the mark that shows that a statement begins.
_INERT_STATEMENTS = re.compile(
    rf"[;{{}}] (?: {_SPACE} (?: {_DESCRIBING_CHAIN} | {_TYPE_LIST} ) {_SPACE} ; )+",
    re.VERBOSE | re.ASCII,
)
_LIST_NAME = r"(?:DataType|Format)\b[\w\s,]*>>?\s*(\w+)\s*[=({]"


def prune(code: str) -> str:
    """Return the code without those statements, and with every line where it was."""
    return _INERT_STATEMENTS.sub(_mark_and_line_breaks, code)


def _mark_and_line_breaks(match: re.Match[str]) -> str:
    run = match[0]
    return run[0] + "\n" * run.count("\n")


def dropped_names(code: str, pruned: str) -> set[str]:
    """Return the names of the variables whose declarations `prune` has dropped."""
    before = Counter(re.findall(_LIST_NAME, code))
    after = Counter(re.findall(_LIST_NAME, pruned))
    return set(before - after)
