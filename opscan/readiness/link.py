"""Checks that the library of definitions, which the SDK's op_build loads, is given opbase."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.facts import Call
from opscan.builds.reading import Reading
from opscan.cpp.opdef import sdk
from opscan.model import Repository
from opscan.readiness.needs import Gap, Need, Question
from opscan.tree.paths import parent
from opscan.tree.patterns import ANYTHING

LINK = Question("link", "the library of definitions links opbase")

_OBJECTS = "opbase_util_objs"  # opbase, where the build compiles it from source
_LIBRARY = "ops_base"  # opbase, as the SDK installs it
_HELPER = "op_arch_helper"
_SDK_GENERATOR = "npu_op_code_gen"  # the SDK's function that compiles the library and runs op_build
_USUAL_TARGET = "gen_op_host_"

_RUNS_OP_BUILD = re.compile(r"\bop_build\b|OP_BUILD_TOOL")
_TARGET_FILE = re.compile(r"\$<TARGET_FILE:([^>]+)>")
# These name a target without taking on its include directories and libraries.
_ONLY_NAMED = re.compile(rf"\$<TARGET_(?:OBJECTS|EXISTS):{_OBJECTS}>")
_HAS_CODE = re.compile(rf"{_OBJECTS}|{_HELPER}\.cpp|(?<![^\W_])(?:l|lib)?{_LIBRARY}\b")
_HAS_HEADERS = re.compile(r"\bOPBASE_(?:INC|SOURCE)\w*|\b(?:opbase|ops-base)/(?:include|pkg_inc)")
_SDK_HEADERS = "pkg_inc"  # the directory in which the SDK installs opbase's headers

_RUNNING = ("add_custom_command", "add_custom_target", "execute_process")
_PROPERTIES = ("set_target_properties", "set_property")
_LINKING = ("add_library", "target_sources", "target_link_", "link_libraries", *_PROPERTIES)
_INCLUDING = ("target_include_", "target_compile_options", "include_directories", *_PROPERTIES)
_FOR_ALL_TARGETS = ("link_libraries", "include_directories")


class _Library(NamedTuple):
    """A library of definitions, and all that the build may give to its compiler and its linker."""

    call: Call  # the command that makes it
    name: str  # as it is written there
    linked: str
    included: str
    doubt: str | None = None  # why it may be given more


def check_link(repository: Repository, build: Build) -> Need:
    readings = [build.runs.open_top]
    libraries = _libraries(readings)
    if not libraries:
        # A flat project compiles its definitions in their own directory.
        paths = [directory.path for directory in repository.layout.walk()]
        below_top = [path for path in paths if parent(path) == build.directory != path]
        own = [path for path in below_top if repository.builds.of(path) is build]
        readings += map(build.runs.open_in_full, own)
        libraries = _libraries(readings)
    if not libraries:
        return LINK.unknown("no CMake file of the build makes a library for op_build")
    opbase = _OpbaseNames.of(_calls(readings))
    gaps: dict[tuple[str, int], Gap] = {}  # One command may make several libraries.
    for library in libraries:
        if gap := _gap_of(library, opbase):
            gaps.setdefault((gap.file, gap.line), gap)
    if not gaps:
        return LINK.ready(f"opbase is linked into {_listed(library.name for library in libraries)}")
    names = _listed(gap.subject for gap in gaps.values())
    return LINK.with_gaps([gaps[place] for place in sorted(gaps)], f"opbase is not seen in {names}")


def _calls(readings: Iterable[Reading]) -> list[Call]:
    return [call for reading in readings for call in reading.calls() if call.written]


def _libraries(readings: Sequence[Reading]) -> list[_Library]:
    calls = _calls(readings)
    undefined = [call for reading in readings for call in reading.calls_into_sdk]
    return [*_targets(calls, undefined), *_compiled_directly(calls)]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def _text(*calls: Call) -> str:
    """The arguments as they are written and as they expand. A variable's name may tell more."""
    return " ".join(
        text
        for call in calls
        for text in (*call.written, *call.inputs, *(word.text for word in call.arguments))
    )


