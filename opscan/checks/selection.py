"""Which rules exist in a run, and where each applies: the command line's choices over those of opscan.toml."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from opscan.checks import packs
from opscan.checks.finding import Rule
from opscan.checks.rules import BUILT_IN
from opscan.config import CONFIG_FILE, CheckConfig
from opscan.errors import OpscanError, unknown_name
from opscan.tree import Tree, patterns


class Selection:
    def __init__(
        self,
        tree: Tree,
        config: CheckConfig,
        pack_names: Sequence[str] = (),
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
    ) -> None:
        files = [packs.locate(each, tree, tree.root) for each in config.packs]
        files += [packs.locate(each, tree, ".") for each in pack_names]
        self._pack_rules = packs.load(files, (each.name for each in BUILT_IN))
        self.rules = {each.name: each for each in (*BUILT_IN, *(each.rule for each in self._pack_rules))}
        self._config = config
        per_path = (name for names in config.per_path_ignore.values() for name in names)
        self._validate((*config.select, *config.ignore, *per_path), f"{CONFIG_FILE}: ")
        self._validate((*select, *ignore), "")
        selected = select or config.select
        for name in selected:
            if name not in self.rules:
                raise OpscanError(f"the rule {name} needs its pack; add --pack {self.known[name].pack}")
        self._ignored = {*ignore, *(each for each in config.ignore if each not in select)}
        self._active = set(selected or self.rules) - self._ignored

    @cached_property
    def known(self) -> dict[str, Rule]:
        """The rules of this run, and those of the shipped packs that it does not use."""
        others = (each.rule for each in packs.load(map(packs.shipped_file, packs.shipped())))
        return self.rules | {each.name: each for each in others if each.name not in self.rules}

    def _validate(self, names: Iterable[str], source: str) -> None:
        for name in names:
            if name not in self.rules and name not in self.known:
                raise OpscanError(f"{source}{unknown_name('rule', name, self.known, '`opscan rules` lists them.')}")

    @property
    def has_packs(self) -> bool:
        return bool(self._pack_rules)

    @property
    def pack_rules(self) -> list[packs.PackRule]:
        return [each for each in self._pack_rules if each.rule.name in self._active]

    @property
    def active(self) -> list[Rule]:
        return [each for each in self.rules.values() if each.name in self._active]

    def is_active(self, rule: str) -> bool:
        return rule in self._active

    def is_ignored(self, rule: str, file: str, operator: str | None = None) -> bool:
        """Whether the user has turned the rule off here, which is more than not having selected it."""
        paths = (file, operator) if operator else (file,)
        off = [pattern for pattern, names in self._config.per_path_ignore.items() if rule in names]
        return rule in self._ignored or any(patterns.matches(each, (*self._config.exclude, *off)) for each in paths)

    def applies(self, rule: str, file: str, operator: str | None = None) -> bool:
        return rule in self._active and not self.is_ignored(rule, file, operator)
