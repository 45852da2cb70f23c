"""The macros that are known at one point of preprocessing, each with its condition."""

from collections.abc import Mapping
from typing import NamedTuple

from opscan import limits
from opscan.cpp.preprocess.conditions import Condition, Decisions, Open, require, settle
from opscan.cpp.preprocess.macros import Expander, Macro
from opscan.cpp.text.literals import words

# To search the code for each of so many names is quicker than to split it into words.
_FEW_MACROS = 100
_BUILT_IN = {"_Pragma": Macro("_Pragma", "text", "")}


class _Binding(NamedTuple):
    macro: Macro | None  # None if the name is known to be undefined
    condition: Condition = ()


class MacroTable:
    """The build may define a name that is not in the table, so a test of that name is open."""

    def __init__(
        self, given: Mapping[str, Macro | None], decisions: Decisions, budget: limits.Budget
    ) -> None:
        given = {**_BUILT_IN, **given}
        self._bindings = {name: _Binding(macro) for name, macro in given.items()}
        self._expandable = {name for name, macro in given.items() if macro}
        self._decisions = decisions
        self._expander = Expander(self._lookup, budget)
        self.context: Condition = ()  # the open conditions that the current line stands under

    def __contains__(self, name: str) -> bool:
        return name in self._bindings

    def define(self, macro: Macro) -> None:
        self._bindings[macro.name] = _Binding(macro, self.context)
        self._expandable.add(macro.name)

    def undefine(self, name: str) -> None:
        self._bindings[name] = _Binding(None, self.context)
        self._expandable.add(name)

    def assume_not_given(self, name: str) -> None:
        """Take it that the build does not define this name."""
        self._bindings.setdefault(name, _Binding(None))

    def assume_given(self, macro: Macro) -> None:
        self._bindings[macro.name] = _Binding(macro)
        self._expandable.add(macro.name)

    def is_defined(self, name: str) -> bool | Open:
        if name in self._bindings:
            return self._lookup(name) is not None
        if name == "__cplusplus":
            return True
        return settle(Open.of(f"defined({name})"), self._decisions, self.context)

    def value_of(self, name: str) -> int | Open:
        """Return the value in an `#if` of a name that is left after expansion."""
        if name in self._bindings:
            return 0
        return Open.of(name)

    def expand(self, code: str) -> tuple[str, dict[int, str]]:
        """Return the expanded code, and the first macro that was invoked on each row."""
        if len(self._expandable) < _FEW_MACROS:
            names = {name for name in self._expandable if name in code}
        else:
            names = self._expandable & words(code)
        if not names:
            return code, {}
        return self._expander.expand(code, names)

    @property
    def failed_row(self) -> int:
        """After `expand` has raised, the row of the invocation within the code."""
        return self._expander.row

    def _lookup(self, name: str) -> Macro | None:
        binding = self._bindings.get(name)
        if binding is None:
            return None
        require(binding.condition, self.context)
        return binding.macro
