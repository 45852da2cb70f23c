"""Moves the keys of an operator's tiling directories from SoC names to arch names."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from opscan.cmake.values import Word
from opscan.migrate.cmake_files import CMakeFiles
from opscan.migrate.edits import Edit, Rewrite, apply, with_rewrites
from opscan.migrate.outcome import Move, Options, Remark, Unsafe
from opscan.repo.build import Build, ModuleCall, read_build
from opscan.repo.repository import Repository

Edits = set[tuple[str, Edit]]


class Keys:
    """The keys of one operator directory, with the moves that have been accepted so far."""

    def __init__(self, repository: Repository, directory: str, registered: frozenset[str], options: Options) -> None:
        self._tree, self._table, self._directory = repository.tree, repository.table, directory
        self._registered = registered
        self.before = self.after = repository.build(directory)
        self.files = CMakeFiles(repository, directory, options.shared_files)
        self.moved: list[str] = []
        self.obstacles: dict[str, Remark] = {}  # by arch, why its keys stay
        self._edits: Edits = set()

    def rewrites(self) -> list[Rewrite]:
        return self._rewrites(self._edits)

    def follow(self, moves: Iterable[Move], archs: set[str]) -> None:
        """Moves the keys of these moves' archs, and of the further ones, wherever that is safe."""
        if self.before.tiling_problems:
            return
        moves = [each for each in moves if not self.guarded_tiling(each)]
        for arch in sorted(archs | {each.arch for each in moves}):
            newcomers = {soc for each in moves if each.arch == arch for soc in each.gains} - self._registered
            try:
                if self._edit(arch, newcomers, self._arch_keys):
                    self.moved.append(arch)
            except Unsafe as unsafe:
                self.obstacles[arch] = unsafe.remark
                with suppress(Unsafe):
                    if newcomers:
                        self._edit(arch, newcomers, self._added_keys)

    def _edit(self, arch: str, newcomers: set[str], edits_for: Callable[[ModuleCall, str, set[str]], Edits]) -> bool:
        """Whether there were keys to edit. Raises Unsafe, and changes nothing, if that is not safe."""
        socs = self._table.socs_of(arch)
        calls = [each for each in self.before.calls if arch not in _texts(each.keys) and {*socs} & {*_texts(each.keys)}]
        if not calls:
            return False
        edits = self._edits | {each for call in calls for each in edits_for(call, arch, newcomers)}
        after = read_build(with_rewrites(self._tree, self._rewrites(edits)), self._directory)
        sibling = next(each for each in socs if each not in newcomers)
        is_same = (
            not after.tiling_problems
            and len(after.calls) == len(self.before.calls)
            and after.dependencies == self.before.dependencies
            and all(
                self._per_call(after, soc) == self._per_call(self.after, sibling if soc in newcomers else soc)
                for soc in {*self._table.socs, *self._registered}
            )
        )
        if not is_same:
            raise Unsafe(calls[0].file, calls[0].line, "the lists share entries, so an edit would change other tiling")
        self._edits, self.after = edits, after
        return True

    def missing_tiling(self, move: Move) -> Remark | None:
        """Where a gained SoC would not get exactly the tiling of its siblings."""
        for gained in move.gains:
            for sibling in move.socs:
                for call in self.after.calls:
                    wanted, given = (set(call.directories_for(each, self._table)) for each in (sibling, gained))
                    if wanted != given:
                        message = f"{gained} has tiling from {_listed(given)}, and {sibling} from {_listed(wanted)}"
                        return Remark(call.file, call.line, message)
        return None

    def guarded_tiling(self, move: Move) -> Remark | None:
        for gained in move.gains:
            for sibling in move.socs:
                if guard := self.files.tiling_guard(sibling, gained):
                    return Remark(guard[0], guard[1].line, f"this if() gives {gained} other tiling than {sibling}")
        return None

    def _per_call(self, build: Build, soc: str) -> list[set[str]]:
        """Calls may stand in different branches, so it is not enough that their union stays."""
        return [set(each.directories_for(soc, self._table)) for each in build.calls]

    def _added_keys(self, call: ModuleCall, arch: str, newcomers: set[str]) -> Edits:
        """Each gained SoC is named beside its sibling, with the same directory."""
        sibling = next(each for each in self._table.socs_of(arch) if each not in newcomers)
        names = sorted(newcomers - {*_texts(call.keys)})
        edits: Edits = set()
        for key, directory in zip(call.keys, call.directories, strict=True):
            if names and key.text == sibling:
                edits.add((key.file, self.files.add_beside(key, names, is_key=True)))
                edits.add(
                    (directory.file, self.files.add_beside(directory, [directory.text] * len(names), is_key=False))
                )
        return edits

    def _arch_keys(self, call: ModuleCall, arch: str, newcomers: set[str]) -> Edits:
        socs = self._table.socs_of(arch)
        entries = [pair for pair in zip(call.keys, call.directories, strict=True) if pair[0].text in socs]
        first = entries[0][0]
        wanted = set(call.directories_for(first.text, self._table))
        for soc in socs:
            given = set(call.directories_for(soc, self._table))
            if given != wanted and (given or soc not in newcomers):
                message = f"{soc} has tiling from {_listed(given)}, and {first.text} from {_listed(wanted)}"
                raise Unsafe(first.file, first.line, message)
        edits: Edits = set()
        surplus: set[Word] = set()
        for key, directory in entries:
            if key.text == first.text:
                edits.add((key.file, self.files.replace(key, arch)))
            else:
                surplus |= {key, directory}
        return edits | {*self.files.remove(surplus)}

    def _rewrites(self, edits: Edits) -> list[Rewrite]:
        texts = self.files.texts
        return [
            Rewrite(file, texts[file], apply(texts[file], (edit for its_file, edit in edits if its_file == file)))
            for file in sorted({file for file, _ in edits})
        ]


def _texts(words: Iterable[Word]) -> list[str]:
    return [each.text for each in words]


def _listed(directories: set[str]) -> str:
    return ", ".join(sorted(directories)) or "no subdirectory"
