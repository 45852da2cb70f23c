"""Finds the files of rule packs, and reads their rules."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from opscan.checks.finding import ERROR, WARNING, Rule
from opscan.config.schema import Table
from opscan.errors import OpscanError, unknown_name
from opscan.tree import Tree, patterns
from opscan.tree.disk import DiskTree
from opscan.tree.local import RULES_DIR, parse_toml, read_input, read_settings, real_path

FORMAT_VERSION = 1
BANNED = "banned-call"
PAIRED = "paired-calls"
UNIQUE = "unique-argument"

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


class PackRule(NamedTuple):
    rule: Rule
    kind: str
    calls: tuple[str, ...]
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    argument: int = 0  # counted from 1; 0 for none
    partners: tuple[str, ...] = ()
    partner_argument: int = 0
    both_ways: bool = False
    ignore_qualifier: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.calls, *self.partners)

    def applies_to(self, file: str) -> bool:
        if self.include and not patterns.matches(file, self.include):
            return False
        return not patterns.matches(file, self.exclude)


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


def load(files: Iterable[PackFile], taken: Iterable[str] = ()) -> list[PackRule]:
    """The rules of these packs. No two of them, and none of `taken`, may share a name."""
    rules: list[PackRule] = []
    names = set(taken)
    for file in {file.real_path: file for file in files}.values():
        top = Table(parse_toml(file.text, f"the pack {file.shown}"), file.shown)
        top.check_version(FORMAT_VERSION)
        exclude = top.paths("exclude")
        tables = top.tables("rules")
        top.finish()
        if not tables:
            raise OpscanError(f"the pack {file.shown} has no rules; begin each with [[rules]]")
        pack = os.path.basename(file.shown).removesuffix(".toml")
        for table in tables:
            pack_rule = _pack_rule(table, pack, exclude)
            name = pack_rule.rule.name
            if name in names:
                raise table.error("name", f"is {name}, which another rule has already")
            names.add(name)
            rules.append(pack_rule)
    return rules


def _description(table: Table, pack: str) -> Rule:
    name = table.required("name")
    if not _RULE_NAME.fullmatch(name):
        raise table.error("name", f"is {name!r}, but must be lower-case words joined by hyphens")
    severity = table.get("severity", ERROR)
    if severity not in (ERROR, WARNING):
        raise table.error("severity", f"is {severity!r}, but must be {ERROR} or {WARNING}")
    return Rule(
        name,
        severity,
        table.required("summary").strip(),
        why=table.get("why", "").strip(),
        example=table.get("example", "").strip(),
        remedy=table.required("remedy").strip(),
        pack=pack,
    )


def _pack_rule(table: Table, pack: str, excluded_by_pack: tuple[str, ...]) -> PackRule:
    description = _description(table, pack)
    kind = table.required("kind")
    if kind not in (BANNED, PAIRED, UNIQUE):
        raise table.error("kind", f"is {kind!r}, but must be {BANNED}, {PAIRED} or {UNIQUE}")
    rule = PackRule(
        description,
        kind,
        calls=_calls(table, "calls"),
        include=table.paths("include"),
        exclude=excluded_by_pack + table.paths("exclude"),
    )
    if kind != BANNED:
        rule = rule._replace(
            argument=_position(table, "argument", 1 if kind == UNIQUE else 0),
            ignore_qualifier=table.get("ignore-qualifier", False),
        )
    if kind == PAIRED:
        rule = rule._replace(
            partners=_calls(table, "partners"),
            partner_argument=_position(table, "partner-argument", rule.argument),
            both_ways=table.get("both-ways", False),
        )
        if rule.partner_argument and not rule.argument:
            raise table.error(
                "argument", "is missing, and partner-argument has nothing to be compared with"
            )
    table.finish()
    return rule


def _calls(table: Table, key: str) -> tuple[str, ...]:
    names = table.strings(key)
    if not names:
        raise table.error(key, "is missing")
    for name in names:
        if not _CALL_NAME.fullmatch(name):
            raise table.error(
                key, f"has {name!r}, which is not a name such as open, ns::open or .open"
            )
    return tuple(dict.fromkeys(names))


def _position(table: Table, key: str, default: int) -> int:
    position = table.get(key, default)
    if position < 1 and key in table:
        raise table.error(key, "must be 1 or more; the first argument is 1")
    return position
