import os
import re
from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.cmake import CMakeSyntaxError, Command, Invocation, Opaque, Word, commands, parse
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree import Tree, Unreadable

RULE = Rule(
    "unpaired-tiling-dir",
    WARNING,
    "Tiling for one arch is compiled by hand for every SoC.",
    why="""`target_sources` adds a file to the build for every SoC. Tiling that was written for one
    arch can then be chosen on another, and the kernel computes wrong results there. The rule is
    quiet in a build that has no tiling keys.""",
    example=(
        "target_sources(${OPHOST_NAME}_tiling_obj PRIVATE op_host/arch35/abs_tiling_arch35.cpp)"
    ),
    remedy="""Remove the call, and pair the directory with its SoCs in `add_modules_sources`:
    `COMPUTE_UNIT ascend950 TILING_DIR arch35`.""",
)

_ARCH_SOURCE = re.compile(
    r"""
    (?:^|/) (?P<directory>arch\d\w*) /
    .* \.cpp $                      # at any depth below it
    """,
    re.VERBOSE,
)
_ABOUT_SOCS = re.compile(
    r"""
    COMPUTE_UNIT | (?<![A-Z])(SOC|ARCH)     # in the name of a variable
    | ^ascend\d | ^dav_\d | ^kirin          # the name of a SoC or an arch
    """,
    re.VERBOSE | re.IGNORECASE,
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    tree = repository.tree
    for call in repository.cmake_of(directory.path).by_hand:
        if not call.arguments or _may_depend_on_soc(tree, call):
            continue
        target = "".join(_certain_texts(tree, call.arguments[0]))
        for argument in call.arguments[1:]:
            for source in _certain_texts(tree, argument):
                match = _ARCH_SOURCE.search(source)
                is_tiling = "tiling" in target or "tiling" in os.path.basename(source)
                if match and is_tiling and _may_have_keys(repository, directory):
                    yield _finding(call, match["directory"], directory)


def _may_have_keys(repository: Repository, directory: OperatorDir) -> bool:
    return repository.builds.of(directory.path).tiling.value in ("keys", None)


def _finding(call: Invocation, tiling_dir: str, directory: OperatorDir) -> Finding:
    message = (
        f"the tiling in {tiling_dir} is compiled for every SoC, "
        "and may be chosen on the wrong one; "
        f"remove it here, and pair {tiling_dir} with its SoCs through TILING_DIR"
    )
    return RULE.at(call.file, call.line, message, tiling_dir, directory.path)


def _certain_texts(tree: Tree, argument: Word | Opaque) -> tuple[str, ...]:
    """A word, or the patterns of a file(GLOB). What an if() chooses may well be chosen by SoC."""
    if isinstance(argument, Word):
        return (argument.text,)
    for command in commands(_commands_of(tree, argument.file), "file"):
        if command.line == argument.line and _texts(command)[:1] in (["GLOB"], ["GLOB_RECURSE"]):
            return argument.globs
    return ()


def _may_depend_on_soc(tree: Tree, call: Invocation) -> bool:
    """Whether a block around the call tests the SoC.

    A variable that the file sets itself may stand for the SoC too.
    """
    if not call.guards:
        return False
    own_variables = set()
    for command in commands(_commands_of(tree, call.file), "set", "list"):
        position = 0 if command.name == "set" else 1
        own_variables.update(_texts(command)[position : position + 1])
    tested = " ".join(text for guard in call.guards for text in _texts(guard))
    return any(
        _ABOUT_SOCS.search(word) or word in own_variables for word in re.findall(r"\w+", tested)
    )


def _texts(command: Command) -> list[str]:
    return [argument.text for argument in command.arguments]


def _commands_of(tree: Tree, file: str) -> list[Command]:
    try:
        return parse(tree.text(file))
    except (Unreadable, CMakeSyntaxError):  # malformed-file reports it
        return []
