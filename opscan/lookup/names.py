"""The operators that a person means by a name, a path, a type, a group or an aclnn function."""

import re
from collections.abc import Iterable, Sequence

from opscan.definitions.emptiness import require_operators
from opscan.definitions.operator import Operator, snake_case
from opscan.errors import OpscanError, unknown_name
from opscan.layout.directories import OperatorDir
from opscan.lookup import aclnn
from opscan.lookup.reasons import why_unknown
from opscan.model import Repository
from opscan.tree.paths import is_within

_SEPARATOR = re.compile(r"[,;，；]")


def split_names(repository: Repository, arguments: Iterable[str]) -> list[str]:
    """The names in the arguments, each once. A path that exists is never split."""
    names = []
    for argument in arguments:
        parts = [part.strip() for part in _SEPARATOR.split(argument)]
        if not any(parts) or (parts != [argument] and repository.layout.locate(argument)):
            names.append(argument)
        else:
            names += filter(None, parts)
    return list(dict.fromkeys(names))


def lookup(
    repository: Repository,
    text: str,
    experimental: bool,
    among: Sequence[OperatorDir] | None = None,
) -> list[Operator]:
    """The operators that a name, path, type, group or function stands for. There may be none.

    `among` has the only directories in which a name is looked for.
    """
    if not text:
        return []
    if is_path(text):
        return _at_path(repository, text)
    require_operators(repository.inventory, experimental)
    if among is None:
        among = repository.inventory.directories(experimental)
    function = aclnn.function_meant(text)
    if function and (found := aclnn.operators_with(repository, function, among)):
        return found
    return (
        _of_type_at_a_glance(repository, text, among)
        or _named(repository, text, among)
        or _by_other_name(repository, text, among)
        or _at_path(repository, text)
    )


def find(repository: Repository, text: str, experimental: bool) -> list[Operator]:
    """Like `lookup`, but raises OpscanError if there are none."""
    found = lookup(repository, text, experimental)
    if not found:
        require_operators(repository.inventory, experimental)
        raise _unknown(repository, text, experimental)
    directories = {operator.directory for operator in found}
    is_flat_project = len(found) > 1 and len(directories) == 1
    if is_flat_project and is_path(text):
        path = repository.layout.locate(text)
        if not any(
            operator.path == path or operator.is_defined_in(path or "") for operator in found
        ):
            names = ", ".join(operator.name for operator in found)
            raise OpscanError(f"{text} has several operators; name one of {names}")
    return found


def find_all(
    repository: Repository, arguments: Iterable[str], experimental: bool
) -> dict[str, list[Operator]]:
    """Like `find`, by each name in the arguments. One argument may hold several."""
    return {
        name: find(repository, name, experimental) for name in split_names(repository, arguments)
    }


def lookup_in_both_trees(repository: Repository, text: str) -> list[Operator]:
    return lookup(repository, text, experimental=False) + lookup(
        repository, text, experimental=True
    )


def _named(repository: Repository, name: str, directories: Sequence[OperatorDir]) -> list[Operator]:
    """The operators of exactly that name. Flat projects may have several."""
    inventory = repository.inventory
    found = []
    for directory in directories:
        if directory.name == name:
            found += [owner for owner in inventory.owners_of(directory) if owner.name == name]
    return found or [
        operator for operator in inventory.operators_of(directories) if operator.name == name
    ]


def is_path(text: str) -> bool:
    return "/" in text or "\\" in text or text in (".", "..")


def _of_type_at_a_glance(
    repository: Repository, text: str, among: Sequence[OperatorDir]
) -> list[Operator]:
    """Finds a type that is its directory's name in camel case, without a full scan."""
    if text.islower():
        return []
    name = snake_case(text)
    directories = [directory for directory in among if directory.name == name]
    return [
        operator
        for operator in repository.inventory.operators_of(directories)
        if text in operator.types
    ]


