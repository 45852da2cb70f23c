"""Finds the text searches for AddConfig with which a build and its CI decide what to build."""

import ast
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from opscan import shell
from opscan.builds.build import Build
from opscan.builds.conventions import SUPPORT_CHECK
from opscan.cmake import CMAKE_FILE, CMakeSyntaxError, Command, in_blocks, parse
from opscan.cmake.bodies import Body, bodies_in, with_callees
from opscan.cpp.opdef import sdk
from opscan.model import Repository
from opscan.readiness.needs import Gap, Need, Question
from opscan.tree.paths import join, stem
from opscan.tree.roles import ANY_TESTS, FETCHED_DIR

SEARCHES = Question("searches", f"the searches know {sdk.BY_ARCH}")

_TOOLS_DIR = "tools"  # People may run these by hand, so a search there need not drop anything.
_SCRIPT_DIRS = ("scripts", "cmake", _TOOLS_DIR, "ci", ".ci", ".gitcode", ".github")
_SCRIPT_SUFFIXES = (".py", ".sh", ".yml", ".yaml")  # The steps of a workflow are shell code.
_NOT_RUN_BY_BUILDS = ANY_TESTS | {"template", FETCHED_DIR}
_OPSCAN_MODULE = "Opscan"

_OLD_CALL = re.compile(rf"{sdk.BY_NAME}(?!\w)")
_NEW_CALL = re.compile(
    rf"""
      {sdk.BY_ARCH.removeprefix(sdk.BY_NAME)}                    # also in `AddConfig(ByArch)?`
    | {sdk.BY_NAME} (?: \\+w | \[ [\w:\[\]-]+ \] ) \\* [*+]     # any longer name: `AddConfig\w*`
    """,
    re.VERBOSE,
)
_CMAKE_MATCHING = re.compile(r"\b(?:e?grep|REGEX +MATCH\w*|STRINGS|MATCHES|FIND)\b")
_SHELL_SEARCHERS = frozenset({"grep", "egrep", "rg", "awk"})
_SHELL_TEST = re.compile(r"\[\[.*(?:=~|== *\*)")
_REFERENCE = re.compile(r"\$\{([\w.+-]+)\}")
_LOADS_SCRIPT = re.compile(r"^[ \t]*(?:from|import|source|\.)[ \t].*", re.MULTILINE)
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


def check_searches(repository: Repository, build: Build) -> Need:
    scripts = _scripts(repository, build)
    cmake_files = _cmake_files(repository, build)
    if not scripts and not cmake_files:
        return SEARCHES.unknown("the build has no CMake files and no scripts in this tree")
    gaps = [*_cmake_gaps(build, cmake_files), *_script_gaps(build, scripts)]
    if not gaps:
        return SEARCHES.ready(f"no CMake file or script searches for {sdk.BY_NAME} alone")
    names = ", ".join(dict.fromkeys(gap.subject for gap in gaps))
    return SEARCHES.with_gaps(gaps, f"only {sdk.BY_NAME} is searched for in {names}")


def _gap(file: str, line: int, name: str, remedy: _Remedy) -> Gap:
    return Gap(file, line, f"{name} {_CONSEQUENCE}; {remedy.advice}", remedy.lines, subject=name)


def _cmake_files(repository: Repository, build: Build) -> list[str]:
    files = list(build.files.cmake)
    for name in sorted(repository.layout.entries(build.directory)[0]):
        directory = join(build.directory, name)
        file = join(directory, CMAKE_FILE)
        is_own = repository.builds.of(directory) is build
        if is_own and not repository.layout.is_skipped(directory) and repository.tree.is_file(file):
            files.append(file)
    return list(dict.fromkeys([*files, *build.runs.open_top.files]))


