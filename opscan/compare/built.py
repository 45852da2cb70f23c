"""Which operators the build has begun or ceased to compile."""

from collections.abc import Iterator, Sequence

from opscan.builds.built import Built
from opscan.compare import change
from opscan.compare.change import WHOLE, Difference, Entry
from opscan.compare.doubts import Doubts
from opscan.compare.outputs import Output, Part
from opscan.compare.pair import Pair
from opscan.compare.revisions import Side, errors_in
from opscan.compare.support import Support
from opscan.definitions.operator import Operator
from opscan.facts import Problem
from opscan.lookup.built import BuiltFacts
from opscan.lookup.marked_lists import MarkedLists
from opscan.signature import Place
from opscan.tree.paths import is_within


class _BuiltSide:
    """What the builds of one side compile."""

    def __init__(self, supports: Sequence[Support], other: Side) -> None:
        self._label, self._repository = supports[0].side
        # To mark a list for the first time changes what opscan knows, and not what is built.
        uses_lists = self._repository.config.ci.list_files and other.repository.config.ci.list_files
        self.lists = MarkedLists(self._repository) if uses_lists else None
        self._facts = BuiltFacts(self._repository, self.lists)
        self._directories = {each.directory for support in supports for each in support.operators}
        self._repository.builds.expect(self._directories)

    def unread(self) -> list[Problem]:
        return self._repository.builds.unread(self._directories)

    def outline(self, support: Support, soc: str) -> list[object]:
        with errors_in(self._label):
            return [
                None if self._facts.by_lists(each, soc) else self._output(each, soc).outline()
                for each in _copies(support, soc)
            ]

    def parts(self, support: Support, soc: str) -> set[Part]:
        with errors_in(self._label):
            outputs = [self._output(each, soc) for each in _copies(support, soc)]
            return {part for output in outputs for part in output.parts()}

    def unless_built(self, support: Support, soc: str, expected: set[Part]) -> Built | None:
        """None if any copy is surely built. Otherwise a doubt goes before a no."""
        answers = []
        for operator in _copies(support, soc):
            with errors_in(self._label):
                answer = self._facts.of(operator, soc)
                if answer.value is not False:
                    answer = self._output(operator, soc).why_not(expected) or answer
            if answer.value:
                return None
            answers.append(answer)
        return min(answers, key=lambda answer: answer.value is False)

    def _output(self, operator: Operator, soc: str) -> Output:
        return Output(self._repository, operator, soc)


def changes_of_builds(pairs: Sequence[Pair], doubts: Doubts) -> Iterator[list[Entry]]:
    """Those of each pair, in the same order."""
    old = _BuiltSide([pair.old for pair in pairs], pairs[0].new.side)
    new = _BuiltSide([pair.new for pair in pairs], pairs[0].old.side)
    if old.lists and new.lists:
        # A list that is not known in full leaves nothing out, so a name may go from it unseen.
        has_lost_names = not _names_in(old.lists) <= _names_in(new.lists)
        doubts.weigh(old.lists.problems, new.lists.problems, lambda: has_lost_names)
    for pair in pairs[0].new.side.repository.runner.track(pairs, "Running the builds"):
        yield pair.merged(
            (pair.new.place, difference, [soc] if pair.kept else [])
            for difference, soc in _differences(pair, old, new, doubts)
        )
    told = {problem.file for problem in doubts.problems}
    unread = [problem for problem in new.unread() if problem.file not in told]
    doubts.weigh(old.unread(), unread, lambda: False)


def _differences(
    pair: Pair, old: _BuiltSide, new: _BuiltSide, doubts: Doubts
) -> Iterator[tuple[Difference, str]]:
    for old_soc, soc in _socs_to_compare(pair):
        if old.outline(pair.old, old_soc) == new.outline(pair.new, soc):
            continue
        before = old.unless_built(pair.old, old_soc, new.parts(pair.new, soc))
        after = new.unless_built(pair.new, soc, old.parts(pair.old, old_soc))
        if before and before.value is False:
            if after is None:
                message = f"is built now; it was left out, as {before.reason}"
                yield Difference(change.NEWLY_BUILT, frozenset(), None, message), soc
        elif after and after.value is False:
            place = Place(after.file, max(after.line, 1))
            message = f"is no longer built, as {after.reason}"
            yield Difference(change.NO_LONGER_BUILT, frozenset([WHOLE]), place, message), soc
        elif after and before is None:
            # A fault in shared CMake is told once, and not for each of a thousand operators.
            own = pair.new.operator_of(after.file)
            what = f"{own.name} is" if is_within(after.file, own.directory) else "operators are"
            message = f"cannot tell whether {what} still built: {after.reason}"
            doubts.add([Problem(after.file, max(after.line, 1), message)])


def _socs_to_compare(pair: Pair) -> list[tuple[str, str]]:
    """Each with its old and its new name. For an operator with only an API, any one will do."""
    if pair.old.socs or pair.new.socs:
        return sorted(pair.kept.items())
    accepted = [
        support.side.repository.builds.of(support.operators[0].directory).socs.value
        for support in (pair.old, pair.new)
    ]
    for soc in sorted({*pair.new.side.repository.table.socs, *(accepted[1] or ())}):
        if all(socs is None or soc in socs for socs in accepted):
            return [(soc, soc)]
    return []


def _names_in(lists: MarkedLists) -> set[tuple[str, str]]:
    return {(marked.soc, listed.name) for marked in lists.lists for listed in marked.names}


def _copies(support: Support, soc: str) -> list[Operator]:
    return [each for each in support.operators if soc in each.socs] or support.operators
