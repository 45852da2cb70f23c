"""opscan.toml. docs/configuration.md describes each key."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from opscan.config.schema import Table, clean_pattern
from opscan.tree import Tree
from opscan.tree.local import parse_toml, read_settings

CONFIG_FILE = "opscan.toml"
FORMAT_VERSION = 1

PinnedGroups = tuple[tuple[str, ...], ...]


class CiConfig(NamedTuple):
    default_soc: str
    socs: tuple[str, ...]
    base: str
    fallback_operator: str
    experimental_fallback_operator: str
    pinned_groups: Mapping[str, PinnedGroups]  # by SoC, or "default"
    build_files: tuple[str, ...]
    documentation: tuple[str, ...]


class CheckConfig(NamedTuple):
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    exclude: tuple[str, ...]
    per_path_ignore: Mapping[str, tuple[str, ...]]
    packs: tuple[str, ...]
    baseline: str
    strict: bool


class Config(NamedTuple):
    archs: Mapping[str, tuple[str, ...]]
    extra_socs: tuple[str, ...]
    skip_dirs: tuple[str, ...]
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    undefines: tuple[str, ...]
    ci: CiConfig
    check: CheckConfig


def load_config(tree: Tree) -> Config:
    """The root's opscan.toml, or the defaults if it has none."""
    text = read_settings(tree, CONFIG_FILE, "the config") if tree.has_entry(CONFIG_FILE) else ""
    top = Table(parse_toml(text, f"the config {CONFIG_FILE}"), CONFIG_FILE)
    top.check_version(FORMAT_VERSION)
    config = Config(
        archs=_archs(top.table("archs")),
        extra_socs=top.strings("extra-socs"),
        skip_dirs=top.paths("skip-dirs"),
        include_dirs=top.paths("include-dirs"),
        defines=top.strings("defines"),
        undefines=top.strings("undefines"),
        ci=_ci(top.table("ci")),
        check=_check(top.table("check")),
    )
    top.finish()
    return config


def _archs(table: Table) -> dict[str, tuple[str, ...]]:
    archs: dict[str, tuple[str, ...]] = {}
    for arch in table:
        if not re.fullmatch(r"dav_\w+", arch.lower()):
            raise table.error(arch, "is not the name of an arch, such as dav_3510")
        socs = tuple(soc.lower() for soc in table.strings(arch))
        for other, taken in archs.items():
            if shared := set(socs) & set(taken):
                raise table.error(arch, f"has {min(shared)}, which {other} has too; a SoC has one arch")
        archs[arch.lower()] = socs
    return archs


def _ci(table: Table) -> CiConfig:
    pinned = table.table("pinned-groups")
    ci = CiConfig(
        default_soc=table.get("default-soc", "ascend910b"),
        socs=table.strings("socs", ("ascend910b", "ascend950")),
        base=table.get("base", ""),
        fallback_operator=table.get("fallback-operator", "is_finite"),
        experimental_fallback_operator=table.get("experimental-fallback-operator", "acos"),
        pinned_groups={soc: _groups(pinned, soc) for soc in pinned},
        build_files=table.paths("build-files", ("cmake", "build.sh", "CMakeLists.txt")),
        documentation=table.paths("documentation", ("*.md", "*.rst", "**/docs")),
    )
    table.finish()
    return ci


def _groups(table: Table, soc: str) -> PinnedGroups:
    groups: list[Any] = table.get(soc, [])
    if not all(isinstance(group, list) and all(isinstance(name, str) for name in group) for group in groups):
        raise table.error(soc, 'must be a list of lists of operator names, such as [["sort"], ["top_k", "cumsum"]]')
    return tuple(map(tuple, groups))


def _check(table: Table) -> CheckConfig:
    per_path = table.table("per-path-ignore")
    check = CheckConfig(
        select=table.strings("select"),
        ignore=table.strings("ignore"),
        exclude=table.paths("exclude"),
        per_path_ignore={clean_pattern(pattern): per_path.strings(pattern) for pattern in per_path},
        packs=table.strings("packs"),
        baseline=table.get("baseline", ""),
        strict=table.get("strict", False),
    )
    table.finish()
    return check
