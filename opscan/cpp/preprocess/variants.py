"""Scans a file once for each way in which it may be built.

Builds differ in the macros that they pass in, and in which header they find if several fit a name.
"""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from opscan import limits
from opscan.cpp.preprocess.conditions import Decisions, Open, Undecided
from opscan.cpp.preprocess.headers import Choices, Headers, HeaderUse, IncludeLine, include_dir_for
from opscan.cpp.preprocess.macros import Macro
from opscan.cpp.preprocess.preprocessor import Allowance, DoesNotCompile, Preprocessor
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.header_search import Place
from opscan.cpp.text.lexer import BrokenSource, Source, lex
from opscan.errors import OpscanError
from opscan.facts import Problem
from opscan.tree import Unreadable

_MOST_COMBINATIONS = 64  # of the headers that fit the same names

Result = TypeVar("Result")


class Failure(NamedTuple):
    """Why a variant could not be preprocessed."""

    problem: Problem
    compiles: bool = True  # False if it reaches an `#error`, so that no build is like it


class MacroVariants(Generic[Result]):
    """Preprocesses a file for each truth of the open conditions that matter."""

    def __init__(
        self,
        use_unit: Callable[[Unit, Decisions], Result],
        use_failure: Callable[[Failure], Result],
        combine: Callable[[Open, Result, Result], Result],
        macros: Mapping[str, Macro | None],
        allowance: Allowance,
    ) -> None:
        """`combine` gets an atom, and the results for when it is true and when it is false."""
        self._use_unit = use_unit
        self._use_failure = use_failure
        self._combine = combine
        self._macros = macros
        self._allowance = allowance

    def explore(self, path: str, use: HeaderUse) -> Result:
        """Return the combined result. An error that ends all variants becomes one failure."""
        line = 1
        try:
            source = lex(use.headers.tree.text(path))
            return self._scan(path, source, use, {})
        except BrokenSource as error:
            line, message = error.line, str(error)
        except (Unreadable, limits.LimitExceeded) as error:
            message = str(error)
        except OpscanError:
            raise
        except Exception as error:  # One odd file must not take the answers for all others with it.
            message = f"internal error in opscan: {error!r}; please report it with this file"
        return self._use_failure(Failure(Problem(path, line, message)))

    def _scan(self, path: str, source: Source, use: HeaderUse, decisions: Decisions) -> Result:
        self._allowance.variants.spend()
        try:
            return self._scan_once(path, source, use, decisions)
        except Undecided as undecided:
            atom = undecided.atom
        if atom.text in decisions:
            raise BrokenSource(
                1, f"cannot tell what the file does for each value of {atom.text}; give it with -D"
            )
        if_true = self._scan(path, source, use, {**decisions, atom.text: True})
        if_false = self._scan(path, source, use, {**decisions, atom.text: False})
        return self._combine(atom, if_true, if_false)

    def _scan_once(self, path: str, source: Source, use: HeaderUse, decisions: Decisions) -> Result:
        preprocessor = Preprocessor(use, self._macros, decisions, self._allowance)
        try:
            unit = preprocessor.run(path, source)
        except BrokenSource as error:
            failure = Failure(Problem(preprocessor.file, error.line, str(error)))
        except DoesNotCompile as error:
            failure = Failure(
                Problem(preprocessor.file, preprocessor.line, str(error)), compiles=False
            )
        except limits.LimitExceeded as error:
            if decisions:  # The limits hold for all variants together, so the others stop too.
                raise
            failure = Failure(Problem(preprocessor.file, preprocessor.line, str(error)))
        else:
            return self._use_unit(unit, decisions)
        return self._use_failure(failure)


def try_each_header(
    headers: Headers,
    scan: Callable[[HeaderUse], Result],
    answer_of: Callable[[Result], object],
) -> tuple[list[Result], list[str], Problem | None]:
    """Scan with every combination of the headers that fit the same name, until two answers differ.

    Return the results with the most likely first, the names that were looked up, and the problem
    if two answers differ. The answer for a combination that does not compile must be None.
    """
    use = HeaderUse(headers, {})
    results = [scan(use)]
    names = list(use.names)
    if not use.ambiguous:
        return results, names, None

    answer = answer_of(results[0])
    waiting = _alternatives({}, use)
    while waiting:
        choices, paths, include = waiting.pop(0)
        if len(results) == _MOST_COMBINATIONS:
            error = limits.LimitExceeded("combinations of headers", _MOST_COMBINATIONS)
            consequence = f"the file is {error}"
            break
        use = HeaderUse(headers, choices)
        results.append(scan(use))
        names += use.names
        other_answer = answer_of(results[-1])
        if answer is None and other_answer is not None:
            answer = other_answer
            results.insert(0, results.pop())
        elif other_answer not in (None, answer):
            consequence = "the answer depends on which"
            break
        waiting += _alternatives(choices, use)
    else:
        return results, names, None
    return results, names, _ambiguity(headers, include, paths[0], choices[paths], consequence)


def _alternatives(
    choices: Choices, use: HeaderUse
) -> list[tuple[Choices, tuple[str, ...], IncludeLine]]:
    """Return the choices that differ from a scan's in one more header, each with that header."""
    alternatives: list[tuple[Choices, tuple[str, ...], IncludeLine]] = []
    settled = dict(choices)
    for paths, include in use.ambiguous.items():
        if paths not in choices:
            alternatives += [({**settled, paths: path}, paths, include) for path in paths[1:]]
            settled[paths] = paths[0]
    return alternatives


def _ambiguity(
    headers: Headers, include: IncludeLine, first: str, second: str, consequence: str
) -> Problem:
    name = include.name
    remedy = "write the path from this file"
    first_dir, second_dir = include_dir_for(name, first), include_dir_for(name, second)
    # `include-dirs` does not overrule the operator's own directories.
    is_own = headers.search.place(include.file, name, first) is Place.OWN
    if first_dir and second_dir and not is_own:
        remedy += f", or put {first_dir} or {second_dir} in include-dirs"
    return Problem(
        include.file,
        include.line,
        f'"{name}" may mean {first} or {second}, and {consequence}; {remedy}',
    )
