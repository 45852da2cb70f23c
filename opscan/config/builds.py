"""The keys of opscan.toml that override what opscan reads from a build. See docs/builds.md."""

from collections.abc import Mapping
from typing import NamedTuple

from opscan.config.schema import Table, clean_directory


class LayoutConfig(NamedTuple):
    host_dirs: tuple[str, ...]
    vendored: tuple[str, ...]
    operator_dirs: tuple[str, ...]
    groups: tuple[str, ...] | None  # None leaves it to the build's files


class BuildConfig(NamedTuple):
    """One [[build]] table. None stands for a key that was left out."""

    directory: str
    files: tuple[str, ...] | None = None
    names: str | None = None
    tiling: str | None = None
    tiling_keys: str | None = None
    tiling_table: Mapping[str, tuple[str, ...]] | None = None  # by SoC, as typed
    definition_by_directory: bool | None = None
    builds_for_soc: str | None = None
    binary_configs: bool | None = None
    module_ext: str | None = None
    category_modules: bool | None = None


def read_layout(top: Table) -> LayoutConfig:
    table = top.table("layout")
    layout = LayoutConfig(
        host_dirs=table.paths("host-dirs"),
        vendored=table.paths("vendored"),
        operator_dirs=table.directories("operator-dirs"),
        groups=_optional_paths(table, "groups"),
    )
    table.finish()
    for name in layout.host_dirs:
        if "/" in name or name == "." or _is_pattern(name):
            raise table.error(
                "host-dirs", f'has {name!r}; give the name of a directory, such as "host"'
            )
    for directory in layout.operator_dirs:
        _check_directory(table, "operator-dirs", directory)
    return layout


def read_builds(top: Table) -> tuple[BuildConfig, ...]:
    builds: dict[str, BuildConfig] = {}
    for table in top.tables("build"):
        build = _read_build(table)
        if build.directory in builds:
            raise table.error(
                "directory", f"is {build.directory!r}, as in an earlier [[build]]; merge the two"
            )
        builds[build.directory] = build
    return tuple(builds.values())


def _read_build(table: Table) -> BuildConfig:
    build = BuildConfig(
        directory=clean_directory(table.get("directory", ".")),
        files=_optional_paths(table, "files"),
        names=_choice(table, "names", "directory", "type"),
        tiling=_choice(table, "tiling", "keys", "table", "none"),
        tiling_keys=_choice(table, "tiling-keys", "socs", "separate", "mixed"),
        tiling_table=_tiling_table(table),
        definition_by_directory=_optional_flag(table, "definition-by-directory"),
        builds_for_soc=_choice(
            table, "builds-for-soc", "registered", "registered-or-configured", "listed", "all"
        ),
        binary_configs=_optional_flag(table, "binary-configs"),
        module_ext=_choice(table, "module-ext", "replaces", "adds"),
        category_modules=_optional_flag(table, "category-modules"),
    )
    table.finish()
    _check_directory(table, "directory", build.directory)
    implied = (
        ("tiling-keys", build.tiling_keys, "keys"),
        ("tiling-table", build.tiling_table, "table"),
    )
    for key, value, tiling in implied:
        if value is not None:
            if build.tiling not in (None, tiling):
                raise table.error(
                    key, f'needs tiling = "{tiling}", but the tiling is "{build.tiling}"'
                )
            build = build._replace(tiling=tiling)
    return build


def _tiling_table(table: Table) -> dict[str, tuple[str, ...]] | None:
    rows = table.table("tiling-table")
    if "tiling-table" not in table:
        return None
    return {soc: rows.directories(soc) for soc in rows}


def _choice(table: Table, key: str, *choices: str) -> str | None:
    value = table.get(key, "")
    if key not in table:
        return None
    if value not in choices:
        raise table.error(key, f"is {value!r}, but must be one of {', '.join(choices)}")
    return value


def _optional_flag(table: Table, key: str) -> bool | None:
    value = table.get(key, False)
    if key not in table:
        return None
    return value


def _optional_paths(table: Table, key: str) -> tuple[str, ...] | None:
    paths = table.paths(key)
    if key not in table:
        return None
    return paths


def _is_pattern(path: str) -> bool:
    return any(sign in path for sign in "*?[")


def _check_directory(table: Table, key: str, path: str) -> None:
    if _is_pattern(path) or path.startswith("/") or ".." in path.split("/"):
        raise table.error(
            key, f"has {path!r}; give the path of a directory from the root, without wildcards"
        )