def _cmake_gaps(build: Build, files: Sequence[str]) -> Iterator[Gap]:
    """The files are searched as they are written, because a run may miss a search.

    It does so if only an operator calls the function, or if the file is a script for `cmake -P`.
    """
    if not any(sdk.BY_NAME in build.files.text(file) for file in files):
        return
    bodies: list[Body] = []
    for file in files:
        with suppress(CMakeSyntaxError):  # then no build reads it
            bodies += bodies_in(file, in_blocks(parse(build.files.text(file))))
    values: dict[str, str] = {}
    for command in (command for body in bodies for command in body.commands):
        if command.name in ("set", "list") and len(command.arguments) > 1:
            name = command.arguments[command.name == "list"].text
            values[name] = f"{values.get(name, '')} {_text(command)}"

    def has(pattern: re.Pattern[str], command: Command) -> bool:
        """Whether the command may be given such text, also through a variable."""
        text = _text(command)
        given = [text, *(values.get(name, "") for name in _REFERENCE.findall(text))]
        return command.name != "message" and bool(pattern.search(" ".join(given)))

    for body in bodies:
        searches = [
            command
            for command in body.commands
            if body.name == SUPPORT_CHECK or _CMAKE_MATCHING.search(_text(command))
            if has(_OLD_CALL, command)
        ]
        if not searches:
            continue
        callees = with_callees((command.name for command in body.commands), bodies)
        reached = [body, *(other for other in bodies if other.name in callees)]
        if any(has(_NEW_CALL, command) for each in reached for command in each.commands):
            continue
        if body.name != SUPPORT_CHECK:
            name = body.name or os.path.basename(body.file)
            yield _gap(body.file, searches[0].line, name, _ASK_OPSCAN)
        elif not _is_overridden(body, build):
            yield _gap(body.file, body.line, body.name, _LOAD_OPSCAN)


def _text(command: Command) -> str:
    return " ".join(argument.text for argument in command.arguments)


def _is_overridden(search: Body, build: Build) -> bool:
    """Whether Opscan.cmake is loaded, and not before the function. The later definition wins."""
    is_loaded = False
    for call in build.runs.open_top.calls("include"):
        names = [os.path.basename(word.text).removesuffix(".cmake") for word in call.arguments]
        is_before = call.file == search.file and call.line < search.line
        if is_before or os.path.basename(search.file).removesuffix(".cmake") in names:
            is_loaded = False
        elif _OPSCAN_MODULE in names:
            is_loaded = True
    return is_loaded


def _scripts(repository: Repository, build: Build) -> list[str]:
    layout = repository.layout
    tops = {build.directory}
    # The CI scripts at the root serve this build, unless they have a build of operators there.
    if repository.builds.of(".").own_tiling.value not in ("keys", "table"):
        tops.add(".")
    files = list(build.files.scripts)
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

    knowing = {stem(file) for file, script in scripts.items() if script.knows_new_call}
    for file, script in scripts.items():
        loaded = re.findall(r"[\w-]+", " ".join(_LOADS_SCRIPT.findall(build.files.text(file))))
        if script.search_lines and not script.knows_new_call and knowing.isdisjoint(loaded):
            name = os.path.basename(file)
            remedy = _REMEDY_BY_SCRIPT.get(name, _ASK_OPSCAN)
            gap = _gap(file, min(script.search_lines), name, remedy)
            yield gap._replace(is_certain=_TOOLS_DIR not in file.split("/"))


def _read_shell(text: str) -> _Script:
    script = shell.parse(text)
    used = [word for assignment in script.assignments for word in assignment.words]
    patterns = [word for word in used if _is_search_pattern(word.text)]
    for command in script.commands:
        texts = {os.path.basename(word.text) for word in command.words}
        if texts & _SHELL_SEARCHERS or texts >= {"sed", "-n"}:
            patterns += command.words
        if command.words[0].text not in ("echo", "printf") or " " not in command.words[-1].text:
            used += command.words
    # A test is no command, and after a syntax error the commands may be wrong.
    comments = {comment.line: comment.text for comment in script.comments}
    for number, line in enumerate(text.split("\n"), 1):
        code = shell.Word(line.rstrip("\r").removesuffix(comments.get(number, "")), number)
        if _SHELL_TEST.search(code.text) or (script.errors and "grep " in code.text):
            patterns.append(code)
            used.append(code)
    search_lines = [word.line for word in patterns if _OLD_CALL.search(word.text)]
    return _Script(search_lines, any(_NEW_CALL.search(word.text) for word in used))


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