def _targets(calls: Sequence[Call], undefined: Sequence[Call]) -> Iterator[_Library]:
    loaded = set()
    for call in calls:
        text = _text(call) if call.name in _RUNNING else ""
        if _RUNS_OP_BUILD.search(text) and "--aicpu" not in text:
            loaded.update(_TARGET_FILE.findall(text))
    for call in calls:
        for target in _targets_of(call) if call.name == "add_library" else ():
            if target in loaded or target.startswith(_USUAL_TARGET):
                yield _read_target(call, target, calls, undefined)


def _targets_of(call: Call) -> list[str]:
    words = (word.text for word in call.arguments)
    if call.name in _PROPERTIES:
        return list(takewhile(lambda text: not text.startswith("PROPERT"), words))
    return [word.text for word in call.arguments[:1]]


def _read_target(
    making: Call, target: str, calls: Sequence[Call], undefined: Sequence[Call]
) -> _Library:
    own = [call for call in calls if target in _targets_of(call) or call.name in _FOR_ALL_TARGETS]
    lists = [call for call in own if call.name == "target_link_libraries"]
    # A library that it links may pass on more.
    others = set(re.findall(r"[\w.+-]+", _ONLY_NAMED.sub("", _text(*lists))))
    others &= {name for call in calls if call.name == "add_library" for name in _targets_of(call)}
    passed_on = [
        call
        for call in calls
        if others.intersection(_targets_of(call))
        if any(word in _text(call) for word in ("PUBLIC", "INTERFACE", "IMPORTED"))
    ]
    linked, included = (
        _text(*(call for call in (*own, *passed_on) if call.name.startswith(kinds)))
        for kinds in (_LINKING, _INCLUDING)
    )
    for call in calls:
        if call.name == "find_library" and f"${{{call.written[0]}}}" in linked:
            linked += " " + _text(call)
    doubts = [
        *(_unset(name) for call in lists for name in sorted(call.inputs)),
        *(
            f"it is given to {call.name}(), which no file of the build defines"
            for call in undefined
            if target in _targets_of(call)
        ),
        *(
            f"only a configure can tell what {call.file}:{call.line} links"
            for call in lists
            if any(word.text == ANYTHING for word in call.arguments)
        ),
    ]
    return _Library(making, making.written[0], linked, included, next(iter(doubts), None))


def _unset(variable: str) -> str:
    return f"it links ${{{variable}}}, which no file of the build sets"


def _compiled_directly(calls: Sequence[Call]) -> Iterator[_Library]:
    """Yield the libraries that are compiled during the configure, and so are no targets."""
    # Definitions for the AI CPU register no SoC, and have a library of their own.
    for_ai_cpu = {id(call.caller or call) for call in calls if "--aicpu" in call.written}
    for call in calls:
        outer = call.caller or call
        if _compiles_definitions(call) and id(outer) not in for_ai_cpu:
            options = re.findall(r"LINK_OPTIONS (.*?)(?: [A-Z_]+ |$)", " ".join(call.written))
            unset = (name for name in sorted(call.inputs) if f"${{{name}}}" in " ".join(options))
            doubt = next(map(_unset, unset), None)
            yield _Library(call, f"{outer.name}()", _text(call), _text(call), doubt)


def _compiles_definitions(call: Call) -> bool:
    if call.name == "execute_process":
        return "-shared" in call.written and "-lregister" in call.written
    return call.name == _SDK_GENERATOR


class _OpbaseNames(NamedTuple):
    """How this build reaches opbase, so that the lines to add use names that it has."""

    has_source: bool  # the build fetches opbase's source
    has_sdk_path: bool
    has_include_variable: bool
    mentions_helper: bool

    @property
    def is_installed(self) -> bool:
        """Whether the build takes opbase from the SDK, and so has no objects of it to link."""
        return self.has_sdk_path and not self.has_source

    @classmethod
    def of(cls, calls: Sequence[Call]) -> "_OpbaseNames":
        written = (text for call in calls if call.name != "message" for text in call.written)
        words = set(re.findall(r"\w+", " ".join(written)))
        has_objects = any(
            call.name == "add_library" and _OBJECTS in _targets_of(call) for call in calls
        )
        return cls(
            has_source=has_objects or "OPBASE_SOURCE_PATH" in words,
            has_sdk_path="ASCEND_CANN_PACKAGE_PATH" in words,
            has_include_variable="OPBASE_INC_DIRS" in words,
            mentions_helper=_HELPER in words,
        )