def _by_other_name(
    repository: Repository, text: str, among: Sequence[OperatorDir]
) -> list[Operator]:
    """By type, or by the name that the build takes."""
    operators = repository.inventory.operators_of(among)
    if of_type := [operator for operator in operators if text in operator.types]:
        return of_type
    # The build's name is that of a directory on the way to the operator.
    candidates = [operator for operator in operators if text in operator.directory.split("/")]
    return _defined_ones(
        [operator for operator in candidates if repository.name_of(operator) == text]
    )


def _at_path(repository: Repository, text: str) -> list[Operator]:
    path = repository.layout.locate(text)
    if path is None:
        return []
    directory = repository.inventory.directory_of(path, in_skipped=True)
    if directory is None:
        return _of_group_at(repository, path)
    if not is_path(text) and directory.path != path:
        return []
    operators = repository.inventory.owners_of(directory)
    return [operator for operator in operators if operator.is_defined_in(path)] or operators


def _of_group_at(repository: Repository, path: str) -> list[Operator]:
    """The operators of the group, or of the versions, whose directory is or holds the path."""
    members = []
    for directory in repository.inventory.directories():
        shared = repository.builds.shared_directory(directory.path)
        if shared is not None and is_within(path, shared):
            members.append(directory)
    return _defined_ones(repository.inventory.operators_of(members))


def _defined_ones(members: list[Operator]) -> list[Operator]:
    """A member of a group that has no definition is code that the others share."""
    return [operator for operator in members if operator.has_definition] or members


def _unknown(repository: Repository, text: str, experimental: bool) -> OpscanError:
    if not is_path(text) and lookup(repository, text, not experimental):
        advice = "add --experimental"
        if experimental:
            advice = "leave out --experimental"
        return OpscanError(
            f"operator {text!r} is only in the other tree; {advice}, or give its path"
        )
    if reason := why_unknown(repository, aclnn.type_of(text)):
        return OpscanError(f"unknown operator {text!r}: {reason}")
    if below := _operators_below(repository, text):
        advice = f"name one, such as {below[0]}"
        return OpscanError(
            f"unknown operator {text!r}: that directory contains operators; {advice}"
        )
    if is_path(text):
        return unknown_name(
            "operator",
            text,
            [directory.path for directory in repository.inventory.directories()],
        )
    if " " in text and (functions := aclnn.functions_in(text)):
        return OpscanError(
            f"unknown operator {text!r}. Type each name as its own argument, "
            f"with no other words: {' '.join(functions)}"
        )
    operators = repository.inventory.operators_of(repository.inventory.directories(experimental))
    known = [operator.name for operator in operators]
    if not text.islower():
        known += [type_name for operator in operators for type_name in operator.types]
    function = aclnn.function_meant(text)
    for operator in operators if function else ():
        if function in {aclnn.PREFIX + type_name for type_name in operator.types}:
            others = aclnn.functions_of(repository, operator)
            return OpscanError(
                f"unknown operator {text!r}: no header declares that function, "
                f"and the build does not generate it for {operator.name}. "
                f"Did you mean {', '.join([operator.name, *others])}?"
            )
    if text.lower().startswith(aclnn.PREFIX):
        text = function or text
        known = [aclnn.PREFIX + name for each in operators for name in each.types] + known
        known += aclnn.written_functions(repository, experimental)
    # The name may have been typed in other letter case.
    meant = {aclnn.bare(text), aclnn.bare(text).removeprefix(aclnn.PREFIX)}
    if same := sorted({name for name in known if aclnn.bare(name) in meant}):
        return OpscanError(f"unknown operator {text!r}. Did you mean {', '.join(same)}?")
    return unknown_name("operator", text, known)


def _operators_below(repository: Repository, text: str) -> list[str]:
    path = repository.layout.locate(text) if text else None
    paths = [directory.path for directory in repository.inventory.directories()]
    return [below for below in paths if path is not None and is_within(below, path)]
