"""The SoC table: which SoCs share an arch, and what people call them."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from opscan.errors import OpscanError, nearest, unknown_name
from opscan.tree.local import RULES_DIR, read_toml

BUILT_IN = "built in"
_PREFIX = "ascend"
_ADVICE = "`opscan socs` lists the known ones, and opscan.toml can add more."


@cache
def _shipped() -> dict[str, Any]:
    return read_toml(os.path.join(RULES_DIR, "socs.toml"), "the SoC table")


def readme_products() -> Mapping[str, str]:
    """The SoC that each product in an operator's README stands for."""
    products: Mapping[str, str] = _shipped()["products"]
    return products


def product_title(soc: str) -> str | None:
    """The whole name of the SoC's product, as a new row of a README has it."""
    titles: Mapping[str, str] = _shipped()["product-titles"]
    return titles.get(soc)


def devices_of(soc: str) -> list[str]:
    devices: list[str] = _shipped()["devices"].get(soc, [])
    return devices


def is_arch_name(name: str) -> bool:
    return name.lower().startswith("dav_")


def other_names(soc: str) -> list[str]:
    """The names that may take this one's place: its new name, or what another build calls it."""
    return [names[soc] for names in (_shipped()["renamed"], _shipped()["synonyms"]) if soc in names]


def current_name(soc: str) -> str:
    """What a SoC is called today, whether or not it was renamed."""
    renamed: Mapping[str, str] = _shipped()["renamed"]
    return renamed.get(soc, soc)


def full_name(typed: str) -> str:
    """A typed name in lower case, with the prefix that people leave out."""
    name = typed.strip().lower()
    if name[:1].isdigit():
        return _PREFIX + name
    return name


def canonical_name(typed: str) -> str:
    """The SoC that a name in the config stands for.

    A name that opscan does not know is a new SoC.
    """
    name = full_name(typed)
    if name in _shipped()["synonyms"]:  # the config says which of the two its build uses
        return name
    return SocTable.shipped().find_soc(name) or name


class SocTable:
    """The known SoCs. Each has at most one arch, and remembers where it was learnt."""

    def __init__(
        self,
        archs: Mapping[str, str | None],
        origins: Mapping[str, str],
        further: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`further` gives more SoCs without an arch, each with its origin."""
        self._arch_of = dict(archs)
        self._origins = dict(origins)
        self._further = further

    @classmethod
    def shipped(cls) -> "SocTable":
        table = cls({}, {}).with_archs(_shipped()["archs"], BUILT_IN)
        return table.with_socs(_shipped()["without-arch"], BUILT_IN)

    def with_archs(self, archs: Mapping[str, Iterable[str]], origin: str) -> "SocTable":
        """This table with the SoCs of the named archs set anew.

        A SoC that loses its arch stays known.
        """
        kept = {soc: None if arch in archs else arch for soc, arch in self._arch_of.items()}
        given = {soc: arch for arch, socs in archs.items() for soc in socs}
        return SocTable(kept | given, self._origins | dict.fromkeys(given, origin), self._further)

    def with_socs(self, socs: Iterable[str], origin: str) -> "SocTable":
        """This table with further SoCs that have no arch."""
        new = [soc for soc in socs if soc not in self._arch_of]
        return SocTable(
            self._arch_of | dict.fromkeys(new),
            self._origins | dict.fromkeys(new, origin),
            self._further,
        )

    def with_socs_on_demand(self, read: Callable[[], Iterable[str]], origin: str) -> "SocTable":
        """Like `with_socs`. They are not read as long as all questions are about known SoCs."""
        return SocTable(self._arch_of, self._origins, cache(lambda: dict.fromkeys(read(), origin)))

    @property
    def socs(self) -> tuple[str, ...]:
        return tuple(sorted({*self._arch_of, *self._further()}))

    @property
    def archs(self) -> tuple[str, ...]:
        return tuple(sorted({arch for arch in self._arch_of.values() if arch}))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SocTable) and self._all_archs == other._all_archs

    @property
    def _all_archs(self) -> dict[str, str | None]:
        return {soc: self.arch_of(soc) for soc in self.socs}

    def __contains__(self, soc: str) -> bool:
        return soc in self._arch_of or (soc.isidentifier() and soc in self._further())

    def arch_of(self, soc: str) -> str | None:
        return self._arch_of.get(soc)

    def socs_of(self, arch: str) -> tuple[str, ...]:
        return tuple(soc for soc, its_arch in self._arch_of.items() if its_arch == arch)

    def origin_of(self, soc: str) -> str:
        return self._origins.get(soc) or self._further()[soc]

    def find_soc(self, typed: str) -> str | None:
        """The SoC that a person means by `950`, `Ascend910B1`, `A2` and the like.

        An exact name always wins.
        """
        name = full_name(typed)
        synonym = _shipped()["synonyms"].get(name, name)
        for spelling in (typed, typed.strip().lower(), name, synonym):
            if spelling in self:
                return spelling
        spellings: Mapping[str, str] = _shipped()["spellings"]
        for soc, pattern in spellings.items():
            if soc in self and re.fullmatch(pattern, name):
                return soc
        return None

    def parse_soc(self, typed: str) -> str:
        """Like `find_soc`, but raises OpscanError with the nearest names."""
        if soc := self.find_soc(typed):
            return soc
        if socs := self.socs_of(typed.lower()):
            raise OpscanError(f"{typed!r} is an arch, not a SoC. Its SoCs are {', '.join(socs)}.")
        suggestions = self.suggest(typed)
        hint = f" Did you mean {', '.join(suggestions)}?" if suggestions else ""
        raise OpscanError(f"unknown SoC {typed!r}.{hint} {_ADVICE}")

    def parse_arch(self, typed: str) -> str:
        """The arch that a person means by `DAV_3510`, `dav-3510` or `3510`."""
        arch = "dav_" + re.sub(r"^dav[_-]?", "", typed.strip().lower())
        if arch not in self.archs:
            raise unknown_name("arch", arch, self.archs, _ADVICE)
        return arch

    def new_name(self, name: str) -> str | None:
        """What a renamed SoC is called today."""
        renamed: str | None = _shipped()["renamed"].get(name)
        return renamed if renamed and renamed in self else None

    def meant_by(self, name: str) -> str | None:
        """The known SoC of which this is an old name or another spelling."""
        return self.new_name(full_name(name)) or self.find_soc(name)

    def suggest(self, name: str) -> list[str]:
        """The known SoCs that an unknown name may stand for, the likeliest first."""
        if certain := self.meant_by(name):
            return [certain]
        return nearest(full_name(name), self.socs)
