"""The result of scanning a file, before the SoC table is applied."""

from typing import NamedTuple

from opscan.cpp.opdef.recorder import Call
from opscan.cpp.preprocess.conditions import Condition
from opscan.facts import Problem


class Found(NamedTuple):
    """What the scans of one file found. Paths are absolute."""

    types: dict[tuple[str, bool], tuple[str, int]]  # by name and whether OP_ADD names it
    calls: dict[Call, Condition]
    problems: dict[Problem, None]
    headers: dict[str, None]
    compiles: bool = True

    @classmethod
    def failure(cls, file: str, line: int, cause: Exception, compiles: bool = True) -> "Found":
        return cls({}, {}, {Problem(file, line, str(cause)): None}, {file: None}, compiles)
