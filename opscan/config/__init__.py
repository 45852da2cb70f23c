"""opscan.toml. docs/configuration.md describes each key."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from opscan.config.builds import BuildConfig, LayoutConfig, read_builds, read_layout
from opscan.config.patterns import is_anchored
from opscan.config.schema import Table
from opscan.socs import canonical_name, is_arch_name
from opscan.tree import Tree
from opscan.tree.local import parse_toml, read_settings

CONFIG_FILE = "opscan.toml"
FORMAT_VERSION = 1
DEFAULT_BUILD_FILES = ("cmake", "build.sh", "CMakeLists.txt")

_SOC_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_BETWEEN_NAMES = re.compile(r"[,;，；、]|\s+(?=ascend|kirin|mc|\d)", re.IGNORECASE)

PinnedGroups = tuple[tuple[str, ...], ...]


class CiConfig(NamedTuple):
    default_soc: str
    socs: tuple[str, ...]
    base: str
    fallback_operator: str  # empty if it is not set
    experimental_fallback_operator: str
    pinned_groups: Mapping[str, PinnedGroups]  # by SoC, or "default"
    pinned_groups_on_top: bool
    list_files: tuple[str, ...]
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
    declared_socs: Mapping[str, tuple[str, ...]]  # by path pattern; the SoCs are as typed
    skip_dirs: tuple[str, ...]
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    undefines: tuple[str, ...]
    layout: LayoutConfig
    builds: tuple[BuildConfig, ...]
    ci: CiConfig
    check: CheckConfig


def load_config(tree: Tree) -> Config:
    """The root's opscan.toml, or the defaults if it has none."""
    text = read_settings(tree, CONFIG_FILE, "the config") if tree.has_entry(CONFIG_FILE) else ""
    top = Table(parse_toml(text, f"the config {CONFIG_FILE}"), CONFIG_FILE)
    top.check_version(FORMAT_VERSION)
    config = Config(
        archs=_archs(top.table("archs")),
        extra_socs=_soc_names(top, "extra-socs"),
        declared_socs=_declared_socs(top.table("declared-socs")),
        skip_dirs=_skip_dirs(top),
        include_dirs=top.directories("include-dirs"),
        defines=top.strings("defines"),
        undefines=top.strings("undefines"),
        layout=read_layout(top),
        builds=read_builds(top),
        ci=_ci(top.table("ci")),
        check=_check(top.table("check")),
    )
    top.finish()
    return config


def _split(written: tuple[str, ...]) -> tuple[str, ...]:
    """People also write several SoCs in one string."""
    names = (name.strip() for text in written for name in _BETWEEN_NAMES.split(text))
    return tuple(name for name in names if name)


def _soc_names(table: Table, key: str) -> tuple[str, ...]:
    """SoCs for the table, each understood as on the command line."""
    socs = []
    for typed in _split(table.strings(key)):
        soc = canonical_name(typed)
        if is_arch_name(soc) or not _SOC_NAME.fullmatch(soc):
            raise table.error(
                key, f"has {typed!r}, which is not the name of a SoC, such as ascend950"
            )
        socs.append(soc)
    return tuple(dict.fromkeys(socs))


def _declared_socs(table: Table) -> dict[str, tuple[str, ...]]:
    return {pattern: _split(socs) for pattern, socs in table.keyed_by_pattern().items()}


def _skip_dirs(top: Table) -> tuple[str, ...]:
    """A bare name matches at any depth, so one that was written from the root keeps its `./`."""
    patterns = []
    for written in top.strings("skip-dirs"):
        start = "./" if is_anchored(written) else ""
        patterns += [start + pattern for pattern in top.patterns_in("skip-dirs", written)]
    return tuple(patterns)


def _archs(table: Table) -> dict[str, tuple[str, ...]]:
    archs: dict[str, tuple[str, ...]] = {}
    for arch in table:
        if not re.fullmatch(r"dav_\w+", arch.lower()):
            raise table.error(arch, "is not the name of an arch, such as dav_3510")
        socs = _soc_names(table, arch)
        for other, taken in archs.items():
            if shared := set(socs) & set(taken):
                raise table.error(
                    arch, f"has {min(shared)}, which {other} has too; a SoC has one arch"
                )
        archs[arch.lower()] = socs
    return archs


def _ci(table: Table) -> CiConfig:
    pinned = table.table("pinned-groups")
    ci = CiConfig(
        default_soc=table.get("default-soc", "ascend910b"),
        socs=_split(table.strings("socs", ("ascend910b", "ascend950"))),
        base=table.get("base", ""),
        fallback_operator=table.get("fallback-operator", ""),
        experimental_fallback_operator=table.get("experimental-fallback-operator", ""),
        pinned_groups={soc: _groups(pinned, soc) for soc in pinned},
        pinned_groups_on_top=table.get("pinned-groups-on-top", False),
        list_files=table.paths("list-files"),
        build_files=table.paths("build-files", DEFAULT_BUILD_FILES),
        documentation=table.paths("documentation", ("*.md", "*.rst", "**/docs")),
    )
    table.finish()
    return ci


def _groups(table: Table, soc: str) -> PinnedGroups:
    groups: list[Any] = table.get(soc, [])
    are_lists = all(isinstance(group, list) for group in groups)
    if not are_lists or not all(isinstance(name, str) for group in groups for name in group):
        raise table.error(
            soc,
            'must be a list of lists of operator names, such as [["sort"], ["top_k", "cumsum"]]',
        )
    return tuple(map(tuple, groups))


def _check(table: Table) -> CheckConfig:
    check = CheckConfig(
        select=table.strings("select"),
        ignore=table.strings("ignore"),
        exclude=table.paths("exclude"),
        per_path_ignore=table.table("per-path-ignore").keyed_by_pattern(),
        packs=table.strings("packs"),
        baseline=table.get("baseline", ""),
        strict=table.get("strict", False),
    )
    table.finish()
    return check
