"""What the files of a build say about how it works. Each function answers one question.

To recognise a further convention, add a pattern and a function here, and a property to `Build`.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from opscan.builds.files import BuildFiles, Fact, Mention
from opscan.builds.macros import Macros
from opscan.cmake import Command, commands

# The variable through which build.sh hands the names after --ops= to CMake.
NAMES_VARIABLE = "ASCEND_OP_NAME"

_SUPPORT_CHECK = "check_op_supported"
_ARGUMENTS_WITHOUT_DIRECTORY = 3
_CALLS_SUPPORT_CHECK = re.compile(rf"\b{_SUPPORT_CHECK}\b", re.IGNORECASE)
_READS_NAMES = re.compile(rf"\b{NAMES_VARIABLE}\b")
_DEFINITION_BY_NAME = re.compile(r"\$\{\w*name\w*\}_def\.cpp", re.IGNORECASE)
_CATEGORY_MODULE = re.compile(r"\$\{\w+\}\.common\b")
_EXTENSION_GLOB = re.compile(r"\$\{MODULE_EXT\}/\S{0,256}_def")
_EXTENSION = re.compile(r"\bMODULE_EXT\b")
_BINARY_CONFIG_FILE = re.compile(r"_binary\.json")
_BINARY_CONFIG = re.compile(r"binary[._]json", re.IGNORECASE)
_RUNS_DEFINITIONS = re.compile(r"/op_build\b")
_SDK_TOOLS = re.compile(
    r"""
      \bnpu_op_(?:package|code_gen)\s*\(   # the SDK's own CMake for operator packages
    | /op_build\b                          # the program that runs the definitions
    | \bascendc_library\s*\(               # kernels that are launched directly
    | \bascendc_kernel_cmake\b             # the directory that defines ascendc_library
    """,
    re.VERBOSE,
)
_SHELL_LIST = re.compile(
    r"""
    ^ [ \t]* \w+ \+?=
    (?: \( [^()]* \)                   # an array
      | " \w+ (?: [;,] \w* )+ "        # a string of several names
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
# Older builds take the names after -n or --op-name.
_PASSES_NAMES = re.compile(
    r"""(?:--ops=|\.sh[ \t][^\n]{0,200}?(?<!\S)(?:-n|--op-name)[ \t]+)["']?\$"""
)


def uses_sdk_tools(files: BuildFiles) -> Mention | None:
    """Where the build hands its sources to the SDK."""
    return files.first(_SDK_TOOLS)


def names(files: BuildFiles) -> Fact[str | None]:
    """Whether --ops= takes the name of an operator's directory."""
    if mention := files.first(_READS_NAMES):
        return mention.tells("directory")
    return Fact(None)


def finds_definition_by_directory(files: BuildFiles) -> Fact[bool | None]:
    """Whether the build skips an operator that has no `<directory>_def.cpp`."""
    if mention := files.first(_DEFINITION_BY_NAME) or files.first(_CALLS_SUPPORT_CHECK):
        return mention.tells(True)
    if files.top in files.cmake and not files.problems:
        return Fact(False, files.top)
    return Fact(None)


def reads_binary_configs(files: BuildFiles) -> Mention | None:
    """Where the build looks for an operator's `<name>_binary.json`."""
    return files.first(_BINARY_CONFIG_FILE, [*files.cmake, *files.scripts])


def has_category_modules(files: BuildFiles) -> Fact[bool]:
    """Whether `<category>/common` is built under the name `<category>.common`."""
    if mention := files.first(_CATEGORY_MODULE):
        return mention.tells(True)
    return Fact(False)


def module_ext(files: BuildFiles, macros: Macros) -> Fact[str | None]:
    """Whether MODULE_EXT answers check_op_supported alone, or only adds definitions."""
    for check in macros.named(_SUPPORT_CHECK):
        if command := check.mentions(_EXTENSION):
            return Fact("replaces", check.file, command.line)
        if mention := files.first(_EXTENSION):
            return mention.tells("adds")
        return Fact("adds", check.file, check.line)
    # A build that has adopted opscan no longer defines the function, but still has its glob.
    # Where extensions replace the answer, their names differ from that of the definition itself.
    if mention := files.first(_EXTENSION_GLOB):
        if mention.text.endswith("_*_def"):
            return mention.tells("replaces")
        return mention.tells("adds")
    # Only the form of the function that takes the operator's directory ever read MODULE_EXT.
    for file in _files_with(files, _CALLS_SUPPORT_CHECK):
        for call in commands(files.commands(file), _SUPPORT_CHECK):
            if len(call.arguments) == _ARGUMENTS_WITHOUT_DIRECTORY:
                return Fact("adds", file, call.line)
    return Fact(None)


def builds_for_soc(files: BuildFiles, operator_names: Collection[str]) -> Fact[str | None]:
    """What decides that an operator is built for a SoC."""
    if mention := _list_of_operators(files, operator_names):
        return mention.tells("listed")
    exempting = None
    for file in _files_with(files, _CALLS_SUPPORT_CHECK):
        for call, conditions in _with_conditions(files.commands(file)):
            if call.name != _SUPPORT_CHECK:
                continue
            tests = [test for test in conditions if _has_argument(test, _BINARY_CONFIG)]
            if not tests:
                return Fact("registered", file, call.line)
            exempting = exempting or Fact[str | None](
                "registered-or-configured", file, tests[0].line
            )
    if exempting:
        return exempting
    # The build compiles kernels for what op_build writes down, which is what the definitions
    # register.
    if mention := files.first(_RUNS_DEFINITIONS):
        return mention.tells("registered")
    if mention := uses_sdk_tools(files):
        return mention.tells("all")
    return Fact(None)


def _list_of_operators(files: BuildFiles, operator_names: Collection[str]) -> Mention | None:
    """A list of operators in a script that passes a variable as the names to build."""
    for script in files.scripts:
        if not files.first(_PASSES_NAMES, [script]):
            continue
        for array in files.mentions(_SHELL_LIST, [script]):
            words = re.findall(r"\w+", array.text.partition("=")[2])
            known = [word for word in words if word in operator_names]
            if len(known) * 2 > len(words):
                return array
    return None


def _files_with(files: BuildFiles, pattern: re.Pattern[str]) -> list[str]:
    return list(dict.fromkeys(mention.file for mention in files.mentions(pattern)))


def _has_argument(command: Command, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(argument.text) for argument in command.arguments)


def _with_conditions(parsed: Sequence[Command]) -> Iterator[tuple[Command, tuple[Command, ...]]]:
    """Each command, with the if() commands of the blocks that it stands in."""
    conditions: list[Command] = []
    for command in parsed:
        if command.name == "if":
            conditions.append(command)
        elif command.name == "endif" and conditions:
            conditions.pop()
        else:
            yield command, tuple(conditions)
