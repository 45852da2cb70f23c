"""What the builds of one side make of an operator, for a comparison with the other side."""

from enum import Enum, auto

from opscan.builds.built import Built, Verdicts, builds_around, kernels_among
from opscan.builds.facts import Source
from opscan.builds.kernels import kernel_calls
from opscan.builds.runs import Configured
from opscan.definitions.operator import Operator
from opscan.lookup.kernel_entry import KernelEntry, kernel_entry
from opscan.model import Repository
from opscan.tree.roles import NOT_BUILT
from opscan.tree.suffixes import COMPILED


class Part(Enum):
    """Many operators lack one by design, so a lack counts only if the other side has the part."""

    CODE = auto()  # CMake compiles its definition or its kernel; if it has no definition, anything
    KERNEL_FILE = auto()


class Output:
    """Of one operator for one SoC."""

    def __init__(self, repository: Repository, operator: Operator, soc: str) -> None:
        self._repository = repository
        self._operator = operator
        self._soc = soc
        around = list(builds_around(repository.builds, operator.directory))
        builds = [build for build in around if build.runs.has_top]
        self._runs = [build.runs for build in builds]
        definitions = [scan.file for scan in operator.scans]
        innermost = (builds or around)[0]
        self._verdicts = Verdicts(innermost, repository.layout, operator.directory, definitions)

    def outline(self) -> object:
        """If two sides have equal outlines, they build the same.

        It is much quicker than a verdict, which may have to ask about all other SoCs.
        """
        layout, directory = self._repository.layout, self._operator.directory
        kernel_files = {
            file
            for place in layout.kernel_dirs(directory)
            for file in layout.files(place, NOT_BUILT, COMPILED)
        }
        runs = (runs.quickly(directory, self._soc) for runs in self._runs)
        return kernel_files, list(map(self._outline_of, runs))

    def _outline_of(self, run: Configured) -> object:
        sources = {(source.path, bool(source.doubt)) for source in run.sources}
        calls = kernel_calls(run.own, self._soc, self._repository.table)
        named = [call.source.text for call in calls if call.source]
        return bool(run.entry), bool(run.doubt), bool(run.problems), sources, named

    def parts(self) -> set[Part]:
        parts = set()
        if any(not source.doubt for source in self._verdicts.code_among(self._sources())):
            parts.add(Part.CODE)
        if self._runs and self._operator.types and self._kernel().path:
            parts.add(Part.KERNEL_FILE)
        return parts

    def why_not(self, expected: set[Part]) -> Built | None:
        """Why it lacks, or may lack, one of the parts that the other side has."""
        missing = expected - self.parts() if self._runs else set()
        if Part.CODE in missing and (verdict := self._verdicts.without_code(self._soc)):
            return verdict
        if Part.KERNEL_FILE in missing and self._operator.types:
            kernel = self._kernel()
            if not kernel.problems and not kernel.candidates:
                place = (kernel.file, kernel.line) if kernel.file else self._definition
                return Built(False, f"its kernel file {kernel.wanted} does not exist", *place)
        return None

    @property
    def _definition(self) -> tuple[str, int]:
        definition = self._operator.definitions[0]
        return definition.file, definition.line

    def _sources(self) -> list[Source]:
        """The quick run misses what a directory above compiles, so its no is not the last word."""
        asked = self._operator.directory, self._soc
        sources = [source for runs in self._runs for source in runs.quickly(*asked).sources]
        if self._verdicts.code_among(sources):
            return sources
        return [source for runs in self._runs for source in runs.exactly(*asked).sources]

    def _kernels_among(self, sources: list[Source]) -> list[Source]:
        return kernels_among(sources, self._repository.layout, self._operator.directory)

    def _kernel(self) -> KernelEntry:
        own = self._runs[0].quickly(self._operator.directory, self._soc).own
        calls = kernel_calls(own, self._soc, self._repository.table)
        compiled = [source.path for source in self._kernels_among(self._sources())]
        return kernel_entry(self._repository, self._operator, self._soc, calls, compiled)
