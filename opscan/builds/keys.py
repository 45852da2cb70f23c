"""The keys with which an operator's CMake pairs SoCs with tiling directories, as they are written.

What the build makes of them is told by its run. These are for rules on spelling, and for edits.
"""

from typing import NamedTuple

from opscan.builds.facts import Call, Word
from opscan.builds.reading import Reading
from opscan.facts import Problem

BY_ARCH = "NPU_ARCH"
BY_SOC = "COMPUTE_UNIT"
TILING_DIR = "TILING_DIR"
KERNEL_SOCS = "COMPUTE_UNITS"  # a keyword of the commands that set kernel options


class KeyedCall(NamedTuple):
    call: Call
    keyword: str  # that the keys follow
    keys: tuple[Word, ...]
    directories: tuple[Word, ...]

    @property
    def doubt(self) -> Problem | None:
        """Why the two lists may be other than they seem."""
        return next((word.doubt for word in (*self.keys, *self.directories) if word.doubt), None)

    @property
    def mismatch(self) -> Problem | None:
        if self.doubt or len(self.keys) == len(self.directories):
            return None
        message = (
            f"{self.keyword} has {len(self.keys)} and {TILING_DIR} has {len(self.directories)} "
            "entries, so CMake stops with a fatal error; give each key one directory"
        )
        return Problem(self.call.origin.file, self.call.origin.line, message)


def keyed_calls(reading: Reading) -> list[KeyedCall]:
    """The calls that have keys or directories. Of a wrapper and its macro, only the outer one."""
    calls = [
        call
        for call in reading.calls_with(BY_ARCH, BY_SOC, TILING_DIR)
        if TILING_DIR in call.keywords or (not call.keywords and call.after(TILING_DIR))
    ]
    # A macro of the tree that neither parses the keys nor hands them on takes none.
    takers = [call for call in calls if call.keywords or call.definition is None]
    keyed = []
    for call in calls:
        is_taken = any(call in (taker, *taker.callers) for taker in takers)
        if is_taken and not any(outer in calls for outer in call.callers):
            keyword = BY_ARCH if call.after(BY_ARCH) else BY_SOC
            keys, directories = (call.after(name, [BY_ARCH]) for name in (keyword, TILING_DIR))
            keyed.append(KeyedCall(call, keyword, tuple(keys), tuple(directories)))
    return [each for each in keyed if each.keys or each.directories]
