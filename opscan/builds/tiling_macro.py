"""How a macro of the build pairs keys with tiling directories.

The macros of real builds read their keys in different ways. So a macro is not compared with
known ones, but run: on made-up directories, to see which of them it picks.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property

from opscan.builds.files import BuildFiles
from opscan.builds.macros import Macro
from opscan.builds.soc_table import ARCH_VARIABLES, read_arch_variables
from opscan.cmake import Opaque, Script, Word
from opscan.socs import SocTable, is_arch_name
from opscan.tree.paths import join

BY_ARCH = "NPU_ARCH"
BY_SOC = "COMPUTE_UNIT"
TILING_DIR = "TILING_DIR"
SOC_VARIABLE = "ASCEND_COMPUTE_UNIT"

# The readings that opscan.toml can name. A build that defines no macro is taken to have the last.
READINGS = ("socs", "separate", "mixed")

_PROBE = "opscan_probe"
_PROBE_DIRECTORY = re.compile(rf"{_PROBE}_(\d+)")
_REPORTING_COMMANDS = ("message", "set_property")
_FORWARDS_ARGUMENTS = re.compile(r"\bARG[NV]\b")
_DOES_OWN_WORK = ("cmake_parse_arguments", "file", "target_sources")


class Key(Enum):
    """What a key is to the SoC that is being built. Any other key matches nothing."""

    SOC = "its name"
    ARCH = "its arch"
    SIBLING = "another SoC of its arch"


Positions = tuple[int, ...]


def positions_by_reading(reading: str, keyword: str, keys: Sequence[Key]) -> Positions:
    """The positions that a macro with one of the known readings picks."""
    wanted = Key.SOC
    if (reading == "mixed" and Key.ARCH in keys) or (reading == "separate" and keyword == BY_ARCH):
        wanted = Key.ARCH
    positions = tuple(position for position, key in enumerate(keys) if key is wanted)
    if reading == "mixed":
        return positions
    return positions[:1]


class TilingMacro:
    """A macro that is known to have one of the readings.

    Wherever an answer is None, opscan cannot tell.
    """

    def __init__(
        self, name: str, file: str, line: int, table: SocTable, reading: str = READINGS[-1]
    ) -> None:
        self.name = name
        self.file = file
        self.line = line
        self._table = table
        self._reading = reading

    @cached_property
    def keywords(self) -> frozenset[str]:
        """Those that the macro is seen to parse."""
        return frozenset()

    def takes(self, keyword: str) -> bool | None:
        return keyword != BY_ARCH or self._reading != "socs"

    @cached_property
    def takes_keys(self) -> bool | None:
        return self.takes(TILING_DIR)

    @cached_property
    def takes_npu_arch(self) -> bool | None:
        return self.takes_keys and self.takes(BY_ARCH)

    @property
    def archs_under_compute_unit(self) -> bool | None:
        return self._picks(BY_SOC, [Key.ARCH], (0,))

    @property
    def socs_under_npu_arch(self) -> bool | None:
        return self.takes_npu_arch and self._picks(BY_ARCH, [Key.SOC], (0,))

    @property
    def first_match_only(self) -> bool | None:
        return self._picks(BY_SOC, [Key.SOC, Key.SOC], (0,))

    def picks(self, keyword: str, keys: Sequence[str], soc: str) -> list[int]:
        """The positions of the keys that count for a SoC. See `is_sure_of`."""
        relevant = dict(self._relevant(keys, soc))
        kinds = tuple(relevant.values())
        if not kinds or (keyword == BY_ARCH and self.takes_npu_arch is False):
            return []
        positions = self._positions(keyword, kinds)
        if positions is None:
            positions = positions_by_reading(READINGS[-1], keyword, kinds)
        return [list(relevant)[position] for position in positions]

    def is_sure_of(self, keyword: str, keys: Sequence[str]) -> bool:
        """Whether `picks` can be trusted: the macro was followed, or all known readings agree."""
        if keyword == BY_ARCH and self.takes_npu_arch is None:
            return False
        for soc in self._table.socs:
            kinds = tuple(kind for _, kind in self._relevant(keys, soc))
            by_reading = {positions_by_reading(reading, keyword, kinds) for reading in READINGS}
            if len(by_reading) > 1 and self._positions(keyword, kinds) is None:
                return False
        return True

    def _relevant(self, keys: Sequence[str], soc: str) -> Iterator[tuple[int, Key]]:
        """An arch in the place of the SoC stands for one of its SoCs that no key names."""
        arch = soc if is_arch_name(soc) else self._table.arch_of(soc)
        for position, key in enumerate(keys):
            if key == arch:
                yield position, Key.ARCH
            elif key == soc:
                yield position, Key.SOC
            elif arch is not None and self._table.arch_of(key) == arch:
                yield position, Key.SIBLING

    def _picks(self, keyword: str, keys: Sequence[Key], expected: Positions) -> bool | None:
        positions = self._positions(keyword, tuple(keys))
        if positions is None:
            return None
        return positions == expected

    def _positions(self, keyword: str, keys: tuple[Key, ...]) -> Positions | None:
        return positions_by_reading(self._reading, keyword, keys)


class ProbedMacro(TilingMacro):
    """A macro of the tree. `macros` holds it first, and then those that it calls."""

    def __init__(self, files: BuildFiles, macros: Sequence[Macro], table: SocTable) -> None:
        self._files = files
        self._macros = macros
        self._arch_variables = join(files.directory, ARCH_VARIABLES)
        # The macro knows nothing of the archs in opscan.toml.
        if files.tree.is_file(self._arch_variables):
            table = read_arch_variables(files.tree, self._arch_variables)
        super().__init__(macros[0].name, macros[0].file, macros[0].line, table)
        self._probed: dict[tuple[str, tuple[Key, ...]], Positions | None] = {}

    @cached_property
    def keywords(self) -> frozenset[str]:
        """The words of its cmake_parse_arguments(), and of the variables that this names."""
        commands = self._macros[0].commands
        words: set[str] = set()
        for command in reversed(commands):
            is_named = command.name == "set" and any(
                name.text in words for name in command.arguments[:1]
            )
            if is_named or command.name == "cmake_parse_arguments":
                words.update(
                    re.findall(
                        r"\w+", " ".join(argument.text for argument in command.arguments[1:])
                    )
                )
        return frozenset(filter(str.isupper, words))

    def takes(self, keyword: str) -> bool | None:
        word = re.compile(rf"\b{keyword}\b")
        macro = self._macros[0]
        if macro.mentions(word):
            return True
        commands = {command.name for helper in self._macros for command in helper.commands}
        parses_itself = any(command.name == "cmake_parse_arguments" for command in macro.commands)
        if macro.mentions(_FORWARDS_ARGUMENTS) and not parses_itself:
            return any(helper.mentions(word) for helper in self._macros) or None
        if commands.isdisjoint(_DOES_OWN_WORK):
            return None
        # The keywords may come from a variable that is set elsewhere. Then their results are
        # still read here.
        return macro.mentions(re.compile(rf"\$\{{\w+_{keyword}\}}")) is not None

    def _positions(self, keyword: str, keys: tuple[Key, ...]) -> Positions | None:
        """Each run is checked with a key that every known macro matches under that keyword."""
        if self.takes_keys is False:
            return ()
        surely_matched = (Key.SOC,)
        if keyword == BY_ARCH:
            surely_matched = (Key.ARCH,)
        if self._probe(keyword, surely_matched) != (0,):
            return None
        return self._probe(keyword, keys)

    def _probe(self, keyword: str, keys: tuple[Key, ...]) -> Positions | None:
        if (keyword, keys) not in self._probed:
            self._probed[keyword, keys] = self._run(keyword, keys)
        return self._probed[keyword, keys]

    def _run(self, keyword: str, keys: Sequence[Key]) -> Positions | None:
        """The last key is a decoy.

        If the macro seems to pick that, its choice was not understood.
        """
        if not self._table.archs:
            return None
        arch = max(self._table.archs, key=lambda arch: len(self._table.socs_of(arch)))
        socs = self._table.socs_of(arch)
        spelling = {Key.SOC: socs[0], Key.ARCH: arch, Key.SIBLING: socs[-1]}
        decoy = len(keys)
        directories = [f"{_PROBE}_{position}" for position in range(decoy + 1)]
        script = self._prepared_script(socs[0])
        if script.errors or self.name not in script.definitions:
            return None
        arguments = [keyword, *(spelling[key] for key in keys), _PROBE, TILING_DIR, *directories]
        if self.takes("DIR"):
            arguments += ["DIR", "."]
        operator = join(self._files.directory, f"{_PROBE}/{_PROBE}")
        script.call(
            self.name, "OPTYPE", _PROBE, "ACLNNTYPE", "aclnn", *arguments, directory=operator
        )
        picked = _in_paths(script, decoy)
        if picked is None:
            picked = _in_values(script, decoy)
        if script.errors or script.unfollowed or decoy in picked:
            return None
        return tuple(sorted(picked))

    def _prepared_script(self, soc: str) -> Script:
        """A run that knows the macros, the SoC and the table, and nothing else."""
        table = self._table
        with_arch = [name for name in table.socs if table.arch_of(name)]
        given = {
            SOC_VARIABLE: soc,
            "ASCEND_ALL_COMPUTE_UNIT": ";".join(with_arch),
            "SOC_TO_ARCH_VALUES": ";".join(table.arch_of(name) or "" for name in with_arch),
        }
        files = self._files
        script = Script(
            files.tree, _REPORTING_COMMANDS, given=given, is_sealed=True, top=files.directory
        )
        if files.tree.is_file(self._arch_variables):
            script.run_file(self._arch_variables)
        for macro in self._macros:
            script.run(macro.commands, macro.file)
        return script


def _numbers_in(text: str) -> set[int]:
    return set(map(int, _PROBE_DIRECTORY.findall(text)))


def _in_paths(script: Script, decoy: int) -> set[int] | None:
    """The made-up directories in which the macro looks for sources. None if it looks in none."""
    patterns = [path.pattern for path in script.paths]
    for pattern in patterns:
        directory, _, name = pattern.rpartition("/")
        if "**" in directory and "_tiling" in name and not _numbers_in(directory):
            return {decoy}  # It looks for tiling in a directory that is not known.
    return _numbers_in(" ".join(patterns)) or None


def _in_values(script: Script, decoy: int) -> set[int]:
    """The made-up directories that the macro reports, or leaves in a variable."""
    values = [
        value for name, value in script.variables.items() if not name.endswith("_MISSING_VALUES")
    ]
    for invocation in script.invocations:
        values.append(
            tuple(argument for argument in invocation.arguments if isinstance(argument, Word))
        )
        values += [argument for argument in invocation.arguments if isinstance(argument, Opaque)]
    picked: set[int] = set()
    for value in values:
        if isinstance(value, Opaque):
            if _numbers_in(" ".join(value.patterns)):
                return {decoy}
            continue
        numbers = _numbers_in(" ".join(word.text for word in value))
        # A value with the decoy is the whole list, or the end of a loop over it.
        if decoy not in numbers:
            picked |= numbers
    return picked
