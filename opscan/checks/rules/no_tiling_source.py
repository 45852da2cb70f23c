import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from opscan.builds.facts import Call
from opscan.builds.keys import BY_ARCH, BY_SOC, TILING_DIR, keyed_calls
from opscan.builds.reading import Reading
from opscan.builds.tiling_sources import FOR_ALL_SOCS, is_tiling, tiling_files
from opscan.checks.finding import ERROR, Finding, Rule
from opscan.checks.own_cmake import OwnCMake, own_cmake
from opscan.facts import Problem
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.socs import SocTable
from opscan.tree.paths import is_within

RULE = Rule(
    "no-tiling-source",
    ERROR,
    "The build compiles no tiling for a registered SoC.",
    why="""Tiling in a subdirectory of `op_host/` is compiled only for the SoCs that the build pairs
    with that directory, by the operator's keys or by one table for the whole build. For any other
    SoC the operator still builds, and fails when it is run. An operator that has no tiling of its
    own, or calls no macro of the build that adds tiling, is not checked.""",
    example="""# The definition registers ascend950 and ascend910b.
# The only tiling is in op_host/arch35/.
add_all_modules_sources(OPTYPE abs ACLNNTYPE aclnn COMPUTE_UNIT ascend950 TILING_DIR arch35)""",
    remedy="""Add the SoC to the keys, and its directory at the same position of `TILING_DIR`. In a
    build with one table, put tiling into the directory that the table gives. If the operator does
    not run on that SoC, remove the registration.""",
)

_TILING_SOURCE = "*_tiling*.cpp"


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    cmake = own_cmake(repository, directory)
    for operator in repository.inventory.operators_in(directory):
        if operator.is_flat or not operator.registrations:
            continue
        for soc in sorted(operator.socs):
            if lacks_tiling(repository, directory, soc):
                choices = " or ".join(_choices(repository, directory))
                file, line, cause = _cause(cmake, soc, choices, repository.table)
                message = (
                    f"{soc} is registered, but the build compiles no tiling for it, as {cause}"
                )
                yield RULE.at(file, line, message, soc, operator.path)


def may_lack_tiling(repository: Repository, directory: OperatorDir, soc: str) -> bool:
    """Whether the operator has tiling for some SoCs, and a run finds none for this one."""
    cmake = own_cmake(repository, directory)
    choices = _choices(repository, directory)
    if not choices or cmake.plain_directory(soc) in choices:
        return False
    tiling = cmake.tiling(soc)
    # What a macro has found, it may hand to a command that opscan does not know.
    if tiling.sources or set(choices).intersection(tiling.directories):
        return False
    return _adding_call(cmake.configured(soc).own) is not None


def lacks_tiling(repository: Repository, directory: OperatorDir, soc: str) -> bool:
    if not may_lack_tiling(repository, directory, soc):
        return False
    tiling = own_cmake(repository, directory).tiling(soc, is_exact=True)
    return not tiling.sources and not tiling.problems


@lru_cache(maxsize=1)  # It is asked for each SoC.
def _choices(repository: Repository, directory: OperatorDir) -> list[str]:
    """The directories with tiling. Empty if the operator has some that serves all SoCs."""
    host = repository.layout.host_dir(directory.path)
    choices = set()
    for file in tiling_files(repository.layout, directory.path):
        below, name = posixpath.split(file.removeprefix(host + "/"))
        if is_within(below, FOR_ALL_SOCS) and name.endswith(".cpp"):
            return []
        if fnmatchcase(name, _TILING_SOURCE):
            choices.add(below)
    return [] if "" in choices else sorted(choices)


def _adding_call(own: Reading) -> Call | None:
    """The operator's call of a macro that takes keys, or that looks for tiling."""
    for keyed in keyed_calls(own):
        return keyed.call
    for call in own.calls():
        is_search = call.name == "glob" and any(is_tiling(word.text) for word in call.arguments)
        if TILING_DIR in call.keywords or (is_search and call.caller):
            return call.origin
    return None


def _cause(cmake: OwnCMake, soc: str, choices: str, table: SocTable) -> Problem:
    """Why the SoC gets no tiling, at the place to change."""
    own = cmake.configured(soc).own
    call = _adding_call(own)
    assert call
    keyed = next(iter(keyed_calls(own)), None)
    keys, keyword = (keyed.keys, keyed.keyword) if keyed else ((), BY_SOC)
    unread = [key.text for key in keys if key.text in (soc, table.arch_of(soc))]
    picked = ", ".join(cmake.tiling(soc).directories)
    if picked and keys:
        cause = f"its {TILING_DIR} {picked} holds no {_TILING_SOURCE}; pair it with {choices}"
    elif picked:
        cause = (
            f"{call.name} picks {picked}, which holds no {_TILING_SOURCE}; "
            f"add tiling there, or make it pick {choices}"
        )
    elif soc not in table:
        cause = "no key names it; correct the SoC's name in the definition"
    elif not keys and TILING_DIR not in call.keywords:
        cause = f"{call.name} takes no keys and picks no directory; add the tiling in {choices}"
    elif unread:
        cause = (
            f"{call.name} does not read {unread[0]} under {keyword}; "
            f"write SoCs under {BY_SOC}, or archs under {BY_ARCH} if it takes that keyword"
        )
    else:
        cause = (
            f"no key names it; add it to {keyword}, and its directory ({choices}) to {TILING_DIR}"
        )
    place = keys[0] if keys else call.origin
    return Problem(place.file, place.line, cause)
