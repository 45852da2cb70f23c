"""What the runs of the build show about one operator directory, as the rules ask for it.

`written` is cheap, and tells where a finding is possible. Only there are the build's macros run.
"""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from opscan.builds.facts import Call, Word
from opscan.builds.keys import BY_SOC, TILING_DIR, KeyedCall, keyed_calls
from opscan.builds.reading import Reading
from opscan.builds.runs import Configured
from opscan.builds.tiling_sources import Tiling
from opscan.cmake import CMAKE_FILE
from opscan.layout.directories import KERNEL_DIR, OperatorDir
from opscan.model import Repository
from opscan.tree.paths import is_within, join
from opscan.tree.patterns import ANYTHING

# If more operators are checked, one run of the whole top costs less than to pick them out.
FEW_OPERATORS = 32
_USUAL_SOC = "ascend910b"


def prepare_runs(repository: Repository, directories: Sequence[OperatorDir]) -> None:
    """Runs the top of the main build now, so that the worker processes need not each do it."""
    if len(directories) <= FEW_OPERATORS:
        paths = [directory.path for directory in directories]
        for build in set(map(repository.builds.of, paths)):
            build.runs.expect(paths)
        return
    first = min(directories, key=lambda directory: directory.is_experimental)
    repository.inventory.operators_of(directories, lambda: own_cmake(repository, first).written)


def cmake_files(repository: Repository, directory: OperatorDir) -> list[str]:
    """The CMakeLists.txt of an operator directory, of its host directory and of its kernels."""
    kernel_file = join(directory.path, f"{KERNEL_DIR}/{CMAKE_FILE}")
    files = [*repository.layout.cmake_files_of(directory.path), kernel_file]
    return [file for file in files if repository.tree.has_entry(file)]


def is_known(word: Word) -> bool:
    return bool(word.text) and ANYTHING not in word.text and "$" not in word.text


class OwnCMake:
    def __init__(self, repository: Repository, directory: OperatorDir) -> None:
        self._table = repository.table
        self._directory = directory.path
        self._operators = repository.inventory.operators_in(directory)
        self._tilings: dict[tuple[str, bool], Tiling] = {}
        self.host = repository.layout.host_dir(directory.path)
        self.build = repository.builds.of(directory.path)

    @cached_property
    def socs(self) -> list[str]:
        """The known SoCs that are registered. If there is none, a run needs another one."""
        registered = {soc for operator in self._operators for soc in operator.socs}
        return sorted(soc for soc in registered if soc in self._table) or [_USUAL_SOC]

    @cached_property
    def written(self) -> Reading:
        return self.build.runs.written(self._directory, self.socs[0])

    @cached_property
    def keyed_calls(self) -> list[KeyedCall]:
        """Those of every branch."""
        if self.build.overrides.tiling in ("table", "none"):
            return []
        return keyed_calls(self.written)

    @property
    def calls_by_hand(self) -> list[Call]:
        return [call for call in self.written.calls("target_sources") if call.caller is None]

    def calls(self, command: str) -> list[Call]:
        """The calls of a command, also those that only another option of the build leads to."""
        calls = self.written.calls(command)
        if self.written.lines_with(command) <= {(call.file, call.line) for call in calls}:
            return calls
        everywhere = self.build.runs.open(self._directory).calls(command)
        return [call for call in everywhere if call.directory in self.written.directories]

    def configured(self, soc: str, *, is_exact: bool = False) -> Configured:
        run = self.build.runs.exactly if is_exact else self.build.runs.quickly
        return run(self._directory, soc)

    def tiling(self, soc: str, *, is_exact: bool = False) -> Tiling:
        if (soc, is_exact) not in self._tilings:
            tiling = self.build.tiling_of(self._directory, soc, is_exact=is_exact)
            self._tilings[soc, is_exact] = tiling
        return self._tilings[soc, is_exact]

    def is_reached(self, file: str) -> bool:
        """Whether the build runs a file. It may enter only an operator, or only its host."""
        return not is_within(file, self._directory) or any(
            file in self.configured(soc, is_exact=True).own.files for soc in self.socs
        )

    def pairs(self, soc: str) -> Iterator[tuple[KeyedCall, Word, Word]]:
        """Each key with its directory, in the calls that are sure to run for a SoC."""
        for keyed in keyed_calls(self.configured(soc).own):
            if not (keyed.call.doubt or keyed.doubt or keyed.mismatch):
                for key, paired in zip(keyed.keys, keyed.directories, strict=True):
                    yield keyed, key, paired

    def plain_directory(self, soc: str) -> str | None:
        """The directory with which every call pairs a SoC once, by its name under COMPUTE_UNIT.

        Every macro with keys picks that one, so it need not be run.
        """
        names = (soc, self._table.arch_of(soc))
        directories = set()
        for keyed in self.keyed_calls:
            keys = [key.text for key in keyed.keys]
            is_plain = keyed.keyword == BY_SOC and [key for key in keys if key in names] == [soc]
            if not is_plain or keyed.call.doubt or keyed.doubt or keyed.mismatch:
                return None
            directories.add(keyed.directories[keys.index(soc)].text)
        return directories.pop() if len(directories) == 1 and self._all_calls_have_keys else None

    @cached_property
    def _all_calls_have_keys(self) -> bool:
        """If not, the build may run only the one without keys."""
        takers = [call for call in self.written.calls_taking(TILING_DIR) if not call.caller]
        return len(takers) <= len(self.keyed_calls)

    def takes(self, tiling: Tiling, paired: Word) -> bool:
        """Whether a directory under TILING_DIR is among those that the build has picked."""

        def from_root(name: str) -> str:
            return posixpath.normpath(posixpath.join("/", self.host, name)).lstrip("/")

        wanted = from_root(paired.text)
        if wanted in map(from_root, (".", *tiling.directories)):
            return True
        return any(is_within(source.path, wanted) for source in tiling.sources)


@lru_cache(maxsize=1)
def own_cmake(repository: Repository, directory: OperatorDir) -> OwnCMake:
    """All rules ask about one directory, and then about the next."""
    return OwnCMake(repository, directory)
