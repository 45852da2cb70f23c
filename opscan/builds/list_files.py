"""The markers of a shell script or CMake file, and all that the file puts into a marked list."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping

from opscan import limits
from opscan.builds.list_statements import Statement, read_source
from opscan.facts import ListedName, Problem
from opscan.shell import Branch
from opscan.socs import SocTable

# It is loose, so that a misspelt marker is reported.
_MARK = re.compile(r"opscan\s*:\s*build", re.IGNORECASE)
_NAME = re.compile(r"[\w./-]+")
_REFERENCE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[[@*]\])?(?::?-)?\}")  # also ${A[@]} and ${A:-}
_NEGATION = re.compile(r"!|\bNOT\b")
_ALTERNATIVE = re.compile(r"\|+| OR | -o ")
_COMPARISON = re.compile(r"=|STREQUAL|MATCHES|IN_LIST")
_LITERAL = re.compile(r"(?<![\w${])\w+")


class ListFile:
    def __init__(self, file: str, text: str, table: SocTable) -> None:
        """Raises CMakeSyntaxError."""
        self.file = file
        self._table = table
        self._budget = limits.Budget("steps to follow the lists", limits.LIST_STEPS)
        self._source = read_source(file, text)
        self._by_variable: dict[str, list[Statement]] = {}
        self._by_line: dict[int, Statement] = {}
        for statement in self._source.statements:
            self._by_variable.setdefault(statement.variable, []).append(statement)
            self._by_line.setdefault(statement.line, statement)
        comments = sorted(self._source.comments.items())
        self.markers = {line: comment for line, comment in comments if _MARK.search(comment)}

    def statement_below(self, marker: int) -> Statement | Problem:
        code_lines = self._source.code_lines
        index = bisect_right(code_lines, marker)
        if index and code_lines[index - 1] == marker:
            message = "this marker must be alone on its line, above its list"
        elif index == len(code_lines) or code_lines[index] not in self._by_line:
            message = (
                "this marker has no list below it: an array, "
                "a string, a `+=`, a set() or a list(APPEND)"
            )
        else:
            return self._by_line[code_lines[index]]
        return Problem(self.file, marker, message)

    def contents(
        self, marked: Statement, soc: str, socs_by_line: Mapping[int, Collection[str]]
    ) -> Iterator[ListedName | Problem]:
        """The names in a list for one SoC, and the reasons why some may be missing.

        `socs_by_line` has the SoCs of each marked statement in the file. Raises LimitExceeded.
        """
        own = self._setting(marked.variable)
        others = {
            found.line: found for found in own if soc not in socs_by_line.get(found.line, [soc])
        }
        # The branch that holds another SoC's list is that SoC's, unless it holds this list too.
        other_branches = {branch for found in others.values() for branch in found.branches[-1:]}
        other_branches.difference_update(marked.branches)

        def counts(statement: Statement) -> bool:
            if soc in socs_by_line.get(statement.line, ()):
                return True
            if statement.line in others and not _is_around(statement, marked):
                return False
            return not any(
                branch in other_branches or self._rules_out(branch, marked, soc)
                for branch in statement.branches
            )

        waiting = [marked, *filter(counts, _after(marked, own))]
        seen = set(map(id, waiting))
        for statement in waiting:
            yield from self._names_in(statement, marked)
            for variable in _variables_in(statement):
                sources = _before(statement, self._setting(variable))
                includes = [line for line in self._source.includes if line < statement.line]
                if includes and all(map(_extends, sources)):
                    message = f"line {includes[-1]} runs a file that may fill {variable}"
                    yield Problem(self.file, statement.line, f"{message}; set it in this file")
                waiting += [found for found in sources if id(found) not in seen and counts(found)]
                seen.update(map(id, sources))

    def _setting(self, variable: str) -> list[Statement]:
        statements = self._by_variable.get(variable, [])
        self._budget.spend(len(statements))
        return statements

    def _names_in(self, statement: Statement, marked: Statement) -> Iterator[ListedName | Problem]:
        if statement.doubt:
            yield Problem(self.file, statement.line, statement.doubt)
        for text, line in statement.elements:
            if _NAME.fullmatch(text):
                yield ListedName(text, self.file, line, _runs_with(statement, marked))
                continue
            variable = _variable_in(text)
            is_known = variable and _before(statement, self._setting(variable))
            if not is_known and variable != statement.variable:
                message = f"this list is computed, from `{text}` on; write literal names"
                yield Problem(self.file, line, message)

    def _rules_out(self, branch: Branch, marked: Statement, soc: str) -> bool:
        """Whether a branch never runs with the marked statement, or only runs for other SoCs."""
        for own in marked.branches:
            if own.block == branch.block:
                return own.arm != branch.arm
        if branch.kind not in ("if", "case", "list") or _NEGATION.search(branch.condition):
            return False
        return all(
            (branch.kind == "case" or _COMPARISON.search(test)) and self._names_others(test, soc)
            for test in _ALTERNATIVE.split(branch.condition)
        )

    def _names_others(self, test: str, soc: str) -> bool:
        """A word may be part of a pattern, so `^ascend910` could also mean ascend910b."""
        words = [word.lower() for word in _LITERAL.findall(test)]
        named = [word for word in words if socs_meant(word, self._table)]
        return bool(named) and not any(
            word in soc or soc in socs_meant(word, self._table) for word in named
        )


def socs_meant(typed: str, table: SocTable) -> tuple[str, ...]:
    if soc := table.find_soc(typed):
        return (soc,)
    return table.socs_of(typed.lower())


def may_have_marker(content: bytes) -> bool:
    """Also finds a marker in UTF-16, so that such a file is refused and not passed over."""
    return bool(_MARK.search(content.replace(b"\0", b"").decode("latin-1")))


def _before(user: Statement, statements: list[Statement]) -> list[Statement]:
    """Those whose value may still be in the variable when `user` runs."""
    found = _in_other_functions(user, statements)
    for other in reversed(statements):
        is_earlier = other.line <= user.line and other is not user
        if is_earlier and _functions(other) == _functions(user):
            found.append(other)
            if _replaces(other, user):
                break
    return found


def _after(marked: Statement, statements: list[Statement]) -> list[Statement]:
    """Those that may change a marked list, until the variable is taken for something else."""
    found = _in_other_functions(marked, statements)
    for other in statements:
        if other.line >= marked.line and other is not marked:
            if _replaces(other, marked) and _functions(other) == _functions(marked):
                break
            found.append(other)
    return found


def _in_other_functions(statement: Statement, statements: list[Statement]) -> list[Statement]:
    """A function may be called at any time, so the order of the text says nothing of these."""
    return [other for other in statements if _functions(other) != _functions(statement)]


def _functions(statement: Statement) -> list[Branch]:
    return [branch for branch in statement.branches if branch.kind == "function"]


def _runs_with(statement: Statement, other: Statement) -> bool:
    """Whether it runs whenever the other does."""
    return statement.branches == other.branches[: len(statement.branches)]


def _is_around(statement: Statement, inner: Statement) -> bool:
    return _runs_with(statement, inner) and statement.branches != inner.branches


def _replaces(statement: Statement, other: Statement) -> bool:
    return _runs_with(statement, other) and not _extends(statement)


def _extends(statement: Statement) -> bool:
    return statement.variable in _variables_in(statement)


def _variables_in(statement: Statement) -> list[str]:
    """Those whose values go into the statement's variable."""
    used = [_variable_in(element.text) for element in statement.elements]
    return list(filter(None, [statement.variable if statement.appends else None, *used]))


def _variable_in(element: str) -> str | None:
    """The variable, if the element is nothing but its value."""
    if reference := _REFERENCE.fullmatch(element):
        return reference[1] or reference[2]
    return None
