"""What opscan learns from source files. Every fact carries its file and line.

These are named tuples, not dataclasses, because creating the classes is part of every start-up.
"""

from typing import NamedTuple


class Problem(NamedTuple):
    """A place where opscan cannot tell what the build will do."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Step(NamedTuple):
    """A helper or macro that a registration came through, and where it was invoked."""

    name: str
    file: str
    line: int


class Registration(NamedTuple):
    """One SoC that a call registers."""

    soc: str
    arch: str | None  # None if the call named the SoC itself
    file: str
    line: int
    condition: str | None = None  # an open build condition that the call stands under
    via: tuple[Step, ...] = ()  # outermost first


class UnknownArch(NamedTuple):
    """A call for an arch that the SoC table lacks. It registers nothing."""

    arch: str
    file: str
    line: int

    def as_problem(self) -> Problem:
        message = f"{self.arch.upper()} is not in the SoC table, so this call registers nothing"
        return Problem(
            self.file,
            self.line,
            f"{message}; if the arch is real, add it to [archs] in opscan.toml",
        )


class Definition(NamedTuple):
    """What one file registers for one operator type."""

    file: str
    line: int
    type: str
    registrations: tuple[Registration, ...]  # in the order they run
    unknown_archs: tuple[UnknownArch, ...] = ()
    has_op_add: bool = (
        True  # False if the file only adds configs to a type that is defined elsewhere
    )
    uses_ai_core: bool = True  # False if the constructor never reaches AICore()

    @property
    def socs(self) -> frozenset[str]:
        return frozenset(registration.soc for registration in self.registrations)


class FileScan(NamedTuple):
    """Everything that scanning one C++ file gave."""

    file: str
    definitions: tuple[Definition, ...] = ()
    problems: tuple[Problem, ...] = ()
    headers: tuple[str, ...] = ()  # the local headers that were read
    # The last part of each name that an #include asked for.
    # Any file of such a name may change the scan.
    looked_up: tuple[str, ...] = ()


class ListedName(NamedTuple):
    """A name in a marked list of operators."""

    name: str
    file: str
    line: int
    is_certain: bool  # false if the script adds it only under some other condition
