"""Finds the text searches for AddConfig with which a build and its CI decide what to build."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from opscan.builds.build import Build
from opscan.builds.files import SHELL_COMMENT
from opscan.cpp.opdef import sdk
from opscan.model import Repository
from opscan.readiness.cmake_index import CMakeIndex, Entry
from opscan.readiness.needs import Gap, Need, Question
from opscan.tree.paths import join

SEARCHES = Question("searches", f"the searches know {sdk.BY_ARCH}")

_TOOLS_DIR = "tools"  # People may run these by hand, so a search there need not drop anything.
_SCRIPT_DIRS = ("scripts", "cmake", _TOOLS_DIR, "ci", ".ci", ".gitcode", ".github")
_SCRIPT_SUFFIXES = (".py", ".sh", ".yml", ".yaml")  # The steps of a workflow are shell code.
_NOT_RUN_BY_BUILDS = frozenset({"test", "tests", "template", "third_party"})
_CMAKE_SEARCH = "check_op_supported"
_OPSCAN_MODULE = ("Opscan", "Opscan.cmake")

_OLD_CALL = re.compile(rf"{sdk.BY_NAME}(?!\w)")
_NEW_CALL = re.compile(
    rf"""
      {sdk.BY_ARCH.removeprefix(sdk.BY_NAME)}                    # also in `AddConfig(ByArch)?`
    | {sdk.BY_NAME} (?: \\+w | \[ [\w:\[\]-]+ \] ) \\* [*+]     # any longer name: `AddConfig\w*`
    """,
    re.VERBOSE,
)
_CMAKE_MATCHING = re.compile(r"\b(?:e?grep|REGEX +MATCH\w*|STRINGS|MATCHES|FIND)\b")
_SHELL_MATCHING = re.compile(r"\b(?:e?grep|rg|awk|sed +-n)\b|=~|== *\*|^\s*(?:local +)?\w+=\S+$")
_LOADS_SCRIPT = re.compile(r"^[ \t]*(?:from|import|source|\.)[ \t].*", re.MULTILINE)
_SHELL_MESSAGE = re.compile(r"^[ \t]*(?:echo|printf)(?:[ \t]+[^|\s]+){3,}[ \t]*$", re.MULTILINE)
_WRITING_METHODS = frozenset({"replace", "sub", "subn", "write"})
_PRINTING = frozenset({"print", "debug", "info", "warning", "error"})

_CONSEQUENCE = (
    f"searches for {sdk.BY_NAME} alone, so an operator that calls {sdk.BY_ARCH} is skipped"
)


class _Remedy(NamedTuple):
    advice: str
    lines: tuple[str, ...]


_LOAD_OPSCAN = _Remedy(
    "replace the whole function with these lines, which load Opscan.cmake",
    (
        "execute_process(COMMAND opscan cmake --module-path "
        "OUTPUT_VARIABLE OPSCAN_MODULES OUTPUT_STRIP_TRAILING_WHITESPACE)",
        'list(APPEND CMAKE_MODULE_PATH "${OPSCAN_MODULES}")',
        "include(Opscan)",
    ),
)
_ASK_OPSCAN = _Remedy(
    "replace the search with the exit code of",
    ("opscan supports --soc SOC OPERATOR",),
)
# The scripts for which opscan has a replacement of the same name.
_REMEDY_BY_SCRIPT = {
    "gen_ci_cmd.py": _Remedy("delete the script, and give its flags to", ("opscan gen-ci-cmd",)),
    "gen_ops_soc.py": _Remedy(
        "move any pinned groups to opscan.toml, and replace the script's content with",
        ("from opscan.gen_ops_soc import main",),
    ),
}


def check_searches(repository: Repository, build: Build, index: CMakeIndex) -> Need:
    scripts = _scripts(repository, build)
    if not scripts and not index.files:
        return SEARCHES.unknown("the build has no CMake files and no scripts in this tree")
    gaps = [*_cmake_gaps(build, index), *_script_gaps(build, scripts)]
    if not gaps:
        return SEARCHES.ready(f"no CMake file or script searches for {sdk.BY_NAME} alone")
    names = ", ".join(dict.fromkeys(gap.subject for gap in gaps))
    return SEARCHES.with_gaps(gaps, f"only {sdk.BY_NAME} is searched for in {names}")


def _gap(file: str, line: int, name: str, remedy: _Remedy) -> Gap:
    return Gap(file, line, f"{name} {_CONSEQUENCE}; {remedy.advice}", remedy.lines, subject=name)


def _cmake_gaps(build: Build, index: CMakeIndex) -> Iterator[Gap]:
    reported = set()
    for entry in index.entries:
        if not _is_cmake_search(entry, index) or (entry.file, entry.function) in reported:
            continue
        reported.add((entry.file, entry.function))
        context = index.expand(other.text for other in _context_of(entry, index))
        if _NEW_CALL.search(context.text):
            continue
        if entry.function is None or entry.function_name != _CMAKE_SEARCH:
            name = entry.function_name or os.path.basename(entry.file)
            yield _gap(entry.file, entry.command.line, name, _ASK_OPSCAN)
        elif not _is_overridden(entry, build, index):
            yield _gap(entry.file, entry.function.line, _CMAKE_SEARCH, _LOAD_OPSCAN)


def _is_cmake_search(entry: Entry, index: CMakeIndex) -> bool:
    if entry.name == "message":
        return False
    if not _CMAKE_MATCHING.search(entry.text):
        return entry.function_name == _CMAKE_SEARCH and bool(_OLD_CALL.search(entry.text))
    # The pattern may stand in a variable.
    return any(_OLD_CALL.search(text) for text in (entry.text, *index.values_in(entry)))


def _context_of(search: Entry, index: CMakeIndex) -> list[Entry]:
    """Return the commands that may look for the new call beside this search."""
    if search.function_name:
        context = index.reached_from(search.function_name)
    else:
        context = [entry for entry in index.entries if entry.file == search.file]
    return [entry for entry in context if entry.name != "message"]


def _is_overridden(search: Entry, build: Build, index: CMakeIndex) -> bool:
    """Whether Opscan.cmake is loaded, and not before the function. The later definition wins."""
    loads = [
        entry
        for entry in index.calls("include")
        if os.path.basename(entry.arguments[0]) in _OPSCAN_MODULE
    ]
    if not loads:
        return False
    for start in (build.files.top, search.file):
        order = _in_running_order(start, index, set())
        positions = [order.index(load) for load in loads if load in order]
        if positions and search in order:
            return max(positions) > order.index(search)
    return True


def _in_running_order(file: str, index: CMakeIndex, seen: set[str]) -> list[Entry]:
    """Return the commands of a file, with those of each included file in its place."""
    seen.add(file)
    order = []
    for entry in index.entries:
        if entry.file != file:
            continue
        order.append(entry)
        if entry.name == "include" and entry.arguments:
            name = os.path.basename(entry.arguments[0]).removesuffix(".cmake") + ".cmake"
            for included in index.files:
                if os.path.basename(included) == name and included not in seen:
                    order += _in_running_order(included, index, seen)
    return order


def _scripts(repository: Repository, build: Build) -> list[str]:
    layout = repository.layout
    tops = {build.directory}
    # The CI scripts at the root serve this build, unless they have a build of operators there.
    if repository.builds.of(".").own_tiling.value not in ("keys", "table"):
        tops.add(".")
    files = list(build.scripts)
    for top in tops:
        files += [join(top, name) for name in layout.entries(top)[1]]
        for name in _SCRIPT_DIRS:
            files += layout.files(join(top, name), _NOT_RUN_BY_BUILDS)
    scripts = {file for file in files if file.endswith(_SCRIPT_SUFFIXES)}
    return sorted(file for file in scripts if not os.path.basename(file).startswith("test_"))


class _Script(NamedTuple):
    """What a script that mentions the SDK's calls does with them."""

    search_lines: list[int]
    knows_new_call: bool


