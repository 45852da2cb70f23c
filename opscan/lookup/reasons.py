"""Why an answer is "no" or empty, and what the user can do about it."""

from collections.abc import Collection

from opscan.config import CONFIG_FILE, DEFAULT_BUILD_FILES
from opscan.definitions.operator import Operator, file_stem, snake_case
from opscan.definitions.uncounted import uncounted_definitions
from opscan.layout.directories import AI_CPU_DIR, OperatorDir
from opscan.lookup.soc_names import registered_as
from opscan.model import Repository
from opscan.tree import patterns


def why_not(repository: Repository, operator: Operator, socs: Collection[str]) -> str:
    """Why an operator supports none of the SoCs. The sentence begins with its name."""
    reason = _what_it_has(repository, operator, socs)
    return ". ".join(filter(None, [reason, why_expected(repository, operator, socs)]))


def why_expected(repository: Repository, operator: Operator, socs: Collection[str]) -> str | None:
    """A sentence on what makes people expect one of the SoCs, which the operator lacks."""
    from opscan.definitions.readme import read_product_table

    for soc in sorted(socs):
        if other := registered_as(operator, soc, repository.table):
            kind = "its old name" if repository.table.new_name(other.soc) else "the name"
            return (
                f"It registers this chip under {kind} {other.soc} ({other.file}:{other.line}); "
                f"the build compares names exactly, so {other.soc} is not {soc}"
            )
    readme = read_product_table(repository.tree, operator.directory)
    promised = sorted(readme.grants.keys() & socs)
    if not promised or operator.problems:
        return None
    has_ai_cpu = AI_CPU_DIR in repository.layout.parts_of(operator.directory)
    return (
        f"Its README has √ for {promised[0]} ({readme.file}:{readme.grants[promised[0]]}), "
        "but this repository registers no kernel for that chip; "
        + ("it has one for the AI CPU" if has_ai_cpu else "the CANN package may have one")
    )


def _what_it_has(repository: Repository, operator: Operator, socs: Collection[str]) -> str:
    if operator.registrations:
        return _registers_others(repository, operator, socs)
    if operator.declared_socs:
        declared = ", ".join(sorted(operator.declared_socs))
        return f"{operator.name} has only {declared} in [declared-socs] of {CONFIG_FILE}"
    if operator.built_socs:
        built = ", ".join(sorted(operator.built_socs))
        return (
            f"{operator.name} has no definition, and the build compiles its kernel only for {built}"
        )
    if operator.problems:
        return f"{operator.name} registers no SoC that opscan can be sure of"
    if operator.unknown_archs:
        return f"{operator.name} registers only archs that the SoC table lacks"
    advice = f"[declared-socs] in {CONFIG_FILE} can give the answer"
    if operator.has_definition:
        return f"{operator.name} has a definition that registers no SoC for the AI Core; {advice}"
    directory = OperatorDir(operator.directory, is_tentative=False)
    for uncounted in uncounted_definitions(repository.inventory, directory):
        if uncounted.is_suspect:
            return f"{operator.name} has no definition that counts: {uncounted.explanation}"
    return f"{operator.name} has no AI Core definition, so its source names no SoCs; {advice}"


def _registers_others(repository: Repository, operator: Operator, socs: Collection[str]) -> str:
    reason = f"{operator.name} registers only {', '.join(sorted(operator.socs))}"
    table = repository.table
    for registered in sorted(operator.socs):
        likeliest = table.suggest(registered)[:1]
        # `why_expected` tells of a name that is sure to mean the SoC.
        if not table.meant_by(registered) and likeliest and likeliest[0] in socs:
            return (
                f"{reason}; the build compares names exactly, so {registered} is not {likeliest[0]}"
            )
    return reason


def why_unknown(repository: Repository, name: str) -> str | None:
    """Why no operator has that name, if there is a trace of one."""
    if reason := repository.inventory.gaps.why_absent(name):
        return reason
    wanted = snake_case(name)
    # Looking at the names of files first spares reading them all for a mere typing error.
    if not any(file_stem(file) == wanted for file in repository.layout.all_files()):
        return None
    for uncounted in uncounted_definitions(repository.inventory):
        if file_stem(uncounted.file) == wanted:
            return uncounted.explanation
    return None


def unused_declarations(repository: Repository) -> list[str]:
    """The patterns of [declared-socs] that speak for no operator."""
    if not repository.config.declared_socs:
        return []
    paths = [
        operator.path for operator in repository.inventory.operators() if not operator.registrations
    ]
    unused = []
    for pattern in repository.config.declared_socs:
        if not any(patterns.matches(path, [pattern]) for path in paths):
            unused.append(pattern)
    return unused


def unused_patterns(repository: Repository) -> list[tuple[str, str]]:
    """The keys and patterns of opscan.toml that describe the model, and match no file."""
    config = repository.config
    given = [("operator-dirs", pattern) for pattern in config.layout.operator_dirs]
    given += [("groups", pattern) for pattern in config.layout.groups or ()]
    given += [("files", pattern) for build in config.builds for pattern in build.files or ()]
    if config.ci.build_files != DEFAULT_BUILD_FILES:
        given += [("build-files", pattern) for pattern in config.ci.build_files]
    missing = [(key, pattern) for key, pattern in given if not repository.tree.has_entry(pattern)]
    files = list(repository.layout.all_files()) if missing else []
    return [
        (key, pattern)
        for key, pattern in missing
        if not any(patterns.matches(file, [pattern]) for file in files)
        and not patterns.glob(repository.tree, pattern)
    ]