def _gap_of(library: _Library, opbase: _OpbaseNames) -> Gap | None:
    linked = library.linked
    if opbase.is_installed:
        linked = linked.replace(_OBJECTS, "")
    lacks_code = not _HAS_CODE.search(linked)
    lacks_headers = not _HAS_HEADERS.search(library.included)
    if not opbase.has_source and _SDK_HEADERS in library.included:
        lacks_headers = False
    if lacks_code:
        lack = f"does not link opbase, so op_build stops on the undefined symbol {sdk.BY_ARCH}"
    elif lacks_headers:
        lack = f"lacks opbase's include directories, so {_HELPER}.h is not found"
    else:
        return None

    call = library.call
    if call.name == "add_library":
        what, where = library.name, "below this command"
        code, headers = _target_lines(library.name, opbase)
    else:
        what, where = f"the library that this {call.name}() compiles", "to its arguments"
        code, headers = _argument_lines(call, opbase)
    lines = [
        line for line, is_lacking in ((code, lacks_code), (headers, lacks_headers)) if is_lacking
    ]
    message = f"{what} {lack}; add {where}"
    gap = Gap(call.file, call.line, message, tuple(lines), library.name)

    if library.doubt:
        doubt = library.doubt
    elif lacks_code and _OBJECTS in library.linked:
        doubt = f"no file of the build defines {_OBJECTS}"
    elif lacks_code and opbase.mentions_helper:
        doubt = f"the build mentions {_HELPER}, in a way that opscan does not follow"
    elif not lacks_code and call.name == _SDK_GENERATOR:
        doubt = f"{_SDK_GENERATOR}() adds include directories of its own, which depend on the SDK"
    else:
        return gap
    message = f"{what} may lack opbase: {doubt}. If it does, add {where}"
    return gap._replace(message=message, is_certain=False)


def _target_lines(target: str, opbase: _OpbaseNames) -> tuple[str, str]:
    """Return the line that gives a target opbase's code, and the one for its headers."""
    code, headers = _OBJECTS, "${OPBASE_INC_DIRS}"
    if opbase.is_installed:
        code = f"-L${{ASCEND_CANN_PACKAGE_PATH}}/lib64 -l{_LIBRARY}"
        if not opbase.has_include_variable:
            headers = f"${{ASCEND_CANN_PACKAGE_PATH}}/{_SDK_HEADERS}"
    return (
        f"target_link_libraries({target} PRIVATE {code})",
        f"target_include_directories({target} PRIVATE {headers})",
    )


def _argument_lines(call: Call, opbase: _OpbaseNames) -> tuple[str, str]:
    """The same for a command that compiles by itself. No target is built yet when it runs."""
    if opbase.has_source:
        keyword, code = "SRC", f"${{OPBASE_SOURCE_PATH}}/src/op_common/op_host/util/{_HELPER}.cpp"
        headers = "-I${OPBASE_SOURCE_PATH}/include"
    else:
        keyword, code = "LINK_OPTIONS", f"-l{_LIBRARY}"
        sdk_path = "${ASCEND_CANN_PACKAGE_PATH}"
        # The SDK's CMake sets that variable. A build that works without it may have another.
        if call.name != _SDK_GENERATOR and not opbase.has_sdk_path:
            sdk_path = "$ENV{ASCEND_HOME_PATH}"
        headers = f"-I{sdk_path}/{_SDK_HEADERS}"
    if call.name == _SDK_GENERATOR:
        return f"{keyword} {code}", f"COMPILE_OPTIONS {headers}"
    return code, headers
