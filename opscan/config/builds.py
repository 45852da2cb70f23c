"""The keys of opscan.toml that override what opscan reads from a build.

See docs/reference/builds.md.
"""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from opscan.config.values import Directories, Patterns, clean_directory


def _is_pattern(path: str) -> bool:
    return any(sign in path for sign in "*?[")


def _bare_names(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if "/" in name or name == "." or _is_pattern(name):
            raise ValueError(f'has {name!r}; give the name of a directory, such as "host"')
    return names


def _below_root(path: str) -> str:
    if _is_pattern(path) or path.startswith("/") or ".." in path.split("/"):
        raise ValueError(
            f"has {path!r}; give the path of a directory from the root, without wildcards"
        )
    return path


def _all_below_root(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_below_root, paths))


class LayoutConfig(NamedTuple):
    host_dirs: Annotated[Patterns, _bare_names] = ()
    vendored: Patterns = ()
    operator_dirs: Annotated[Directories, _all_below_root] = ()
    groups: Patterns | None = None  # None leaves it to the build's files


class BuildConfig(NamedTuple):
    """One [[build]] table. None stands for a key that was left out."""

    directory: Annotated[str, clean_directory, _below_root] = "."
    files: Patterns | None = None
    names: Literal["directory", "type"] | None = None
    tiling: Literal["keys", "table", "none"] | None = None
    tiling_keys: Literal["socs", "separate", "mixed"] | None = None
    tiling_table: Mapping[str, Directories] | None = None  # by SoC, as typed
    definition_by_directory: bool | None = None
    builds_for_soc: Literal["registered", "registered-or-configured", "listed", "all"] | None = None
    binary_configs: bool | None = None
    module_ext: Literal["replaces", "adds"] | None = None
    category_modules: bool | None = None


def _with_implied_tiling(build: BuildConfig) -> BuildConfig:
    if build.tiling_keys is not None:
        build = _with_tiling(build, "keys")
    if build.tiling_table is not None:
        build = _with_tiling(build, "table")
    return build


def _with_tiling(build: BuildConfig, tiling: Literal["keys", "table"]) -> BuildConfig:
    if build.tiling not in (None, tiling):
        raise ValueError(
            f'has tiling-{tiling}, which needs tiling = "{tiling}", '
            f'but the tiling is "{build.tiling}"'
        )
    return build._replace(tiling=tiling)


def _one_for_each_directory(builds: tuple[BuildConfig, ...]) -> tuple[BuildConfig, ...]:
    seen = set()
    for build in builds:
        if build.directory in seen:
            raise ValueError(f"has two tables for the directory {build.directory!r}; merge the two")
        seen.add(build.directory)
    return builds


Builds = Annotated[
    tuple[Annotated[BuildConfig, _with_implied_tiling], ...], _one_for_each_directory
]
