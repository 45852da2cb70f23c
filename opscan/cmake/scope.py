"""The variables at one point of a run: of the current scope, the scope above, and the cache."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase

from opscan.cmake.values import (
    ANYTHING,
    Opaque,
    Value,
    Words,
    distinct,
    either,
    patterns_of,
    texts_of,
)

Variables = dict[str, Value]
NeverSet = Callable[[str], Value]  # gives the value of a variable that nothing has set


class Scope:
    """Copies of a scope share every table except `_own`.

    So a shared table is replaced, and never changed.
    """

    __slots__ = ("_above", "_cache", "_cache_doubts", "_doubts", "_inherited", "_own")

    def __init__(self, cache: Variables | None = None) -> None:
        self._inherited: Variables = {}  # from the directories above the one where the run began
        self._own: Variables = {}
        self._above: Variables = {}  # what PARENT_SCOPE writes to
        self._cache: Variables = cache or {}
        # The code that may have set a variable, by a pattern of such names.
        self._doubts: dict[str, Opaque] = {}
        self._cache_doubts: dict[str, Opaque] = {}

    def copy(self) -> Scope:
        twin = Scope(self._cache)
        twin._inherited = self._inherited
        twin._own = dict(self._own)
        twin._above = self._above
        twin._doubts = self._doubts
        twin._cache_doubts = self._cache_doubts
        return twin

    def names(self) -> list[str]:
        return list(self._cache | self._inherited | self._own)

    def normal(self, name: str) -> Value | None:
        """The value apart from the cache. None if nothing has set it."""
        value = self._own.get(name)
        if value is None:
            return self._inherited.get(name)
        return value

    def cached(self, name: str) -> Value | None:
        value = self._cache.get(name)
        if value is None and self._cache_doubts:
            return _first_match(self._cache_doubts, name)
        return value

    def get(self, name: str) -> Value | None:
        """What `${name}` gives. None if nothing has set it."""
        value = self.normal(name)
        cached = self.cached(name)
        if cached is None:
            return value
        if isinstance(value, Opaque):  # it may be undefined, and then the cache shows through
            return either([value, cached], value)
        return value or cached

    def doubt_about(self, name: str) -> Opaque | None:
        """The code that was not followed, and that may have set this variable."""
        return _first_match(self._doubts, name)

    def set(self, name: str, value: Value) -> None:
        self._own[name] = value

    def set_above(self, name: str, value: Value) -> None:
        self._above = self._above | {name: value}

    def set_cached(self, name: str, value: Value) -> None:
        self._cache = self._cache | {name: value}

    def doubt(self, pattern: str, cause: Opaque) -> None:
        """Code that is not followed may have set new variables whose names match."""
        if pattern not in self._doubts:
            self._doubts = self._doubts | {pattern: Opaque(cause.file, cause.line, cause.reason)}

    def invalidate(self, pattern: str, cause: Opaque, is_everywhere: bool = False) -> None:
        """Any variable whose name matches may have changed.

        With `is_everywhere`, also above and in the cache.
        """
        self.doubt(pattern, cause)
        self._own |= _invalidated(self._inherited | self._own, pattern, cause)
        if is_everywhere:
            self._cache_doubts = {
                pattern: Opaque(cause.file, cause.line, cause.reason)
            } | self._cache_doubts
            self._above = self._above | _invalidated(self._inherited | self._above, pattern, cause)
            self._cache = self._cache | _invalidated(self._cache, pattern, cause)

    def child(self) -> Scope:
        """The scope of a function or a subdirectory."""
        inner = self.copy()
        inner._above = self._own
        return inner

    def after_child(self, inner: Scope) -> Scope:
        """This scope, with what the child has written to it and to the cache."""
        outer = inner.copy()
        outer._own = dict(inner._above)
        outer._above = self._above
        return outer

    def for_directory_below(self, loosen: Callable[[str, Value], Value]) -> Scope:
        """The scope in which another run begins.

        `loosen` gives what is still known of a cache entry.
        """
        start = Scope({name: loosen(name, value) for name, value in self._cache.items()})
        start._inherited = self._inherited | self._own
        return start

    @staticmethod
    def merged(scopes: Sequence[Scope], cause: Opaque, never_set: NeverSet) -> Scope:
        """The scope after one of several paths.

        The cause's reason has `{}` for the name of a variable.
        """
        first = scopes[0]
        if len(scopes) == 1:
            return first

        def missing(name: str) -> Value:
            inherited = first._inherited.get(name)
            return never_set(name) if inherited is None else inherited

        result = Scope(_merged_tables([scope._cache for scope in scopes], cause, never_set))
        result._inherited = first._inherited
        result._own = dict(_merged_tables([scope._own for scope in scopes], cause, missing))
        result._above = _merged_tables([scope._above for scope in scopes], cause, missing)
        for scope in scopes:
            result._doubts = scope._doubts | result._doubts
            result._cache_doubts = scope._cache_doubts | result._cache_doubts
        return result

    def differs_from(self, before: Scope) -> bool:
        """Whether one more round of a loop could see something that the last round did not."""
        changes = [*_widened(self._own, before._own), *_widened(self._cache, before._cache)]
        return bool(changes) or len(self._doubts) != len(before._doubts)

    def give_up_changes(self, before: Scope) -> None:
        """Makes wholly unknown what keeps changing, so that a loop comes to rest."""
        self._own |= _widened(self._own, before._own)
        self._cache = self._cache | _widened(self._cache, before._cache)


def _first_match(doubts: Mapping[str, Opaque], name: str) -> Opaque | None:
    for pattern, cause in doubts.items():
        if fnmatchcase(name, pattern):
            return cause
    return None


def _anything_else(value: Value, cause: Opaque) -> Opaque:
    return Opaque(
        cause.file, cause.line, cause.reason, distinct([*patterns_of(value), *cause.patterns])
    )


def _invalidated(variables: Mapping[str, Value], pattern: str, cause: Opaque) -> Variables:
    return {
        name: _anything_else(value, cause)
        for name, value in variables.items()
        if fnmatchcase(name, pattern)
    }


def _merged_tables(tables: Sequence[Variables], cause: Opaque, missing: NeverSet) -> Variables:
    first = tables[0]
    changed: dict[str, None] = {}
    for table in tables[1:]:
        if table is not first:
            changed |= dict.fromkeys(
                [name for name, value in table.items() if first.get(name) is not value]
            )
            changed |= dict.fromkeys(first.keys() - table.keys())
    if not changed:
        return first
    result = dict(first)
    for name in changed:
        values = [table[name] if name in table else missing(name) for table in tables]
        result[name] = either(values, cause._replace(reason=cause.reason.replace("{}", name)))
    return result


def _widened(after: Variables, before: Variables) -> Variables:
    """The variables that may hold more than they did, each as a value that may be anything."""
    widened: Variables = {}
    for name, value in after.items():
        old = before.get(name)
        if old is not value and isinstance(value, Opaque) and not _covers(old, value):
            widened[name] = _anything_else(value, value._replace(patterns=(ANYTHING,)))
    return widened


def _covers(old: Value | None, new: Opaque) -> bool:
    if not isinstance(old, Opaque):
        return False
    if _spelling(old.assumed) != _spelling(new.assumed) or old.is_list != new.is_list:
        return False
    return ANYTHING in old.patterns or set(new.patterns) <= set(old.patterns)


def _spelling(words: Words | None) -> list[str] | None:
    return None if words is None else texts_of(words)
