"""The kinds of work that a change asks of an operator."""

from enum import IntEnum


class WorkKind(IntEnum):
    """An operator has the first of these that applies."""

    KERNEL = 1  # its kernel, tiling, definition, configs or CMake, or a file that these read
    BUILD = 2  # a file of the whole build
    HOST = 3  # other code that it compiles
    TEST = 4  # nothing that it compiles: tests, or code that it calls or depends on

    @property
    def word(self) -> str:
        return self.name.lower()
