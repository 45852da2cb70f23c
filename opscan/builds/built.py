"""Whether a build's CMake compiles an operator's kernel for a SoC."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.catalog import Builds
from opscan.builds.configure import SOC_VARIABLES
from opscan.builds.facts import Source
from opscan.builds.keys import TILING_DIR
from opscan.builds.runs import Configured
from opscan.cmake import CMAKE_FILE
from opscan.facts import Problem
from opscan.layout.directories import (
    DEFINITION_SUFFIX,
    Layout,
    definition_name,
    directory_name,
    is_experimental,
)
from opscan.tree import patterns
from opscan.tree.paths import is_within, join, parent
from opscan.tree.patterns import ANYTHING
from opscan.tree.roles import NOT_BUILT, is_test_or_example
from opscan.tree.suffixes import COMPILED

# A call with one of these keywords names SoCs only to choose files or options for them.
_ONLY_CHOOSING = (TILING_DIR, "KERNEL_SRC", "OPTIONS")
_OPERATORS_TO_COMPARE = 3
_HANDING_ON = ("set_property", "install", "file", "add_custom_command", "add_custom_target")


class Built(NamedTuple):
    value: bool | None  # None if opscan cannot tell
    reason: str  # completes "it is built", "it is left out" or "opscan cannot tell", after "as"
    file: str
    line: int
    is_never_entered: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class _Part(IntEnum):
    """How much of an operator a configure takes. Most builds compile kernels by the definition."""

    NOTHING = 0
    DIRECTORY = 1
    DEFINITION = 2
    KERNEL = 3


class _Taken(NamedTuple):
    part: _Part
    place: tuple[str, int]
    doubt: Problem | None


def builds_around(builds: Builds, directory: str) -> Iterator[Build]:
    """An operator's own build, and each build around that one which names a file of it."""
    build = builds.of(directory)
    yield build
    while build.directory != ".":
        build = builds.of(parent(build.directory))
        if build.runs.names_anything_in(directory):
            yield build


def likely_socs(build: Build) -> list[str]:
    """The SoCs that a build accepts. If it has no list of them, those that it names anywhere."""
    return sorted(build.socs.value or build.named_socs)


def kernel_socs(builds: Builds, layout: Layout, directory: str) -> frozenset[str]:
    """The SoCs for which some build may compile a kernel of the directory."""
    around = list(builds_around(builds, directory))
    # A build with no list of its own may be given any SoC that the others are for.
    of_any = sorted({soc for build in around for soc in likely_socs(build)})
    return frozenset(
        soc
        for build in around
        for soc in build.socs.value or of_any
        if kernels_among(build.runs.quickly(directory, soc).sources, layout, directory)
    )


def kernels_among(sources: Iterable[Source], layout: Layout, directory: str) -> list[Source]:
    places = layout.kernel_dirs(directory)
    return [
        source
        for source in sources
        if any(is_within(source.path, place) for place in places)
        and (ANYTHING in source.path or layout.tree.is_file(source.path))
    ]


