"""The errors that opscan raises on purpose."""

from collections.abc import Iterable

from opscan.facts import Problem


class OpscanError(Exception):
    """Input that opscan cannot use. The message says what is wrong and how to fix it."""


class IncompleteError(OpscanError):
    """The answer could depend on code that opscan cannot decide; `problems` says where."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(["the answer may be incomplete:", *map(str, self.problems)]))


def nearest(name: str, known: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(name, sorted(set(known)), n=3, cutoff=0.6)


def unknown_name(kind: str, name: str, known: Iterable[str], advice: str = "") -> OpscanError:
    """The error for a name that is not among `known`, with the likeliest ones."""
    suggestions = nearest(name, known)
    parts = [
        f"unknown {kind} {name!r}.",
        f"Did you mean {', '.join(suggestions)}?" if suggestions else "",
        advice,
    ]
    return OpscanError(" ".join(filter(None, parts)))
