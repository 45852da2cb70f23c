"""Checks that the library of definitions, which the SDK's op_build loads, is given opbase."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.readiness.cmake_index import CMakeIndex, Entry
from opscan.readiness.needs import Gap, Need, Question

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

_PROPERTIES = ("set_target_properties", "set_property")
_LINKING = (
    "add_library",
    "target_sources",
    "target_link_libraries",
    "target_link_options",
    *_PROPERTIES,
)
_INCLUDING = ("target_include_directories", "target_compile_options", *_PROPERTIES)
# CMake's own commands that may name a target first, beside those that begin with `target_`.
_OF_CMAKE = frozenset(
    {"add_library", "add_dependencies", "set_target_properties", "set", "if", "elseif", "message"}
)


class _Library(NamedTuple):
    """A library of definitions, and all that the build may give to its compiler and its linker."""

    entry: Entry  # the command that makes it
    name: str
    linked: str
    included: str
    unset: set[str]  # variables among its libraries that only a configure knows
    unseen_calls: tuple[str, ...] = ()  # functions from outside the tree that are given the target


def check_link(index: CMakeIndex) -> Need:
    libraries = [*_targets(index), *_compiled_directly(index)]
    # Some builds still hold a function for this that nothing calls.
    libraries = [library for library in libraries if index.is_reached(library.entry)] or libraries
    if not libraries:
        return LINK.unknown("no CMake file of the build makes a library for op_build")
    opbase = _OpbaseNames.of(index)
    gaps = [gap for library in libraries if (gap := _gap_of(library, opbase))]
    if not gaps:
        return LINK.ready(f"opbase is linked into {_listed(library.name for library in libraries)}")
    return LINK.with_gaps(gaps, f"opbase is not seen in {_listed(gap.subject for gap in gaps)}")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def _targets(index: CMakeIndex) -> Iterator[_Library]:
    loaded = set()
    for entry in index.calls("add_custom_command", "add_custom_target", "execute_process"):
        if _RUNS_OP_BUILD.search(entry.text) and not _is_for_ai_cpu(entry, index):
            loaded.update(_TARGET_FILE.findall(entry.text))
    for entry in index.calls("add_library"):
        name = entry.arguments[0]
        meanings = {name, *index.meanings(entry, name)}
        if any(meaning in loaded or meaning.startswith(_USUAL_TARGET) for meaning in meanings):
            yield _read_target(entry, name, index)


def _read_target(entry: Entry, name: str, index: CMakeIndex) -> _Library:
    linking = _settings(name, _LINKING, index) + index.calls("link_libraries")
    including = _settings(name, _INCLUDING, index) + index.calls("include_directories")
    library_lists = [setting for setting in linking if setting.name == "target_link_libraries"]
    libraries = index.expand(text for setting in library_lists for text in setting.arguments[1:])
    # A library that it links may pass on more.
    targets = {target.arguments[0] for target in index.calls("add_library")} - {name}
    whole = _ONLY_NAMED.sub("", libraries.text)
    for target in sorted(targets.intersection(re.findall(r"[\w.+-]+", whole))):
        linking += filter(_is_passed_on, _settings(target, _LINKING, index))
        including += filter(_is_passed_on, _settings(target, _INCLUDING, index))
    linked = index.expand(setting.text for setting in linking).text
    included = index.expand(setting.text for setting in including).text
    return _Library(entry, name, linked, included, libraries.unset, _unseen_calls(name, index))


def _unseen_calls(target: str, index: CMakeIndex) -> tuple[str, ...]:
    names = {entry.name for entry in index.entries if entry.arguments[:1] == [target]}
    others = [name for name in sorted(names - _OF_CMAKE) if not name.startswith("target_")]
    return tuple(name for name in others if not index.defines(name))


def _settings(target: str, commands: Iterable[str], index: CMakeIndex) -> list[Entry]:
    """Return those of the commands that may be about the target."""
    found = []
    for entry in index.calls(*commands):
        written = _targets_set_by(entry)
        names = {*written, *(name for text in written for name in index.meanings(entry, text))}
        if any(_may_name(name, target) or _may_name(target, name) for name in names):
            found.append(entry)
    return found


def _targets_set_by(entry: Entry) -> list[str]:
    if entry.name not in _PROPERTIES:
        return entry.arguments[:1]
    return list(takewhile(lambda word: not word.startswith("PROPERT"), entry.arguments))


def _may_name(written: str, target: str) -> bool:
    """Whether a name such as `lib_${KIND}` may come out as the target.

    A bare variable tells nothing.
    """
    pattern = re.sub(r"\$\{\w+\}", "*", written)
    return written == target or (bool(pattern.strip("*_")) and fnmatchcase(target, pattern))


def _is_passed_on(setting: Entry) -> bool:
    return any(word in setting.text for word in ("PUBLIC", "INTERFACE", "IMPORTED"))


def _compiled_directly(index: CMakeIndex) -> Iterator[_Library]:
    """Yield the libraries that are compiled during the configure, and so are no targets."""
    compiling = index.calls(_SDK_GENERATOR)
    for entry in index.calls("execute_process"):
        if "-shared" in entry.arguments and "-lregister" in entry.arguments:
            compiling.append(entry)
    for entry in compiling:
        if not _is_for_ai_cpu(entry, index):
            given = index.expand(entry.arguments).text
            link_options = re.findall(r"LINK_OPTIONS (.*?)(?: [A-Z_]+ |$)", entry.text)
            name = entry.function_name or entry.name
            yield _Library(entry, f"{name}()", given, given, index.expand(link_options).unset)


def _is_for_ai_cpu(entry: Entry, index: CMakeIndex) -> bool:
    """Definitions for the AI CPU register no SoC, and have a library of their own."""
    neighbours = index.body(entry.function_name) if entry.function_name else [entry]
    return any("--aicpu" in neighbour.arguments for neighbour in neighbours)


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
    def of(cls, index: CMakeIndex) -> "_OpbaseNames":
        text = " ".join(entry.text for entry in index.entries if entry.name != "message")
        words = set(re.findall(r"\w+", text))
        has_objects = any(entry.arguments[0] == _OBJECTS for entry in index.calls("add_library"))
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

    entry = library.entry
    if entry.name == "add_library":
        what, where = library.name, "below this command"
        code, headers = _target_lines(library.name, opbase)
    else:
        what, where = f"the library that this {entry.name}() compiles", "to its arguments"
        code, headers = _argument_lines(entry, opbase)
    lines = [
        line for line, is_lacking in ((code, lacks_code), (headers, lacks_headers)) if is_lacking
    ]
    gap = Gap(
        entry.file,
        entry.command.line,
        f"{what} {lack}; add {where}",
        tuple(lines),
        library.name,
    )

    if library.unset:
        doubt = f"it links ${{{min(library.unset)}}}, which no file of the build sets"
    elif library.unseen_calls:
        doubt = f"it is given to {library.unseen_calls[0]}(), which no file of the build defines"
    elif lacks_code and _OBJECTS in library.linked:
        doubt = f"no file of the build defines {_OBJECTS}"
    elif lacks_code and opbase.mentions_helper:
        doubt = f"the build mentions {_HELPER}, in a way that opscan does not follow"
    elif not lacks_code and entry.name == _SDK_GENERATOR:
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


def _argument_lines(entry: Entry, opbase: _OpbaseNames) -> tuple[str, str]:
    """The same for a command that compiles by itself. No target is built yet when it runs."""
    if opbase.has_source:
        keyword, code = "SRC", f"${{OPBASE_SOURCE_PATH}}/src/op_common/op_host/util/{_HELPER}.cpp"
        headers = "-I${OPBASE_SOURCE_PATH}/include"
    else:
        keyword, code = "LINK_OPTIONS", f"-l{_LIBRARY}"
        sdk_path = "${ASCEND_CANN_PACKAGE_PATH}"
        # The SDK's CMake sets that variable. A build that works without it may have another.
        if entry.name != _SDK_GENERATOR and not opbase.has_sdk_path:
            sdk_path = "$ENV{ASCEND_HOME_PATH}"
        headers = f"-I{sdk_path}/{_SDK_HEADERS}"
    if entry.name == _SDK_GENERATOR:
        return f"{keyword} {code}", f"COMPILE_OPTIONS {headers}"
    return code, headers