class Verdicts:
    """Judges one operator directory of a build. `definitions` are the files that define it."""

    def __init__(
        self, build: Build, layout: Layout, directory: str, definitions: Collection[str]
    ) -> None:
        self._build = build
        self._runs = build.runs
        self._layout = layout
        self._directory = directory
        self._definitions = definitions

    def at_a_glance(self, soc: str) -> bool:
        """A quick yes: the build enters the directory, and nothing there turns on the SoC."""
        if not self._runs.is_surely_entered(self._directory, soc):
            return False
        written = self._runs.written(self._directory, soc)
        has_definition = any(source.path in self._definitions for source in written.sources)
        # A macro finds the definition by the name that it is given.
        names = {directory_name(self._directory), *map(definition_name, self._definitions)}
        is_named = any(
            word.text in names for call in written.macro_calls for word in call.arguments
        )
        takes_it = has_definition or is_named or written.undefined_calls
        return bool(takes_it) and not self._may_choose_by_soc(soc)

    def judge(self, soc: str, other_socs: Sequence[str], *, is_claimed: bool) -> Built:
        """`other_socs` tell what the build would compile, if it compiles less for this one.

        If the operator claims the SoC, a no must also hold under other inputs to the configure.
        """
        if not self._runs.has_top:
            top = join(self._build.directory, CMAKE_FILE)
            return Built(None, "the build has no top CMakeLists.txt", top, 1)
        configured = self._runs.quickly(self._directory, soc)
        if stop := self._stop_for_this_soc(configured, other_socs):
            return Built(False, stop.message, stop.file, stop.line)
        taken = self._taken(configured)
        surely = next((each for each in taken if not each.doubt), None)
        is_plain = surely and surely.part is _Part.DEFINITION and not self._may_choose_by_soc(soc)
        if surely and (is_plain or surely.part is _Part.KERNEL):
            return _yes(surely)
        for problem in configured.problems:
            return Built(None, problem.message, problem.file, problem.line)
        most, with_most = self._most_for(other for other in other_socs if other != soc)
        lacks_code = max([most, *(each.part for each in taken)]) < _Part.DEFINITION
        is_expected = lacks_code and self._should_compile_definition(configured, soc)
        if is_expected and (verdict := self.without_code(soc)):
            is_no = verdict.value is False
            return (is_no and self._under_other_inputs(soc, _Part.DEFINITION)) or verdict
        if surely and surely.part >= max(most, taken[0].part):
            return _yes(surely)
        doubts = [each.doubt for each in taken if each.part >= most]
        for doubt in filter(None, [*doubts, configured.doubt]):
            return Built(None, doubt.message, doubt.file, doubt.line)
        if with_most and is_claimed and (possible := self._under_other_inputs(soc, most)):
            return possible
        if with_most:
            part = {
                _Part.KERNEL: "compiles its kernel",
                _Part.DEFINITION: "compiles its definition",
            }
            socs = ", ".join(sorted(with_most))
            reason = f"the build {part.get(most, 'takes it')} only for {socs}"
            return Built(False, reason, *next(iter(with_most.values())))
        if configured.entry:
            reason = "with the default options its CMake compiles nothing"
            return Built(None, reason, configured.own.files[0], 1)
        return self._never_taken(soc)

    def code_among(self, sources: Sequence[Source]) -> list[Source]:
        """Its definitions and its kernel. If it has no definition, any source counts."""
        if not self._definitions:
            return list(sources)
        definitions = [source for source in sources if source.path in self._definitions]
        return definitions + kernels_among(sources, self._layout, self._directory)

    def without_code(self, soc: str) -> Built | None:
        """Why CMake that is entered compiles no code of the operator, where some is expected."""
        run = self._runs.exactly(self._directory, soc)
        if not run.entry or any(not source.doubt for source in self.code_among(run.sources)):
            return None
        for problem in run.problems:
            return Built(None, problem.message, problem.file, problem.line)
        for call in run.own.undefined_calls:
            reason = f"only {call.name}() could compile it, and this tree does not define that"
            return Built(None, reason, call.file, call.line)
        for stop in run.own.stops:
            return Built(None, stop.message, stop.file, stop.line)
        in_any_branch = [
            source
            for source in self._runs.open_in_full(self._directory, soc=soc).sources
            if not is_test_or_example(source.file, self._directory)
        ]
        for source in self.code_among([*run.sources, *in_any_branch]):
            reason = "its CMake compiles it only with other options, or in another environment"
            return Built(None, reason, source.file, source.line)
        what = "does not compile its definition" if self._definitions else "compiles nothing"
        return Built(False, f"its CMake {what}", run.own.files[0], 1)

    def _should_compile_definition(self, configured: Configured, soc: str) -> bool:
        """Some builds give definitions to a program, so that they are not among the sources."""
        if not self._definitions or not configured.entry:
            return False
        named = [path for path in configured.own.paths if not path.pattern.startswith(ANYTHING)]
        if not configured.own.stops and any(
            path.matches(file) for path in named for file in self._definitions
        ):
            return False
        others = (each for each in self._runs.usual_operators() if each != self._directory)
        return any(
            source.path.endswith(DEFINITION_SUFFIX)
            for other in islice(others, _OPERATORS_TO_COMPARE)
            for source in self._runs.exactly(other, soc).sources
        )

    def _stop_for_this_soc(self, configured: Configured, socs: Iterable[str]) -> Problem | None:
        """An error that every SoC gets is about the SDK, which is not there."""
        if not configured.entry or configured.doubt:
            return None
        for stop in configured.own.stops:
            for soc in socs:
                other = self._runs.quickly(self._directory, soc)
                if other.entry and not other.own.calls("message"):
                    return stop
        return None

    def _under_other_inputs(self, soc: str, wanted: _Part) -> Built | None:
        for inputs, configured in self._runs.under_other_inputs(self._directory, soc):
            for taken in self._taken(configured):
                if taken.part < wanted:
                    continue
                if taken.doubt:
                    return Built(
                        None, f"that depends on an input: {taken.doubt.message}", *taken.place
                    )
                if inputs.device:
                    return Built(
                        None,
                        f"the build takes it for {inputs.device}, and not for every name of {soc}",
                        *taken.place,
                    )
        return None

    def _taken(self, configured: Configured) -> list[_Taken]:
        """The most comes first."""
        definitions = [source for source in configured.sources if source.path in self._definitions]
        around = configured.doubt if configured.entry else None
        taken = [
            _Taken(part, (source.file, source.line), source.doubt or around)
            for part, sources in (
                (_Part.KERNEL, kernels_among(configured.sources, self._layout, self._directory)),
                (_Part.DEFINITION, definitions),
            )
            for source in sources
        ]
        if configured.entry and _does_anything(configured):
            taken.append(_Taken(_Part.DIRECTORY, configured.entry, around))
        elif not configured.entry:  # A directory above may compile its host code.
            taken += [
                _Taken(_Part.DIRECTORY, (source.file, source.line), source.doubt)
                for source in configured.sources
            ]
        return taken

    def _most_for(self, socs: Iterable[str]) -> tuple[_Part, dict[str, tuple[str, int]]]:
        """The most that the build surely takes for any of the SoCs, and where for which of them."""
        by_part: dict[_Part, dict[str, tuple[str, int]]] = {_Part.NOTHING: {}}
        for soc in dict.fromkeys(socs):
            for taken in self._taken(self._runs.quickly(self._directory, soc)):
                if not taken.doubt:
                    by_part.setdefault(taken.part, {}).setdefault(soc, taken.place)
        return max(by_part), by_part[max(by_part)]

    def _may_choose_by_soc(self, soc: str) -> bool:
        written = self._runs.written(self._directory, soc)
        if written.own_inputs.intersection(SOC_VARIABLES):
            return True
        for call in written.macro_calls:
            may_choose = call.caller is None and call.keywords.isdisjoint(_ONLY_CHOOSING)
            if may_choose and self._runs.socs_compared(word.text for word in call.arguments):
                return True
        return bool(
            kernels_among(written.sources, self._layout, self._directory) or written.problems
        )

    def _never_taken(self, soc: str) -> Built:
        """No SoC has any of it with the default options."""
        directory = self._directory
        top = join(self._build.directory, CMAKE_FILE)
        if not self._runs.reaches_operators(soc, is_experimental(directory)):
            reason = f"with the default options the build's CMake enters no operator for {soc}"
            return Built(None, reason, top, 1)
        if self._runs.may_enter(directory):
            return Built(
                None, "the build enters it only with other options than the defaults", top, 1
            )
        code = list(self._layout.files(directory, NOT_BUILT, COMPILED))
        for path in self._runs.open_paths(directory):
            is_vague = path.pattern.startswith(ANYTHING) or path.command == "exists"
            if not is_vague and any(patterns.fits(file, path.pattern) for file in code):
                reason = f"the build names its files in {path.command}(), and may compile them"
                return Built(None, reason, path.file, path.line)
        files = self._layout.cmake_files_of(directory)
        if own := next(filter(self._layout.tree.has_entry, files), None):
            return Built(False, "no add_subdirectory() of the build reaches it", own, 1, True)
        reason = f"it has no {CMAKE_FILE}, so the build never enters it"
        return Built(False, reason, next(iter(self._definitions), directory), 1, True)


def _does_anything(configured: Configured) -> bool:
    """Whether it has sources, or its CMake does something that may hand them to other code."""
    own = configured.own
    handing_on = (own.macro_calls, own.undefined_calls, own.globs, own.calls(*_HANDING_ON))
    exports = any(call.is_exported for call in own.calls("set"))
    return bool(configured.sources) or any(handing_on) or exports


def _yes(taken: _Taken) -> Built:
    what = {
        _Part.KERNEL: "the build compiles its kernel",
        _Part.DEFINITION: "the build compiles its definition",
    }
    return Built(True, what.get(taken.part, "the build takes its sources"), *taken.place)
