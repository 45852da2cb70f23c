"""Which rules a run has, and where each applies. The command line overrules opscan.toml."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from opscan.checks.finding import Rule
from opscan.checks.packs import reading
from opscan.checks.packs.reading import PackRule
from opscan.checks.rules import BUILT_IN, OBSTACLES, RESERVED_NAMES, shadows_operator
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
        has_against: bool = False,
    ) -> None:
        self._config = config
        files = [reading.locate(name, tree, tree.root) for name in config.packs]
        files += [reading.locate(name, tree, ".") for name in pack_names]
        self._pack_rules = reading.load(files, taken=RESERVED_NAMES)
        self.rules = {rule.name: rule for rule in BUILT_IN}
        self.rules |= {rule.name: rule for rule in self._pack_rules}

        for names in (config.select, config.ignore, *config.per_path_ignore.values()):
            self._require_known(names, f"{CONFIG_FILE}: ")
        self._require_known((*select, *ignore))
        selected = select or config.select
        for name in selected:
            if name not in self.rules:
                raise OpscanError(
                    f"the rule {name} needs its pack; add --pack {self.known[name].pack}"
                )
        self._ignored = set(ignore) | (set(config.ignore) - set(select))
        self._active = set(selected or self.rules) - self._ignored
        self._drop_idle_rules(selected)
        if not has_against and self.runs(shadows_operator.RULE):
            if shadows_operator.RULE.name in select:
                raise OpscanError(
                    f"the rule {shadows_operator.RULE.name} needs another repository; "
                    "add --against DIR"
                )
            self._active.remove(shadows_operator.RULE.name)

    def _drop_idle_rules(self, selected: Sequence[str]) -> None:
        """Turns off a rule that only reports what hinders rules which are turned off.

        It stays on if the user has selected it by name.
        """
        for name, hindered in OBSTACLES.items():
            if name not in selected and self._active.isdisjoint(hindered):
                self._active.discard(name)

    @cached_property
    def known(self) -> dict[str, Rule]:
        """The rules of this run, and those of the shipped packs that it does not use."""
        known = dict(self.rules)
        for rule in reading.load(map(reading.shipped_file, reading.shipped())):
            known.setdefault(rule.name, rule)
        return known

    def _require_known(self, names: Iterable[str], source: str = "") -> None:
        for name in names:
            if name not in self.rules and name not in self.known:
                error = unknown_name("rule", name, self.known, "`opscan rules` lists them.")
                raise OpscanError(f"{source}{error}")

    def explain(self, names: Sequence[str]) -> list[Rule]:
        """The rules of these names, whether or not they are active."""
        self._require_known(names)
        return [self.known[name] for name in names]

    @property
    def has_packs(self) -> bool:
        return bool(self._pack_rules)

    @property
    def pack_rules(self) -> list[PackRule]:
        return [rule for rule in self._pack_rules.values() if rule.name in self._active]

    @property
    def active(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.name in self._active]

    def is_active(self, rule: str) -> bool:
        return rule in self._active

    def runs(self, rule: Rule) -> bool:
        """Whether a built-in rule is active, or must tell what hinders one that is."""
        if self.rules[rule.name] is not rule:
            return False  # a pack has taken its name
        return rule.name in self._active or not self._active.isdisjoint(
            OBSTACLES.get(rule.name, ())
        )

    def is_ignored(self, rule: str, file: str, operator: str | None = None) -> bool:
        """Whether the user has turned the rule off here. Not selecting it does not count."""
        if rule in self._ignored:
            return True
        ignored_paths = list(self._config.exclude)
        ignored_paths += [
            pattern for pattern, names in self._config.per_path_ignore.items() if rule in names
        ]
        return any(path and patterns.matches(path, ignored_paths) for path in (file, operator))

    def applies(self, rule: str, file: str, operator: str | None = None) -> bool:
        return rule in self._active and not self.is_ignored(rule, file, operator)
