"""Finds the files of rule packs, and reads their rules."""

import os
import re
from collections.abc import Iterable, Sized
from typing import Annotated, Literal, NamedTuple

from opscan.checks.finding import Rule
from opscan.config import schema
from opscan.config.values import Patterns, Strings, version_up_to
from opscan.errors import OpscanError, unknown_name
from opscan.tree import Tree, patterns
from opscan.tree.disk import DiskTree
from opscan.tree.local import RULES_DIR, parse_toml, read_input, read_settings, real_path

FORMAT_VERSION = 1
BANNED = "banned-call"
PAIRED = "paired-calls"
UNIQUE = "unique-argument"

_ONLY_FOR_KINDS = {
    "argument": (PAIRED, UNIQUE),
    "ignore_qualifier": (PAIRED, UNIQUE),
    "partners": (PAIRED,),
    "partner_argument": (PAIRED,),
    "both_ways": (PAIRED,),
}
_NOT_A_PACK = "socs.toml"
_RULE_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_CALL_NAME = re.compile(
    r"""
    ( \.                        # a method
    | ([A-Za-z_]\w*::)*         # or a function, with its namespaces
    )
    [A-Za-z_]\w*
    """,
    re.VERBOSE,
)


def _rule_name(name: str) -> str:
    if not _RULE_NAME.fullmatch(name):
        raise ValueError(f"is {name!r}, but must be lower-case words joined by hyphens")
    return name


def _call_names(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if not _CALL_NAME.fullmatch(name):
            raise ValueError(f"has {name!r}, which is not a name such as open, ns::open or .open")
    return tuple(dict.fromkeys(names))


def _not_empty(value: Sized) -> Sized:
    if not value:
        raise ValueError("is empty")
    return value


def _position(position: int) -> int:
    if position < 1:
        raise ValueError("must be 1 or more; the first argument is 1")
    return position


class PackRule(NamedTuple):
    """One [[rules]] table."""

    name: Annotated[str, _rule_name]
    kind: Literal["banned-call", "paired-calls", "unique-argument"]
    calls: Annotated[Strings, _not_empty, _call_names]
    summary: Annotated[str, _not_empty, str.strip]
    remedy: Annotated[str, _not_empty, str.strip]
    severity: Literal["error", "warning"] = "error"
    why: Annotated[str, str.strip] = ""
    example: Annotated[str, str.strip] = ""
    include: Patterns = ()
    exclude: Patterns = ()
    argument: Annotated[int, _position] = 0  # counted from 1; 0 for none
    partners: Annotated[Strings, _not_empty, _call_names] = ()
    partner_argument: Annotated[int, _position] = 0
    both_ways: bool = False
    ignore_qualifier: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.calls, *self.partners)

    def applies_to(self, file: str) -> bool:
        if self.include and not patterns.matches(file, self.include):
            return False
        return not patterns.matches(file, self.exclude)

    def description(self, pack: str = "") -> Rule:
        return Rule(
            self.name, self.severity, self.summary, self.why, self.example, self.remedy, pack=pack
        )


def _fitted_to_kind(rule: PackRule) -> PackRule:
    """Refuses the keys that the rule's kind has no use for, and fills in its defaults."""
    for field, kinds in _ONLY_FOR_KINDS.items():
        if getattr(rule, field) and rule.kind not in kinds:
            raise ValueError(f"has {field.replace('_', '-')}, which {rule.kind} does not take")
    if rule.kind == PAIRED and not rule.partners:
        raise ValueError(f"is {PAIRED}, but partners is missing")
    if rule.partner_argument and not rule.argument:
        raise ValueError("has partner-argument, but no argument to compare it with")
    if rule.kind == UNIQUE:
        return rule._replace(argument=rule.argument or 1)
    return rule._replace(partner_argument=rule.partner_argument or rule.argument)


class _Pack(NamedTuple):
    version: Annotated[int, version_up_to(FORMAT_VERSION)] = 1
    exclude: Patterns = ()
    rules: tuple[Annotated[PackRule, _fitted_to_kind], ...] = ()


class PackFile(NamedTuple):
    shown: str  # as messages name it
    real_path: str
    text: str


def shipped() -> list[str]:
    files = DiskTree(RULES_DIR).entries(".").files
    return sorted(
        file.removesuffix(".toml")
        for file in files
        if file.endswith(".toml") and file != _NOT_A_PACK
    )


def locate(typed: str, tree: Tree, start: str) -> PackFile:
    """Finds the file of a pack.

    A path starts at `start`, or else at the root. A name is looked up in the tree's rules/, and
    then among the shipped packs.
    """
    is_path = typed.endswith(".toml") or "/" in typed
    if is_path and start != tree.root and DiskTree(start).exists(os.path.relpath(typed)):
        return _from_disk(os.path.join(start, typed))
    path = tree.from_root(typed if is_path else f"rules/{typed}.toml")
    if is_path or tree.is_file(path):
        resolved = tree.absolute(tree.resolve(path))
        return PackFile(tree.absolute(path), resolved, read_settings(tree, path, "the pack"))
    if typed not in shipped():
        advice = (
            f"The shipped packs are {', '.join(shipped())}; "
            "for your own, give the path of its .toml file."
        )
        raise unknown_name("pack", typed, shipped(), advice)
    return shipped_file(typed)


def shipped_file(name: str) -> PackFile:
    return _from_disk(os.path.join(RULES_DIR, f"{name}.toml"))


def _from_disk(path: str) -> PackFile:
    return PackFile(path, real_path(path), read_input(path, "the pack"))


def load(files: Iterable[PackFile], taken: Iterable[str] = ()) -> dict[Rule, PackRule]:
    """The rules of these packs, by description. No two, and none of `taken`, may share a name."""
    rules = {}
    names = set(taken)
    for file in {file.real_path: file for file in files}.values():
        pack = schema.read(_Pack, parse_toml(file.text, f"the pack {file.shown}"), file.shown)
        if not pack.rules:
            raise OpscanError(f"the pack {file.shown} has no rules; begin each with [[rules]]")
        pack_name = os.path.basename(file.shown).removesuffix(".toml")
        for number, rule in enumerate(pack.rules, 1):
            if rule.name in names:
                raise OpscanError(
                    f"{file.shown}: rules[{number}].name is {rule.name}, "
                    "which another rule has already"
                )
            names.add(rule.name)
            rules[rule.description(pack_name)] = rule._replace(exclude=pack.exclude + rule.exclude)
    return rules
