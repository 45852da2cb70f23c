"""Sorts the arguments of a CMake call by keyword, as cmake_parse_arguments does."""

from collections.abc import Iterable

from opscan.builds.tiling_macro import BY_ARCH, BY_SOC, TILING_DIR, TilingMacro
from opscan.cmake import Opaque, Word

DEPENDENCIES = "DEPENDENCIES"

_LIST_KEYWORDS = frozenset(
    {"OPTYPE", "ACLNNTYPE", "DIR", BY_ARCH, BY_SOC, TILING_DIR, DEPENDENCIES}
)
_SINGLE_KEYWORDS = frozenset({"DISABLE_IN_OPP", "HOSTCPU"})


class ModuleArguments:
    """The arguments of a call that adds an operator's sources."""

    def __init__(
        self, arguments: Iterable[Word | Opaque], macro: TilingMacro | None = None
    ) -> None:
        self._known = _LIST_KEYWORDS | _SINGLE_KEYWORDS
        if macro is not None:
            self._known |= macro.keywords
        self.keywords: dict[str, Word] = {}
        self.unplaced: list[Opaque] = []  # computed arguments that may hold keywords themselves
        self._lists: dict[str, list[Word | Opaque]] = {}
        self._possible_lists: dict[str, list[Word | Opaque]] = {}
        self._current: str | None = None
        # The keywords that a computed argument may have given since the last written one.
        self._possibly_current: set[str] = set()
        for argument in arguments:
            if isinstance(argument, Word):
                self._take_word(argument)
            else:
                self._take_computed(argument)

    def after(self, keyword: str) -> list[Word | Opaque]:
        return self._lists.get(keyword, [])

    def perhaps_after(self, keyword: str) -> list[Word | Opaque]:
        """Like `after`, with all that follows a computed argument which may be the keyword."""
        return [*self.after(keyword), *self._possible_lists.get(keyword, ())]

    def unknown_after(self, *keywords: str) -> list[Opaque]:
        """The computed arguments that belong to these keywords, or may."""
        values = [value for keyword in keywords for value in self.after(keyword)]
        return [*self.unplaced, *(value for value in values if isinstance(value, Opaque))]

    def _take_word(self, word: Word) -> None:
        # No value can stand before the first keyword, so a word in capitals there is one.
        is_first = self._current is None and not self._possibly_current
        if word.text in self._known or (is_first and word.text.isupper()):
            self._current = word.text
            self._possibly_current.clear()
            self.keywords[word.text] = word
        elif word.text:  # CMake drops the empty elements of a call.
            self._append_as_possible(word)
            self._append(word)

    def _take_computed(self, value: Opaque) -> None:
        hidden_keywords = _LIST_KEYWORDS.intersection(value.globs)
        self._possibly_current |= hidden_keywords
        self._append_as_possible(value)
        if self._current is None or hidden_keywords:
            self.unplaced.append(value)
        else:
            self._append(value)

    def _append_as_possible(self, value: Word | Opaque) -> None:
        for keyword in self._possibly_current:
            self._possible_lists.setdefault(keyword, []).append(value)

    def _append(self, value: Word | Opaque) -> None:
        if self._current is not None:
            self._lists.setdefault(self._current, []).append(value)
        if self._current in _SINGLE_KEYWORDS:
            self._current = None
