"""opscan.toml.

docs/reference/configuration.md describes each key, and `schema` how the keys are read.
"""

import os
import re
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from opscan import limits
from opscan.config import schema
from opscan.config.builds import Builds, LayoutConfig
from opscan.config.patterns import is_anchored, patterns_of_each
from opscan.config.values import Directories, Patterns, Strings, keyed_by_pattern, version_up_to
from opscan.socs import canonical_name, is_arch_name
from opscan.tree import Tree
from opscan.tree.local import parse_toml, read_settings
from opscan.tree.paths import is_within

CONFIG_FILE = "opscan.toml"
FORMAT_VERSION = 1
DEFAULT_BUILD_FILES = ("cmake", "build.sh", "CMakeLists.txt")

_SOC_NAME = re.compile(r"[a-z][a-z0-9_-]{0,99}")
_BETWEEN_NAMES = re.compile(r"[,;，；、]|\s+(?=ascend|kirin|mc|\d)", re.IGNORECASE)


def _split(written: tuple[str, ...]) -> tuple[str, ...]:
    """People also write several SoCs in one string."""
    names = (name.strip() for text in written for name in _BETWEEN_NAMES.split(text))
    return tuple(name for name in names if name)


def _soc_names(written: tuple[str, ...]) -> tuple[str, ...]:
    """SoCs for the table, each understood as on the command line."""
    socs = []
    for typed in written:
        soc = canonical_name(typed)
        if is_arch_name(soc) or not _SOC_NAME.fullmatch(soc):
            raise ValueError(f"has {typed!r}, which is not the name of a SoC, such as ascend950")
        socs.append(soc)
    return tuple(dict.fromkeys(socs))


def _skip_dirs(written: tuple[str, ...]) -> tuple[str, ...]:
    """A bare name matches at any depth, so one that was written from the root keeps its `./`."""
    patterns = []
    for text, expanded in zip(written, patterns_of_each(written), strict=True):
        start = "./" if is_anchored(text) else ""
        patterns += [start + pattern for pattern in expanded]
    return tuple(patterns)


def _archs(table: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    archs: dict[str, tuple[str, ...]] = {}
    for arch, socs in table.items():
        if not re.fullmatch(r"dav_\w+", arch.lower()):
            raise ValueError(f"has {arch!r}, which is not the name of an arch, such as dav_3510")
        for other, taken in archs.items():
            if shared := set(socs) & set(taken):
                raise ValueError(f"has {min(shared)} in {other} and in {arch}; a SoC has one arch")
        archs[arch.lower()] = socs
    return archs


TypedSocs = Annotated[Strings, _split]
SocNames = Annotated[TypedSocs, _soc_names]
PinnedGroups = tuple[tuple[str, ...], ...]


class CiConfig(NamedTuple):
    default_soc: str = "ascend910b"
    socs: TypedSocs = ("ascend910b", "ascend950")
    base: str = ""
    fallback_operator: str = ""
    experimental_fallback_operator: str = ""
    pinned_groups: Mapping[str, PinnedGroups] = {}  # by SoC, or "default"
    pinned_groups_on_top: bool = False
    list_files: Patterns = ()
    build_files: Patterns = DEFAULT_BUILD_FILES
    documentation: Patterns = ("*.md", "*.rst", "**/docs")


class CheckConfig(NamedTuple):
    select: Strings = ()
    ignore: Strings = ()
    exclude: Patterns = ()
    per_path_ignore: Annotated[Mapping[str, Strings], keyed_by_pattern] = {}
    packs: Strings = ()
    baseline: str = ""
    strict: bool = False


class Config(NamedTuple):
    version: Annotated[int, version_up_to(FORMAT_VERSION)] = 1
    archs: Annotated[Mapping[str, SocNames], _archs] = {}
    extra_socs: SocNames = ()
    declared_socs: Annotated[Mapping[str, TypedSocs], keyed_by_pattern] = {}
    skip_dirs: Annotated[Strings, _skip_dirs] = ()
    include_dirs: Directories = ()
    allow_dirs: Directories = ()
    defines: Strings = ()
    undefines: Strings = ()
    layout: LayoutConfig = LayoutConfig()
    build: Builds = ()
    ci: CiConfig = CiConfig()
    check: CheckConfig = CheckConfig()

    @property
    def builds(self) -> Builds:
        """The key is singular because each of its tables is one build."""
        return self.build

    @property
    def trusted_paths(self) -> tuple[str, ...]:
        """What the file names to be read, which may lie outside the work tree."""
        # To name a file of the tree does not allow the place that it may become a link to.
        files = map(os.path.normpath, (*self.check.packs, self.check.baseline))
        outside = (file for file in files if os.path.isabs(file) or is_within(file, ".."))
        return (*self.allow_dirs, *self.include_dirs, *outside)


def load_config(tree: Tree) -> Config:
    """The root's opscan.toml, or the defaults if it has none."""
    if not tree.has_entry(CONFIG_FILE):
        return Config()
    text = read_settings(tree, CONFIG_FILE, "the config", limits.FILE_BYTES)
    return schema.read(Config, parse_toml(text, f"the config {CONFIG_FILE}"), CONFIG_FILE)
