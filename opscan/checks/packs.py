"""Reads rule packs. docs/rule-packs.md describes the format."""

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
BANNED, PAIRED, UNIQUE = "banned-call", "paired-calls", "unique-argument"

_NOT_A_PACK = "socs.toml"
_CALL_NAME = re.compile(r"(\.|([A-Za-z_]\w*::)*)[A-Za-z_]\w*")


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
        return (not self.include or patterns.matches(file, self.include)) and not patterns.matches(file, self.exclude)


class PackFile(NamedTuple):
    shown: str  # as messages name it
    real_path: str
    text: str


def shipped() -> list[str]:
    files = DiskTree(RULES_DIR).entries(".").files
    return sorted(file.removesuffix(".toml") for file in files if file.endswith(".toml") and file != _NOT_A_PACK)


def locate(typed: str, tree: Tree, start: str) -> PackFile:
    """The file of a pack: a path from `start` or the root, else a name in the tree's rules/, else a shipped one."""
    is_path = typed.endswith(".toml") or "/" in typed
    if is_path and start != tree.root and DiskTree(start).exists(os.path.relpath(typed)):
        return _from_disk(os.path.join(start, typed))
    path = tree.from_root(typed if is_path else f"rules/{typed}.toml")
    if is_path or tree.is_file(path):
        real_path = tree.absolute(tree.resolve(path))
        return PackFile(tree.absolute(path), real_path, read_settings(tree, path, "the pack"))
    if typed not in shipped():
        advice = f"The shipped packs are {', '.join(shipped())}; for your own, give the path of its .toml file."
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
    for file, _, text in {each.real_path: each for each in files}.values():
        top = Table(parse_toml(text, f"the pack {file}"), file)
        top.check_version(FORMAT_VERSION)
        exclude, tables = top.paths("exclude"), top.tables("rules")
        top.finish()
        if not tables:
            raise OpscanError(f"the pack {file} has no rules; begin each with [[rules]]")
        for table in tables:
            rules.append(each := _rule(table, os.path.basename(file).removesuffix(".toml"), exclude))
            if each.rule.name in names:
                raise table.error("name", f"is {each.rule.name}, which another rule has already")
            names.add(each.rule.name)
    return rules


def _rule(table: Table, pack: str, exclude: tuple[str, ...]) -> PackRule:
    name, kind, severity = table.required("name"), table.required("kind"), table.get("severity", ERROR)
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise table.error("name", f"is {name!r}, but must be lower-case words joined by hyphens")
    if kind not in (BANNED, PAIRED, UNIQUE):
        raise table.error("kind", f"is {kind!r}, but must be {BANNED}, {PAIRED} or {UNIQUE}")
    if severity not in (ERROR, WARNING):
        raise table.error("severity", f"is {severity!r}, but must be {ERROR} or {WARNING}")
    texts = (table.required("summary"), table.get("why", ""), table.get("example", ""), table.required("remedy"))
    summary, why, example, remedy = (each.strip() for each in texts)
    described = Rule(name, severity, summary, why, example, remedy, pack)
    rule = PackRule(described, kind, _calls(table, "calls"), table.paths("include"), exclude + table.paths("exclude"))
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
            raise table.error("argument", "is missing, and partner-argument has nothing to be compared with")
    table.finish()
    return rule


def _calls(table: Table, key: str) -> tuple[str, ...]:
    names = table.strings(key)
    if not names:
        raise table.error(key, "is missing")
    for name in names:
        if not _CALL_NAME.fullmatch(name):
            raise table.error(key, f"has {name!r}, which is not a name such as open, ns::open or .open")
    return tuple(dict.fromkeys(names))


def _position(table: Table, key: str, default: int) -> int:
    if (position := table.get(key, default)) < 1 and key in table:
        raise table.error(key, "must be 1 or more; the first argument is 1")
    return position
