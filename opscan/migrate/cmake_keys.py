"""Moves the keys of an operator's tiling directories from SoC names to arch names.

Builds differ in where they read an arch. So each spelling is tried in a run of the build, and the
first that changes nothing else is kept: only archs under NPU_ARCH, then archs under the keyword
that is there, and then the name of each gained SoC beside its sibling.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from opscan.builds.keys import BY_ARCH, KeyedCall
from opscan.builds.reading import ASSUMED_FILE, Reading
from opscan.editing.cmake_words import FileEdit, WordEditor
from opscan.editing.edits import Remark, Rewrite, Unsafe, with_rewrites
from opscan.facts import Problem
from opscan.migrate.key_spellings import NewSocs, Spellings, difference, paired_with
from opscan.migrate.outcome import Move, Options
from opscan.migrate.trial import Trial, own_keyed_calls, paths_of
from opscan.model import Repository
from opscan.readiness.tiling_keys import may_take_archs


class Keys:
    """The tiling keys of one operator directory, with the edits that have been accepted so far."""

    def __init__(
        self,
        repository: Repository,
        directory: str,
        registered: frozenset[str],
        options: Options,
    ) -> None:
        self._repository = repository
        self._table = repository.table
        self._directory = directory
        self._build = repository.builds.of(directory)
        self._registered = registered
        self._options = options
        own_files = set(repository.layout.cmake_files_of(directory)) - options.shared_files
        self._editor = WordEditor(repository.tree, own_files)
        self._edits: set[FileEdit] = set()
        self._sibling_of: dict[str, str] = {}  # for each SoC that the edits give its tiling
        self._before = self._after = Trial(repository, directory)
        self.moved: list[str] = []  # the archs that become keys
        self.obstacles: dict[str, Remark] = {}  # for an arch, why its keys stay

    @cached_property
    def calls(self) -> list[KeyedCall]:
        """The calls with keys, before any edit."""
        return own_keyed_calls(self._written, self._directory)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Why the keys may be other than they seem."""
        of_calls = (call.doubt or call.mismatch for call in self.calls)
        return (*self._written.errors, *filter(None, of_calls))

    @property
    def may_be_edited(self) -> bool:
        """Whether there are keys, and it is known how the build reads them."""
        return bool(self.calls) and (self._options.cmake_knows_archs or self._knows_macros)

    @property
    def is_left_to_user(self) -> bool:
        return bool(self.calls) and not self.may_be_edited

    @property
    def may_name_archs(self) -> bool:
        return self._options.cmake_knows_archs and may_take_archs(self._build)

    def rewrites(self) -> list[Rewrite]:
        return self._editor.rewrites(self._edits)

    def follow(self, moves: Iterable[Move], earlier_archs: set[str]) -> None:
        """Move the keys of these archs, and of those that moved earlier, where that is safe."""
        new_socs: dict[str, set[str]] = {arch: set() for arch in earlier_archs}
        for move in moves:
            new_socs.setdefault(move.arch, set()).update(set(move.gains) - self._registered)
        if not new_socs or self.problems or not self.may_be_edited:
            return
        spellings = self._spellings
        new_socs = {
            arch: socs
            for arch, socs in sorted(new_socs.items())
            if spellings.calls_naming_socs(arch)
        }
        takes_keyword = all(BY_ARCH in each.call.keywords for each in self.calls)
        if new_socs and self.may_name_archs and self._knows_macros and takes_keyword:
            self._try_archs(new_socs, spellings.only_archs(new_socs))
        for arch, socs in new_socs.items():
            if self.may_name_archs and arch not in self.moved:
                self._try_archs({arch: socs}, spellings.archs_in_place({arch: socs}))
        for arch, socs in new_socs.items():
            if socs and arch not in self.moved:
                self._try({arch: socs}, spellings.added_names(arch, socs))

    def missing_tiling(self, move: Move) -> Remark | None:
        """Say where a gained SoC would not get exactly the tiling of its siblings."""
        for gained, sibling in product(move.gains, move.socs):
            for problem in self.problems:
                return Remark(*problem)
            if gap := self._missing_key(gained, sibling) or self._other_tiling(gained, sibling):
                return gap
        return None

    def _missing_key(self, gained: str, sibling: str) -> Remark | None:
        """This covers the branches that a run with the default options skips."""
        for each in self._after.calls if self._edits else self.calls:
            given, wanted = (paired_with(each, soc, self._table) for soc in (gained, sibling))
            if given != wanted:
                call = each.call.origin
                return Remark(call.file, call.line, difference(gained, given, sibling, wanted))
        return None

    def _other_tiling(self, gained: str, sibling: str) -> Remark | None:
        given, wanted = (
            self._build.tiling_of(self._directory, soc, self._after.edited)
            for soc in (gained, sibling)
        )
        differing = paths_of(given) ^ paths_of(wanted)
        for source in (*wanted.sources, *given.sources):
            if source.path in differing:
                message = f"the build compiles {source.path} for only one of {sibling} and {gained}"
                return Remark(source.file, source.line, message)
        for problem in (*wanted.problems, *given.problems):
            return Remark(*problem)
        return None

    def _try_archs(self, new_socs: NewSocs, edits: Iterator[FileEdit]) -> None:
        if self._try(new_socs, edits):
            self.moved += new_socs
            for arch in new_socs:
                self.obstacles.pop(arch, None)

    def _try(self, new_socs: NewSocs, new_edits: Iterator[FileEdit]) -> bool:
        """Run the edited files, and keep the edits if all is well."""
        sibling_of = dict(self._sibling_of)
        for arch, socs in new_socs.items():
            sibling_of |= dict.fromkeys(socs, self._spellings.sibling(arch, socs))
        try:
            edits = self._edits.union(new_edits)
            if edits == self._edits:
                return False
            tree = with_rewrites(self._repository.tree, self._editor.rewrites(edits))
            edited = Trial(self._repository, self._directory, tree)
            first = self._spellings.calls_naming_socs(min(new_socs))[0]
            self._before.check_edit(edited, sibling_of, self._registered, first.call.origin)
        except Unsafe as unsafe:
            self.obstacles = dict.fromkeys(new_socs, unsafe.remark) | self.obstacles
            return False
        self._edits, self._sibling_of, self._after = edits, sibling_of, edited
        return True

    @cached_property
    def _written(self) -> Reading:
        return self._build.runs.written(self._directory, self._table.socs[0])

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.calls, self._editor, self._table, self._options)

    @property
    def _knows_macros(self) -> bool:
        """Whether the tree or opscan.toml defines them. Otherwise a run shows only a guess."""
        definitions = [each.call.definition for each in self.calls]
        is_given = self._build.overrides.tiling_keys is not None
        return all(place and (is_given or place[0] != ASSUMED_FILE) for place in definitions)