def _script_gaps(build: Build, files: list[str]) -> Iterator[Gap]:
    scripts = {}
    for file in files:
        text = build.files.text(file)
        if sdk.BY_NAME not in text:
            continue
        try:
            scripts[file] = _read_python(text) if file.endswith(".py") else _read_shell(text)
        except (SyntaxError, ValueError, RecursionError):
            message = f"this script mentions {sdk.BY_NAME}, and cannot be read as Python"
            yield Gap(file, 1, message, subject=os.path.basename(file), is_certain=False)

    knowing = {_stem(file) for file, script in scripts.items() if script.knows_new_call}
    for file, script in scripts.items():
        loaded = re.findall(r"[\w-]+", " ".join(_LOADS_SCRIPT.findall(build.files.text(file))))
        if script.search_lines and not script.knows_new_call and knowing.isdisjoint(loaded):
            name = os.path.basename(file)
            remedy = _REMEDY_BY_SCRIPT.get(name, _ASK_OPSCAN)
            gap = _gap(file, min(script.search_lines), name, remedy)
            yield gap._replace(is_certain=_TOOLS_DIR not in file.split("/"))


def _stem(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0]


def _read_shell(text: str) -> _Script:
    code = SHELL_COMMENT.sub("", text)
    search_lines = []
    statement = ""
    for number, line in enumerate(code.split("\n"), 1):
        statement += line
        if _OLD_CALL.search(line) and _SHELL_MATCHING.search(statement):
            search_lines.append(number)
        if not line.endswith("\\"):
            statement = ""
    return _Script(search_lines, bool(_NEW_CALL.search(_SHELL_MESSAGE.sub("", code))))


def _read_python(text: str) -> _Script:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the script's own escapes, which are not our matter
        module = ast.parse(text.encode("utf-8", "replace"))
    strings = list(_strings_in(module))
    search_lines = [line for line, string in strings if _is_search_pattern(string)]
    return _Script(search_lines, any(_NEW_CALL.search(string) for _, string in strings))


def _strings_in(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Yield each string with its line, except docstrings and those that are written or printed."""
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.Call(func=ast.Attribute(attr=method)) if method in _WRITING_METHODS:
            return
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments) if (
            name in _PRINTING
        ):
            # What is printed may still be the result of a search.
            for argument in arguments:
                if not isinstance(argument, ast.Constant | ast.JoinedStr):
                    yield from _strings_in(argument)
        case ast.Constant(value=str(string)):
            yield node.lineno, string
        case ast.JoinedStr(values=parts):
            yield node.lineno, "".join(string for part in parts for _, string in _strings_in(part))
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings_in(child)


def _is_search_pattern(string: str) -> bool:
    """A whole C++ statement is a template for new files, and words with spaces are a message."""
    call = _OLD_CALL.search(string)
    if call is None or ";" in string[call.end() :]:
        return False
    return " " not in string or "grep" in string or string.startswith("\\", call.end())
